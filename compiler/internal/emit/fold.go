package emit

import (
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/scan"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// archiveColumns are the reserved columns that an archive sets. When an index folds
// archives, a create carries them along, and its archive is not read in the same window.
var archiveColumns = []string{"_offset", "_node_id", "_effective_at", "_transaction_id", "_archived_at_offset"}

// carried names the column in which a record carries its archive's value of a reserved one.
func carried(name string) string { return "_archive" + name }

// carriedValues returns those columns over PQS's row. An archive beyond the window shows in them too.
func carriedValues(x *plan.Index) []sql.Column {
	if !x.FoldsArchives() {
		return nil
	}
	var columns []sql.Column
	for _, column := range reservedValues(x, scan.Archived) {
		if slices.Contains(archiveColumns, column.As) {
			columns = append(columns, sql.Column{Value: column.Value, As: carried(column.As)})
		}
	}
	return columns
}

// notCarried leaves out the archives that their creates carry. It tests no joined column, so that PQS skips its joins for them.
func notCarried(x *plan.Index, event scan.Event) sql.Expr {
	if !x.FoldsArchives() || event != scan.Archived {
		return nil
	}
	// This is null for an archive whose create PQS never saw.
	createdInWindow := sql.Op("?", transactionIDs, transactionKey(scan.Created))
	return sql.Postfix{Operand: createdInWindow, Op: "IS NOT TRUE"}
}

// foldArchives makes the documents that query stores take their archives' positions, unless the window stops before those.
func foldArchives(query *sql.Select) {
	reached := sql.Op("<", ofDocument(carried("_offset")), stopOffset)
	for i, column := range query.Columns {
		if slices.Contains(archiveColumns, column.As) {
			query.Columns[i].Value = sql.If(reached, ofDocument(carried(column.As)), column.Value)
		}
	}
}

// carriedProblems turns the query for the problems of documents into that for the archives which they carry.
// Those fail as their creates do, but need no answer of their own from gojq.
func carriedProblems(query sql.Select) sql.Select {
	values := map[string]sql.Expr{
		"offset": ofDocument(carried("_offset")), "node_id": ofDocument(carried("_node_id")), "event_type": sql.String(scan.Archived),
	}
	query.Columns = slices.Clone(query.Columns)
	for i, column := range query.Columns {
		if value := values[column.As]; value != nil {
			query.Columns[i].Value = value
		}
	}
	query.Where = sql.Op("AND", query.Where, sql.Not(deferred(ofDocument("_failure"))),
		isCreate, sql.Op("<=", ofDocument(carried("_offset")), toOffset))
	return query
}
