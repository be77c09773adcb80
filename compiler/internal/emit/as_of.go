package emit

import (
	"github.com/cindex-project/cindex/compiler/internal/plan"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// ofCreateColumn names, for each reserved column that an archive overwrites, the one that keeps the create's value.
var ofCreateColumn = map[string]string{
	"_offset": "_created_at_offset", "_node_id": "_created_node_id",
	"_effective_at": "_created_effective_at", "_transaction_id": "_created_transaction_id",
}

// asOfFunction returns the function that gives the rows of a generation as they stood at an offset.
func asOfFunction(x *plan.Index) sql.QueryFunction {
	const generationID, offset = sql.Keyword("$1"), sql.Keyword("$2")
	settled := sql.Op("<=", ofStored("_offset"), offset)
	var columns []sql.Column
	add := func(name, atCreate string) {
		column := sql.Column{Value: ofStored(name)}
		switch {
		case name == "_archived_at_offset":
			column = sql.Column{Value: sql.If(settled, column.Value, nil), As: name}
		case atCreate != "":
			column = sql.Column{Value: sql.If(settled, column.Value, ofStored(atCreate)), As: name}
		}
		columns = append(columns, column)
	}
	for _, column := range reserved(x) {
		add(column.Name, ofCreateColumn[column.Name])
	}
	for _, column := range x.Entry.Columns {
		add(column.Held(), column.CreatedName)
	}
	add("_generation", "")

	created := sql.Op("AND", ofStored("_create_kept"), sql.Op("<=", ofStored("_created_at_offset"), offset))
	present := sql.Op("OR", settled, created)
	if x.HidesArchived() {
		present = sql.Op("AND", created, sql.Op("OR", sql.IsNull(ofStored("_archived_at_offset")), sql.Op(">", ofStored("_archived_at_offset"), offset)))
	}
	return sql.QueryFunction{
		Comment:    "One generation of " + x.Entry.Name + " as it stood at an offset.",
		Name:       object(x, "_as_of"),
		Parameters: []sql.Definition{{Name: "generation_id", Type: "integer"}, {Name: "at_offset", Type: "bigint"}},
		Returns:    object(x, "_rows"),
		Query: sql.Select{
			Columns: columns,
			From:    []sql.Source{{Of: object(x, ""), As: storedRow}},
			Where:   sql.Op("AND", sql.Fn(internal+".answerable", generationID, offset), sql.Op("=", ofStored("_generation"), generationID), present),
		},
	}
}
