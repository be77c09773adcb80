package emit

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cindex-project/cindex/sqlgen/catalog"

	"github.com/cindex-project/cindex/compiler/internal/lower"
	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/compiler/internal/shape"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// record is the alias under which lowered expressions read a record.
const record = "r"

var ofRecord = shape.Alias(record)

// answer is the column in which a record has gojq's rows, or a document the one that it is. It is NULL unless gojq was asked.
const answer = "_answer"

// identity names the columns that tell one stored record from another.
var identity = []string{"_offset", "_node_id", "_contract_id", "_event_type"}

// documents evaluates the columns. Nothing in it raises: a record that fails gets a _failure.
func documents(x *plan.Index) sql.CTE {
	rows, source := x.Program.Rows, "records"
	if x.Program.List != nil {
		rows.Step, source = afterList(rows.Step), "items"
	}
	if x.Program.MayDefer {
		rows = withAnswers(rows, x.Program.List != nil)
	}
	query := sql.Select{From: append([]sql.Source{{Of: sql.Name{source}, As: record}}, rows.Stages...), Where: rows.Keep}
	for _, column := range recordValues(x.Shape, x.Shape.Store.Evaluated[0]) {
		query.Columns = append(query.Columns, sql.Column{Value: ofRecord(column.As)})
	}
	if x.Program.List != nil {
		query.Columns = append(query.Columns, sql.Column{Value: ofRecord(catalog.ItemColumn)})
	}
	for i, column := range x.Entry.Columns {
		query.Columns = append(query.Columns, sql.Column{Value: rows.Columns[i].Value, As: column.Held(), Comment: column.Name + " = " + column.Expression})
	}
	query.Columns = append(query.Columns, sql.Column{Value: rows.Failure, As: "_failure", Comment: "The first thing that failed, if anything did."})
	if x.Program.MayDefer {
		query = withDeferredRecord(x, query)
	}
	if !x.Shape.Reach.OnePerContract {
		query = onePerContract(query)
	}
	return sql.CTE{Name: "documents", Query: query, Materialized: true}
}

// onePerContract keeps, for each event of a contract, the documents of its template, or else those of its first view.
func onePerContract(query sql.Select) sql.Select {
	query.Columns = append(query.Columns, sql.Column{As: "_rank", Value: sql.Postfix{
		Operand: sql.Fn("rank"), Op: "OVER (PARTITION BY r._contract_id, r._event_type ORDER BY r._payload_type DESC, r._template_fqn)",
	}})
	return sql.Select{
		Columns: []sql.Column{{Value: sql.Keyword("*")}}, From: []sql.Source{{Of: sql.Subquery{Query: query}, As: "ranked"}},
		Where: sql.Op("=", shape.Bare("_rank"), sql.Keyword("1")),
	}
}

// withAnswers takes a record's row from gojq, if that was asked. It has no row for a record that it drops.
func withAnswers(rows lower.Rows, isItem bool) lower.Rows {
	given := ofRecord(answer)
	if !isItem {
		given = sql.Op("->", given, sql.Keyword("0"))
	}
	unless := func(own, answered sql.Expr) sql.Expr { return sql.If(sql.IsNull(ofRecord(answer)), own, answered) }
	rows.Keep, rows.Failure = unless(cmp.Or(rows.Keep, always), sql.NotNull(given)), unless(rows.Failure, sql.Op("->", given, sql.String("failure")))
	rows.Columns = slices.Clone(rows.Columns)
	for i, column := range rows.Columns {
		rows.Columns[i].Value = unless(column.Value, lower.FromJSON(sql.Op("->", given, sql.String("values"), sql.Keyword(strconv.Itoa(i))), column.Type))
	}
	return rows
}

// withDeferredRecord adds _record, the fields that gojq needs, to the records that are deferred.
func withDeferredRecord(x *plan.Index, query sql.Select) sql.Select {
	last := len(query.Columns) - 1
	failure := query.Columns[last]
	query.From = append(query.From, once("outcome", failure))
	query.Columns[last] = sql.Column{Value: sql.Name{"outcome", failure.As}}
	query.Columns = append(query.Columns, sql.Column{
		Value: sql.If(shape.Deferred(query.Columns[last].Value), read.Object(x.Program.Fields, ofRecord), nil), As: "_record",
	})
	return query
}

// once computes some values a single time for each row.
func once(alias string, columns ...sql.Column) sql.Source {
	return sql.Source{Join: "CROSS JOIN LATERAL", As: alias, Of: sql.Subquery{Query: sql.Select{Columns: columns, Fenced: true}}}
}
