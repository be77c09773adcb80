package emit

import (
	"github.com/cindex-project/cindex/compiler/internal/plan"
	sql "github.com/cindex-project/cindex/sqlgen"
)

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
	return sql.Insert{
		Into: object(x, ""), Query: goodDocuments(x),
		Returning: []sql.Column{
			{Value: sql.Keyword("true"), As: "is_new"}, {Value: sql.Keyword("false"), As: "is_orphan"}, {Value: sql.Name{"_effective_at"}},
		},
	}
}

// upsertRows writes each contract once: its latest document, with what its create
// said. An archive whose create is already stored changes only what can differ.
func upsertRows(x *plan.Index) sql.Insert {
	query := goodDocuments(x)
	query.DistinctOn = []sql.Expr{ofDocument("_contract_id")}
	query.OrderBy = []sql.Expr{ofDocument("_contract_id"), ofDocument("_archived_at_offset")}
	query.Columns = append(query.Columns, sql.Column{Value: ofCreate(sql.IsNull(ofDocument("_archived_at_offset"))), As: "_create_kept"})
	changed := []string{"_offset", "_node_id", "_effective_at", "_transaction_id", "_archived_at_offset"}
	if x.SwitchesRecord() {
		changed = append(changed, "_template_fqn")
	}
	for _, column := range x.Entry.Columns {
		if column.CreatedName != "" {
			value := sql.If(sql.IsNull(ofDocument("_archived_at_offset")), ofDocument(column.Held()), nil)
			query.Columns = append(query.Columns, sql.Column{Value: ofCreate(value), As: column.CreatedName})
			changed = append(changed, column.Held())
		}
	}
	insert := sql.Insert{
		Into: object(x, ""), As: "t", Query: query,
		Conflict:    []sql.Expr{sql.Name{"_contract_id"}, sql.Name{"_generation"}},
		UpdateWhere: sql.NotNull(sql.Name{"excluded", "_archived_at_offset"}),
	}
	for _, name := range changed {
		insert.Update = append(insert.Update, sql.Column{Value: sql.Name{"excluded", name}, As: name})
	}
	orphan := sql.Not(sql.Name{"t", "_create_kept"})
	insert.Returning = []sql.Column{
		{Value: sql.Op("OR", orphan, sql.Op(">=", sql.Name{"t", "_created_at_offset"}, fromOffset)), As: "is_new"},
		{Value: orphan, As: "is_orphan"},
		{Value: sql.Name{"t", "_effective_at"}},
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
