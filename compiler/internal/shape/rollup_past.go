package shape

import (
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// AsOfParameters are those of each function that gives rows as they stood at an offset.
var AsOfParameters = []sql.Definition{{Name: "generation_id", Type: "integer"}, {Name: "at_offset", Type: "bigint"}}

// pastFunctions give the rollup as it stood at an offset: its base, and the index's rows of then added up again. Seen tests whether the caller may see a group.
func (u Rollup) pastFunctions(seen sql.Expr) []sql.Statement {
	const generation, offset = sql.Keyword("$1"), sql.Keyword("$2")
	u.unpacked = true
	rows := u.parts(Fixed(u.Of.Definition+"_as_of", generation, offset), sql.Keyword("false"), nil, false)
	base := sql.Select{From: []sql.Source{{Of: u.object(""), As: part}}, Where: sql.Op("AND", sql.Op("=", ofPart(catalog.GenerationColumn), generation), ofPart("_base"))}
	for _, column := range rows.Columns {
		base.Columns = append(base.Columns, sql.Column{Value: ofPart(column.As)})
	}
	parts, known := sql.Subquery{Query: sql.UnionAll{rows, base}}, sql.Op("AND", Fixed("answerable", generation, offset), Fixed("sound_totals", generation, offset))
	function := func(suffix, comment string, query sql.Select) sql.Statement {
		return sql.QueryFunction{Comment: comment, Name: u.object(suffix), Parameters: AsOfParameters, Returns: u.object("_rows"), Query: query}
	}
	return []sql.Statement{
		function("_as_of", "One generation of "+u.Name+" as it stood at an offset.", u.added(parts, known)),
		function("_visible_as_of", "", u.added(parts, sql.Op("AND", known, ofPart("_visible")))),
		function("_scoped_as_of", "", Every(Fixed(u.ID+"_visible_as_of", generation, offset), seen)),
	}
}
