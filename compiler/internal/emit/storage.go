// Package emit writes the statements that install a planned index: its table,
// the view of its rows, its rollups, and the function that refreshes one window.
package emit

import (
	"fmt"

	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
)

const internal = "cindex_internal"

// Index returns the script that installs an index. Running it again replaces its routines and keeps its rows.
func Index(x *plan.Index) string {
	statements := []sql.Statement{table(x)}
	for _, planned := range x.Rollups {
		statements = append(statements, rollup{x, planned}.statements()...)
	}
	// Replacing a view locks its readers out, so that comes after the rollups are filled.
	statements = append(statements, view(x), refreshFunction(x))
	if x.HoldsContracts() {
		statements = append(statements, asOfFunction(x))
	}
	return sql.Script(statements...)
}

func object(x *plan.Index, suffix string) sql.Name {
	return sql.Name{internal, x.Entry.Definition + suffix}
}

// reserved lists the columns that an index shows before the user's.
func reserved(x *plan.Index) []sql.Definition {
	columns := []sql.Definition{
		{Name: "_offset", Type: "bigint NOT NULL"},
		{Name: "_node_id", Type: "integer NOT NULL"},
		{Name: "_effective_at", Type: "timestamptz"},
		{Name: "_transaction_id", Type: stored("text")},
		{Name: "_contract_id", Type: stored("text") + " NOT NULL"},
		{Name: "_template_fqn", Type: stored("text") + " NOT NULL"},
		{Name: "_readers", Type: "text[] NOT NULL"},
		{Name: "_observers", Type: "text[] NOT NULL"},
	}
	if x.HoldsContracts() {
		columns = append(columns,
			sql.Definition{Name: "_archived_at_offset", Type: "bigint"},
			sql.Definition{Name: "_divulged_only", Type: "boolean NOT NULL"},
			sql.Definition{Name: "_created_at_offset", Type: "bigint"},
			sql.Definition{Name: "_created_node_id", Type: "integer"},
			sql.Definition{Name: "_created_effective_at", Type: "timestamptz"},
			sql.Definition{Name: "_created_transaction_id", Type: stored("text")})
	}
	return columns
}

// stored returns a column's type in storage. Text sorts by bytes, as it does in jq.
func stored(columnType string) string {
	if columnType == "text" {
		return `text COLLATE "C"`
	}
	return columnType
}

// key lists the columns that identify a row.
func key(x *plan.Index) []string {
	if x.Filter.Source == grammar.SourceExercises {
		return []string{"_offset", "_node_id", "_generation"}
	}
	return []string{"_contract_id", "_generation"}
}

func table(x *plan.Index) sql.Table {
	columns := append(reserved(x), sql.Definition{Name: "_generation", Type: "integer NOT NULL"})
	if x.HoldsContracts() {
		columns = append(columns, sql.Definition{
			Name: "_create_kept", Type: "boolean NOT NULL", Comment: "False when only the archive gave a document.",
		})
	}
	for _, column := range x.Entry.Columns {
		columns = append(columns, sql.Definition{Name: column.Held(), Type: stored(column.Type)})
		if column.CreatedName != "" {
			columns = append(columns, sql.Definition{
				Name: column.CreatedName, Type: stored(column.Type), Comment: "The column above, as the create gave it.",
			})
		}
	}
	return sql.Table{
		Comment: fmt.Sprintf("The rows of index %s, in one partition for each time that it is built.", x.Entry.Name),
		Name:    object(x, ""), Columns: columns, Unique: key(x), PartitionBy: "_generation",
	}
}

func view(x *plan.Index) sql.View {
	var columns []sql.Column
	for _, column := range reserved(x) {
		columns = append(columns, sql.Column{Value: sql.Name{column.Name}})
	}
	for _, column := range x.Entry.Columns {
		columns = append(columns, sql.Column{Value: sql.Name{column.Held()}})
	}
	var shown sql.Expr
	if x.HidesArchived() {
		shown = sql.IsNull(sql.Name{"_archived_at_offset"})
	}
	return sql.View{
		Comment: fmt.Sprintf("The view cindex.%s shows one generation of this.", x.Entry.Name),
		Name:    object(x, "_rows"),
		Query: sql.Select{
			Columns: append(columns, sql.Column{Value: sql.Name{"_generation"}}),
			From:    []sql.Source{{Of: object(x, "")}},
			Where:   shown,
		},
	}
}
