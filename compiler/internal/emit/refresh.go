package emit

import (
	"fmt"
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/scan"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// The parameters of a refresh function.
var (
	generation     = sql.Name{"generation_id"}
	fromOffset     = sql.Name{"from_offset"}
	toOffset       = sql.Name{"to_offset"}
	transactionIDs = sql.Name{"transaction_ids"}
	halt           = sql.Name{"halt_on_error"}
	knownNames     = sql.Name{"known_names"}
)

// document is the alias of a row of the documents query.
const document = "d"

func ofDocument(name string) sql.Expr { return sql.Name{document, name} }

var isCreate = sql.IsNull(ofDocument("_archived_at_offset"))

var fromDocuments = []sql.Source{{Of: sql.Name{"documents"}, As: document}}

// refreshFunction returns the routine that stores one window. It is a function
// because PQS checks offsets while planning, and only a function call plans with
// a snapshot as fresh as the offsets that it is given.
func refreshFunction(x *plan.Index) sql.Function {
	body := []sql.Step{{Statement: window(x), Into: []string{"stop_offset", "added", "orphans", "matched_at"}}}
	if x.HidesArchived() {
		body = append(body, markArchives(x))
	}
	return sql.Function{
		Comment: fmt.Sprintf("Stores the records of %s from from_offset to to_offset, up to the first transaction\n"+
			"with a record that halts the index or needs gojq.", x.Entry.Name),
		Name: object(x, "_refresh"),
		Parameters: []sql.Definition{
			{Name: generation[0], Type: "integer"},
			{Name: fromOffset[0], Type: "bigint"},
			{Name: toOffset[0], Type: "bigint"},
			{Name: transactionIDs[0], Type: "jsonb"},
			{Name: halt[0], Type: "boolean"},
			{Name: knownNames[0], Type: "text[]"},
			{Name: scan.Parameters, Type: "jsonb"},
			{Name: "stop_offset", Type: "OUT bigint"},
			{Name: "added", Type: "OUT bigint"},
			{Name: "orphans", Type: "OUT text[]"},
			{Name: "matched_at", Type: "OUT timestamptz"},
		},
		Settings: append(scan.Settings(), "enable_memoize = off", "work_mem = '64MB'"),
		Body:     body,
	}
}

func window(x *plan.Index) sql.Select {
	store := appendRows(x)
	if x.Upserts() {
		store = upsertRows(x)
	}
	return sql.Select{
		With: slices.Concat([]sql.CTE{records(x), documents(x), stop()}, problems(x), []sql.CTE{{Name: "stored", Query: store}}),
		Columns: []sql.Column{
			{Value: stopOffset},
			{Value: sql.Call{Func: "count", Args: []sql.Expr{sql.Keyword("*")}, Filter: sql.Name{"is_new"}}},
			{Value: sql.Call{Func: "array_agg", Args: []sql.Expr{sql.Name{"orphan"}}, Filter: sql.NotNull(sql.Name{"orphan"})}},
			{Value: sql.Fn("max", sql.Name{"_effective_at"})},
		},
		From: []sql.Source{{Of: sql.Name{"stored"}}},
	}
}

var stopOffset = sql.Subquery{Query: sql.Command("TABLE stop")}

func stop() sql.CTE {
	failure := ofDocument("_failure")
	first := sql.Fn("coalesce", sql.Fn("min", ofDocument("_offset")), sql.Op("+", toOffset, one))
	return sql.CTE{Name: "stop", Comment: "Every write below needs this, so it waits for the window before this one.", Query: sql.Select{
		Columns: []sql.Column{{Value: sql.Fn(internal+".in_turn", generation, first)}},
		From:    fromDocuments,
		Where:   sql.Op("AND", sql.NotNull(failure), sql.Op("OR", halt, deferred(failure))),
	}}
}

func problems(x *plan.Index) []sql.CTE {
	columns := []sql.Column{{Value: generation, As: "generation"}}
	names := []string{"offset", "node_id", "contract_id", "template_fqn", "event_type", "readers", "failure"}
	if defers(x) {
		names = append(names, "record")
	}
	for _, name := range names {
		columns = append(columns, sql.Column{Value: ofDocument("_" + name), As: name})
	}
	note := func(name string, query sql.Select) sql.CTE {
		return sql.CTE{Name: name, Query: sql.Insert{Into: sql.Name{internal, "problems"}, Query: query}}
	}
	query := sql.Select{Columns: columns, From: fromDocuments, Where: sql.NotNull(ofDocument("_failure"))}
	if x.FoldsArchives() {
		return []sql.CTE{note("noted", query), note("noted_archives", carriedProblems(query))}
	}
	return []sql.CTE{note("noted", query)}
}
