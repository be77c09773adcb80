package emit

import (
	"fmt"
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/compiler/internal/shape"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

var (
	aheadOf = sql.Name{"ahead_of"}
	halt    = sql.Name{"halt_on_error"}
	failure = shape.Document("_failure")
)

// refreshFunction returns the routine that stores one window. It is a function
// because PQS checks offsets while planning, and only a function call plans with
// a snapshot as fresh as the offsets that it is given.
func refreshFunction(x *plan.Index, objects catalog.Objects) sql.Function {
	store := sql.Step{Statement: window(x), Into: []string{shape.StopOffset[0], shape.Added[0], "matched_at", shape.Incomplete[0]}}
	return sql.Function{
		Comment: fmt.Sprintf("Stores the records of %s from from_offset to to_offset, up to the first transaction\n"+
			"with a record that halts the index or needs gojq.", x.Entry.Name),
		Name: object(objects.Refresh),
		Parameters: []sql.Definition{
			{Name: shape.Generation[0], Type: "integer"},
			{Name: shape.FromOffset[0], Type: "bigint"},
			{Name: shape.ToOffset[0], Type: "bigint"},
			{Name: aheadOf[0], Type: "bigint"},
			{Name: shape.TransactionIDs[0], Type: "jsonb"},
			{Name: halt[0], Type: "boolean"},
			{Name: shape.KnownNames[0], Type: "text[]"},
			{Name: read.Parameters, Type: "jsonb"},
			{Name: shape.StopOffset[0], Type: "OUT bigint"},
			{Name: shape.Added[0], Type: "OUT bigint"},
			{Name: "matched_at", Type: "OUT timestamptz"},
		},
		Settings:  append(read.Settings(), "enable_memoize = off", "work_mem = '64MB'"),
		Variables: []sql.Definition{{Name: shape.Incomplete[0], Type: "bytea[]"}},
		Body:      append([]sql.Step{store}, x.Shape.Store.Then...),
	}
}

func window(x *plan.Index) sql.Select {
	good, incomplete := sql.Op("AND", sql.IsNull(failure), sql.Op("<", shape.Document("_offset"), shape.Stop)), shape.Bare("incomplete")
	evaluation := []sql.CTE{records(x), documents(x)}
	if x.Program.List != nil {
		evaluation, good = []sql.CTE{evaluation[0], items(x), evaluation[1], failedRecords()}, sql.Op("AND", good, ofGoodRecord())
	}
	return sql.Select{
		With: slices.Concat(evaluation, []sql.CTE{stop()}, problems(x),
			[]sql.CTE{audiences(good), {Name: "stored", Query: x.Shape.Store.Insert(good)}}),
		Columns: []sql.Column{
			{Value: shape.Stop},
			{Value: sql.Call{Func: "count", Args: []sql.Expr{sql.Keyword("*")}, Filter: shape.Bare("is_new")}},
			{Value: sql.Fn("max", shape.Bare("_effective_at"))},
			{Value: sql.Call{Func: "array_agg", Args: []sql.Expr{incomplete}, Filter: sql.NotNull(incomplete)}},
		},
		From: []sql.Source{{Of: sql.Name{"stored"}}},
	}
}

func stop() sql.CTE {
	first := sql.Fn("coalesce", sql.Fn("min", shape.Document("_offset")), sql.Op("+", shape.ToOffset, sql.Keyword("1")))
	return sql.CTE{Name: "stop", Comment: "Every write below needs this, so it waits for the window before this one.", Query: sql.Select{
		Columns: []sql.Column{{Value: shape.Fixed("in_order", shape.Generation, aheadOf, first)}},
		From:    shape.Documents,
		Where:   sql.Op("AND", sql.NotNull(failure), sql.Op("OR", halt, shape.Deferred(failure))),
	}}
}

func audiences(good sql.Expr) sql.CTE {
	spellings := sql.Select{Columns: []sql.Column{{Value: sql.Prefix{Op: "DISTINCT", Operand: shape.Document(shape.Spelling)}}}, From: shape.Documents, Where: good}
	return sql.CTE{Name: "audiences", Comment: "The id of each combination of readers and observers.", Query: sql.Select{
		Columns: []sql.Column{{Value: shape.Fixed("audience_ids", shape.Generation, sql.Prefix{Op: "ARRAY", Operand: sql.Subquery{Query: spellings}})}},
	}}
}

func problems(x *plan.Index) []sql.CTE {
	columns := []sql.Column{
		{Value: shape.Generation, As: "generation"},
		{Value: sql.Field{Of: shape.Fixed("read_audience", shape.Document(shape.Spelling)), Name: "readers"}, As: "readers"},
	}
	names := []string{"offset", "node_id", "contract_id", "template_fqn", "event_type", "failure"}
	if x.Program.MayDefer {
		names = append(names, "record")
	}
	for _, name := range names {
		columns = append(columns, sql.Column{Value: shape.Document("_" + name), As: name})
	}
	note := func(name string, query sql.Select) sql.CTE {
		return sql.CTE{Name: name, Query: sql.Insert{Into: object("problems"), Query: query}}
	}
	failed := sql.Select{Columns: columns, From: shape.Documents, Where: sql.NotNull(failure)}
	if x.Program.List != nil {
		// A window stops at any item that needs gojq, so that must be what its record reports.
		failed.DistinctOn = shape.Document.All(identity...)
		failed.OrderBy = append(shape.Document.All(identity...), sql.Not(shape.Deferred(failure)), shape.Document(catalog.ItemColumn))
	}
	if also := x.Shape.Store.AlsoFailed; also != nil {
		return []sql.CTE{note("noted", failed), note("also_noted", also(failed))}
	}
	return []sql.CTE{note("noted", failed)}
}
