package emit

import (
	"strconv"

	"github.com/cindex-project/cindex/compiler/internal/lower"
	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/compiler/internal/shape"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// record is the alias under which lowered expressions read a record.
const record = "r"

var ofRecord = shape.Alias(record)

// LowerOptions ties lowered expressions to the function that Index writes around them.
func LowerOptions() lower.Options {
	return lower.Options{Answer: func(column int) sql.Expr {
		return shape.Fixed("answer",
			shape.Generation, ofRecord("_offset"), ofRecord("_node_id"), ofRecord("_contract_id"), sql.Keyword(strconv.Itoa(column)))
	}}
}

// documents evaluates the columns. Nothing in it raises: a record that fails gets a _failure.
func documents(x *plan.Index) sql.CTE {
	query := sql.Select{
		From:  append([]sql.Source{{Of: sql.Name{"records"}, As: record}}, x.Program.Stages...),
		Where: x.Program.Keep,
	}
	for _, column := range recordValues(x.Shape, x.Shape.Store.Evaluated[0]) {
		query.Columns = append(query.Columns, sql.Column{Value: ofRecord(column.As)})
	}
	for i, column := range x.Entry.Columns {
		query.Columns = append(query.Columns, sql.Column{
			Value: x.Program.Columns[i].Value, As: column.Held(), Comment: column.Name + " = " + column.Expression,
		})
	}
	query.Columns = append(query.Columns, sql.Column{
		Value: x.Program.Failure, As: "_failure", Comment: "The first thing that failed, if anything did.",
	})
	if !x.Shape.Reach.OnePerContract {
		query.DistinctOn = []sql.Expr{ofRecord("_contract_id"), ofRecord("_event_type")}
		query.OrderBy = append(query.DistinctOn, sql.Postfix{Operand: ofRecord("_payload_type"), Op: "DESC"}, ofRecord("_template_fqn"))
	}
	if defers(x) {
		query = withDeferredRecord(x, query)
	}
	return sql.CTE{Name: "documents", Query: query, Materialized: true}
}

func defers(x *plan.Index) bool {
	for _, column := range x.Entry.Columns {
		if column.MayDefer {
			return true
		}
	}
	return false
}

// withDeferredRecord adds _record, the fields that gojq needs, to the records that are deferred.
func withDeferredRecord(x *plan.Index, query sql.Select) sql.Select {
	last := len(query.Columns) - 1
	failure := query.Columns[last]
	query.From = append(query.From, sql.Source{
		Join: "CROSS JOIN LATERAL", As: "outcome", Comment: failure.Comment,
		Of: sql.Subquery{Query: sql.Select{Columns: []sql.Column{{Value: failure.Value, As: failure.As}}, Fenced: true}},
	})
	query.Columns[last] = sql.Column{Value: sql.Name{"outcome", failure.As}}
	query.Columns = append(query.Columns, sql.Column{
		Value: sql.If(shape.Deferred(query.Columns[last].Value), read.Object(x.Program.RuntimeFields, ofRecord), nil), As: "_record",
	})
	return query
}
