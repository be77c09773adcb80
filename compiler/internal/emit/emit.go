// Package emit writes the statements that install a planned index, from what its shape says:
// its table and views, its rollups, and the functions that store, undo, erase and expire its rows.
package emit

import (
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/plan"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Index returns an index's entry, with the names of its objects, and the script
// that makes them. Running the script again replaces the routines and keeps the rows.
func Index(x *plan.Index) catalog.Compiled {
	entry := x.Entry
	entry.Layout, entry.Shape, entry.Objects, entry.DatabaseIndexes = catalog.Layout, x.Shape.Traits, names(x), databaseIndexes(x)
	entry.Packing = packing(x.Shape)
	statements := slices.Concat([]sql.Statement{table(x), refreshFunction(x, entry.Objects), fingerprintFunction(x, entry.Objects)}, changeFunctions(x, entry.Objects), views(x, entry.Objects))
	for _, rollup := range x.Rollups {
		rollup.Objects = rollup.Named()
		entry.Rollups, statements = append(entry.Rollups, rollup.Rollup), append(statements, rollup.Statements()...)
	}
	return catalog.Compiled{Entry: entry, SQL: sql.Script(statements...), RenamedFrom: x.Filter.RenamedFrom}
}

func names(x *plan.Index) catalog.Objects {
	id := x.Entry.Definition
	objects := catalog.Objects{
		Table: id, All: id + "_all", Views: catalog.Views{Rows: id + "_rows", Scoped: id + "_scoped"}, Events: map[catalog.Event]catalog.Views{},
		Refresh: id + "_refresh", Undo: id + "_undo", Erase: id + "_erase", Expire: id + "_expire", Fingerprint: id + "_fingerprint", Note: id + "_note",
		AsOf: id + "_as_of", ScopedAsOf: id + "_scoped_as_of",
	}
	if x.Shape.End != nil {
		objects.End = id + "_end"
	}
	for event, version := range x.Shape.Events {
		if objects.Events[event] = objects.Views; version != nil {
			objects.Events[event] = catalog.Views{Rows: id + "_" + string(event), Scoped: id + "_scoped_" + string(event)}
		}
	}
	return objects
}

func object(name string) sql.Name { return sql.Name{catalog.Schema, name} }
