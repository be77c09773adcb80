package emit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/shape"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

var always sql.Expr = sql.Keyword("true")

// views returns all that reads the table. Each has a counterpart that holds only what the transaction's scope may see.
func views(x *plan.Index, objects catalog.Objects) []sql.Statement {
	s := x.Shape
	inScope := shape.Fixed("sees_row", shape.Bare("_readers"), shape.Bare("_observers"), shape.ScopeList("cindex.parties"), shape.ScopeList("cindex.observers"))
	pair := func(names catalog.Views, version shape.Version, comment string) []sql.Statement {
		return []sql.Statement{
			sql.View{Comment: comment, Name: object(names.Rows), Query: rowsAs(x, objects, version)},
			sql.View{Name: object(names.Scoped), Query: shape.Every(object(names.Rows), inScope)},
		}
	}
	statements := slices.Concat([]sql.Statement{allRows(x, objects)},
		pair(objects.Views, shape.Version{Where: s.Shown.Of(shape.Stored)}, fmt.Sprintf("The view cindex.%s shows one generation of this.", x.Entry.Name)))
	for _, event := range slices.Sorted(maps.Keys(s.Events)) {
		if version := s.Events[event]; version != nil {
			statements = append(statements, pair(objects.Events[event], version(shape.Stored), fmt.Sprintf("The rows as each %s event left them.", event))...)
		}
	}
	const generation, offset = sql.Keyword("$1"), sql.Keyword("$2")
	past := s.AsOf(shape.Stored, offset)
	past.Where = sql.Op("AND", shape.Fixed("answerable", generation, offset), sql.Op("=", shape.Stored(catalog.GenerationColumn), generation), past.Where)
	function := sql.QueryFunction{
		Comment: "One generation of " + x.Entry.Name + " as it stood at an offset.", Name: object(objects.AsOf),
		Parameters: shape.AsOfParameters,
		Returns:    object(objects.Rows), Query: rowsAs(x, objects, past),
	}
	scoped := function
	scoped.Comment, scoped.Name, scoped.Query = "", object(objects.ScopedAsOf), shape.Every(shape.Fixed(objects.AsOf, generation, offset), inScope)
	return append(statements, function, scoped)
}

// readerColumns lists the columns that the runtime reads besides those that users see.
func readerColumns(s *shape.Shape) []string {
	names := []string{catalog.GenerationColumn, catalog.AudienceColumn}
	for _, column := range s.Derived {
		names = append(names, column.Name)
	}
	return names
}

// allRows returns the view that undoes the table's layout.
func allRows(x *plan.Index, objects catalog.Objects) sql.Statement {
	s, audience := x.Shape, shape.Alias("a")
	query := sql.Select{From: []sql.Source{
		{Of: s.Table(), As: shape.TableAlias},
		// PostgreSQL drops this join from a query that reads neither list. The generation lets a search by party skip those of other indexes.
		{Join: "LEFT JOIN", Of: object("audiences"), As: "a", On: sql.Op("AND",
			sql.Op("=", audience("id"), shape.Stored(catalog.AudienceColumn)), sql.Op("=", audience("generation"), shape.Stored(catalog.GenerationColumn)))},
	}}
	add := func(name string, value sql.Expr) {
		query.Columns = append(query.Columns, sql.Column{Value: value, As: name})
	}
	for _, column := range s.Reserved {
		if column.OfAudience != "" {
			add(column.Name, audience(column.OfAudience))
		} else if column.Computed != nil {
			add(column.Name, column.Computed(shape.Stored))
		} else {
			add(column.Name, s.Unpack(shape.Stored)(column.Name))
		}
	}
	for _, column := range s.OwnColumns() {
		add(column.Name, shape.Stored(column.Name))
	}
	for _, name := range readerColumns(s) {
		add(name, shape.Stored(name))
	}
	add("_shown", cmp.Or(s.Shown.Of(shape.Stored), always))
	add("_final", cmp.Or(s.Final.Of(shape.Stored), always))
	return sql.View{Comment: "Every stored row, with its ids and parties spelt out.", Name: object(objects.All), Query: query}
}

// packing returns the statement that stores rows, which are given as that view shows them, up to where its FROM begins.
func packing(s *shape.Shape) string {
	given := shape.Alias("given")
	generation := given(catalog.GenerationColumn)
	packed := s.Pack(given, generation, shape.Fixed("audience_id", generation, given("_readers"), given("_observers")))
	return oneLine(sql.Print(sql.Insert{Into: s.Table(), Query: sql.Select{Columns: packed}}))
}

// rowsAs selects a version of the rows, with the columns that users see and those that the runtime reads.
func rowsAs(x *plan.Index, objects catalog.Objects, version shape.Version) sql.Select {
	query, row := sql.Select{From: []sql.Source{{Of: object(objects.All), As: shape.TableAlias}}, Where: version.Where}, shape.Stored.With(version.Values)
	for _, column := range x.Shape.Reserved {
		if column.Computed != nil {
			query.Columns = append(query.Columns, sql.Column{Value: column.Computed(row), As: column.Name})
		} else if !column.Hidden || column.ForRuntime {
			query.Columns = append(query.Columns, sql.Column{Value: row(column.Name), As: column.Name})
		}
	}
	for _, column := range x.Entry.Columns {
		query.Columns = append(query.Columns, sql.Column{Value: row(column.Held()), As: column.Held()})
	}
	for _, name := range readerColumns(x.Shape) {
		query.Columns = append(query.Columns, sql.Column{Value: row(name), As: name})
	}
	query.Columns = append(query.Columns, version.Extra...)
	return query
}
