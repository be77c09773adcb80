package emit

import (
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// storedRow is the alias of a row of an index's table.
const storedRow = "t"

func ofStored(name string) sql.Expr { return sql.Name{storedRow, name} }

// goodDocuments selects the documents to store, under the names of their columns.
func goodDocuments(x *plan.Index) sql.Select {
	columns := []sql.Column{{Value: generation, As: "_generation"}}
	for _, column := range reserved(x) {
		columns = append(columns, sql.Column{Value: ofDocument(column.Name), As: column.Name})
	}
	for _, column := range x.Entry.Columns {
		columns = append(columns, sql.Column{Value: ofDocument(column.Held()), As: column.Held()})
	}
	return sql.Select{
		Columns: columns,
		From:    fromDocuments,
		Where:   sql.Op("AND", sql.IsNull(ofDocument("_failure")), sql.Op("<", ofDocument("_offset"), stopOffset)),
	}
}

func appendRows(x *plan.Index) sql.Insert {
	insert := sql.Insert{
		Into: object(x, ""), Query: goodDocuments(x),
		Returning: []sql.Column{
			{Value: sql.Keyword("true"), As: "is_new"}, {Value: sql.Keyword("NULL::text"), As: "orphan"}, {Value: sql.Name{"_effective_at"}},
		},
	}
	if x.HoldsContracts() {
		insert.Query.Columns = append(insert.Query.Columns, sql.Column{Value: sql.Keyword("true"), As: "_create_kept"})
	}
	if x.Filter.Source != grammar.SourceExercises {
		// Squashing and seeding deliver a create again.
		insert.Conflict = []sql.Expr{sql.Name{"_contract_id"}, sql.Name{"_generation"}}
	}
	return insert
}

// markArchives ends the stored contracts that the window archives, and takes them off the count.
// An archive is matched by its contract, so neither the where nor a column is evaluated on it.
func markArchives(x *plan.Index) sql.Step {
	reads := Reads(x)
	read := reads[len(reads)-1]
	read.Where = nil
	update := sql.Update{Table: object(x, ""), As: storedRow, Returning: []sql.Column{{Value: one}}}
	var columns []sql.Column
	for _, column := range reservedValues(x, read.Event) {
		if slices.Contains(archiveColumns, column.As) {
			update.Set = append(update.Set, sql.Column{Value: ofRecord(column.As), As: column.As})
		} else if column.As != "_contract_id" {
			continue
		}
		columns = append(columns, column)
	}
	update.From = []sql.Source{{Of: sql.Name{"archived"}, As: record}}
	// As a test of the table alone, this would make the planner take a table with no
	// statistics for empty, and go through the window once for each of its rows.
	live := sql.Op("OR", sql.IsNull(ofStored("_archived_at_offset")), sql.IsNull(ofRecord("_offset")))
	update.Where = sql.Op("AND",
		sql.Op("=", sql.List{ofStored("_contract_id"), ofStored("_generation")}, sql.List{ofRecord("_contract_id"), generation}),
		sql.Op("<", ofRecord("_offset"), sql.Name{"stop_offset"}), live)
	return sql.Step{Into: []string{"added"}, Comment: "The rows of archived contracts stay, out of sight, for rewinds and as_of.", Statement: sql.Select{
		With:    []sql.CTE{{Name: "archived", Query: read.Select(columns, nil), Materialized: true}, {Name: "ended", Query: update}},
		Columns: []sql.Column{{Value: sql.Op("-", sql.Name{"added"}, sql.Fn("count", sql.Keyword("*")))}},
		From:    []sql.Source{{Of: sql.Name{"ended"}}},
	}}
}

// upsertRows writes each contract once: its latest document, with what its create
// said. An archive whose create is already stored changes only what can differ.
func upsertRows(x *plan.Index) sql.Insert {
	query := goodDocuments(x)
	query.DistinctOn = []sql.Expr{ofDocument("_contract_id")}
	query.OrderBy = []sql.Expr{ofDocument("_contract_id"), ofDocument("_archived_at_offset")}
	createKept := ofCreate(isCreate)
	if x.FoldsArchives() {
		createKept = isCreate
		foldArchives(&query)
	}
	query.Columns = append(query.Columns, sql.Column{Value: createKept, As: "_create_kept"})
	replaced := slices.Clone(archiveColumns)
	if x.SwitchesRecord() {
		replaced = append(replaced, "_template_fqn")
	}
	for _, column := range x.Entry.Columns {
		if column.CreatedName != "" {
			value := sql.If(isCreate, ofDocument(column.Held()), nil)
			query.Columns = append(query.Columns, sql.Column{Value: ofCreate(value), As: column.CreatedName})
			replaced = append(replaced, column.Held())
		}
	}
	insert := sql.Insert{
		Into: object(x, ""), As: storedRow, Query: query,
		Conflict:    []sql.Expr{sql.Name{"_contract_id"}, sql.Name{"_generation"}},
		UpdateWhere: sql.NotNull(sql.Name{"excluded", "_archived_at_offset"}),
	}
	for _, name := range replaced {
		insert.Update = append(insert.Update, sql.Column{Value: sql.Name{"excluded", name}, As: name})
	}
	orphan := sql.Not(ofStored("_create_kept"))
	insert.Returning = []sql.Column{
		{Value: sql.Op("OR", orphan, sql.Op(">=", ofStored("_created_at_offset"), fromOffset)), As: "is_new"},
		{Value: sql.If(orphan, ofStored("_contract_id"), nil), As: "orphan"},
		{Value: ofStored("_effective_at")},
	}
	return insert
}

// ofCreate returns value as the contract's last document in this order has it. That is its create, if that was kept.
func ofCreate(value sql.Expr) sql.Expr {
	return sql.Postfix{
		Operand: sql.Fn("lead", value, sql.Keyword("1"), value),
		Op:      "OVER (PARTITION BY d._contract_id ORDER BY d._archived_at_offset)",
	}
}
