package emit

import (
	"cmp"
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/lower"
	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/shape"
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

const listFailure = "_list_failure"

// items gives each record once for every value of `each`, or once with no value if that fails.
func items(x *plan.Index) sql.CTE {
	list, element := *x.Program.List, shape.Alias("element")
	failed, number := sql.Name{"list", "failure"}, sql.Op("-", element("n"), sql.Keyword("1"))
	values := sql.If(sql.IsNull(failed), sql.Name{"list", "items"}, nil)
	var query sql.Select
	for _, column := range recordColumns(x, x.Shape.Store.Evaluated[0]) {
		if column.As != answer {
			query.Columns = append(query.Columns, sql.Column{Value: ofRecord(column.As)})
		}
	}
	if given := ofRecord(answer); x.Program.MayDefer {
		unasked := sql.IsNull(given)
		list.Items, list.Failure, list.Keep = sql.If(unasked, list.Items, given), sql.If(unasked, list.Failure, nil), sql.If(unasked, cmp.Or(list.Keep, always), always)
		number = sql.If(unasked, number, sql.Cast{Value: sql.Op("->>", element("value"), sql.String("item")), Type: "bigint"})
		query.Columns = append(query.Columns, sql.Column{Value: sql.If(sql.NotNull(given), element("value"), nil), As: answer})
	}
	query.Columns = append(query.Columns, sql.Column{Value: element("value"), As: grammar.ItemField},
		sql.Column{Value: sql.Cast{Value: number, Type: "integer"}, As: catalog.ItemColumn}, sql.Column{Value: failed, As: listFailure})
	query.From = slices.Concat([]sql.Source{{Of: sql.Name{"records"}, As: record}}, list.Stages, []sql.Source{
		once("list", sql.Column{Value: list.Items, As: "items"}, sql.Column{Value: list.Failure, As: "failure"}),
		{Join: "LEFT JOIN LATERAL", Of: sql.Fn("jsonb_array_elements", values), Ordinality: true, As: "element", Columns: []string{"value", "n"}, On: always},
	})
	query.Where, query.Fenced = sql.Op("AND", list.Keep, sql.Op("OR", sql.NotNull(element("n")), sql.NotNull(failed))), true
	return sql.CTE{Name: "items", Comment: "each: " + x.Entry.Each, Query: query}
}

// afterList makes a step report the failure of `each` before its own.
func afterList(step lower.Step) lower.Step {
	if step.Keep != nil {
		step.Keep = sql.Op("OR", sql.NotNull(ofRecord(listFailure)), step.Keep)
	}
	step.Failure = sql.Fn("coalesce", ofRecord(listFailure), shape.Fixed("jq_item_failure", step.Failure, ofRecord(catalog.ItemColumn)))
	return step
}

// failedRecords lists the records of which an item has failed, as the keys of an object. It is NULL if there is none.
func failedRecords() sql.CTE {
	return sql.CTE{Name: "failed", Comment: "A record fails as a whole.", Query: sql.Select{
		Columns: []sql.Column{{Value: sql.Fn("jsonb_object_agg", recordName(), always)}}, From: shape.Documents, Where: sql.NotNull(failure),
	}}
}

func recordName() sql.Expr {
	return sql.Cast{Value: sql.Prefix{Op: "ROW", Operand: sql.List(shape.Document.All(identity...))}, Type: "text"}
}

// ofGoodRecord holds for a document whose record is not among those.
func ofGoodRecord() sql.Expr {
	failed := sql.Subquery{Query: sql.Command("TABLE failed")}
	return sql.Op("OR", sql.IsNull(failed), sql.Not(sql.Op("?", failed, recordName())))
}
