package emit

import (
	"cmp"
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/shape"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// changeFunctions returns the functions that change rows outside a window. Each
// goes through the table and not its partition, so that the rollups' triggers see it.
func changeFunctions(x *plan.Index, objects catalog.Objects) []sql.Statement {
	s := x.Shape
	point := sql.Definition{Name: shape.Point[0], Type: "bigint"}
	records, after, through := sql.Name{"records"}, sql.Name{"after_offset"}, sql.Name{"through_offset"}
	offset := shape.Stored("_offset")

	undo := changeFunction(objects.Undo, "Takes the rows back to how they stood at an offset.", point)
	undo.Body = append(slices.Clone(s.Undo), sql.Step{Statement: deleteRows(s, sql.Op(">", offset, shape.Point))})

	redacted := deleteRows(s, s.Redacted(s.Unpack(shape.Stored), shape.Alias("r")))
	redacted.Using = &sql.Source{Of: sql.Fn("jsonb_populate_recordset", sql.Keyword("NULL::"+catalog.Schema+".redactions"), records), As: "r"}
	erase := counting(s, redacted, changeFunction(objects.Erase, "Deletes the rows of redacted records.", sql.Definition{Name: records[0], Type: "jsonb"}))

	expired := deleteRows(s, sql.Op(">", offset, after), sql.Op("<=", offset, through), s.Final.Of(shape.Stored))
	if s.MayReturn != nil {
		expired.Where = sql.Op("AND", expired.Where, sql.Not(s.MayReturn(shape.Stored)))
	}
	expire := counting(s, expired, changeFunction(objects.Expire, "Deletes the rows that retention has passed.",
		sql.Definition{Name: after[0], Type: "bigint"}, sql.Definition{Name: through[0], Type: "bigint"}))

	if s.End == nil {
		return []sql.Statement{undo, erase, expire}
	}
	end := changeFunction(objects.End, "Ends the contracts whose archives no window read.", sql.Definition{Name: shape.Endings[0], Type: "jsonb"})
	end.Body = s.End
	return []sql.Statement{undo, erase, expire, end}
}

func changeFunction(name, comment string, parameters ...sql.Definition) sql.Function {
	return sql.Function{
		Comment: comment, Name: object(name), Returns: "void", Settings: []string{"plan_cache_mode = force_custom_plan"},
		Parameters: append([]sql.Definition{{Name: shape.Generation[0], Type: "integer"}}, parameters...),
	}
}

func deleteRows(s *shape.Shape, conditions ...sql.Expr) sql.Delete {
	return sql.Delete{Table: s.Table(), As: shape.TableAlias, Where: sql.Op("AND", append([]sql.Expr{shape.InGeneration()}, conditions...)...)}
}

// counting makes a function delete rows, and say what went with them.
func counting(s *shape.Shape, deletion sql.Delete, function sql.Function) sql.Function {
	gone, all := shape.Alias("gone"), sql.Keyword("*")
	deletion.Returning = []sql.Column{
		{Value: cmp.Or(s.Shown.Of(shape.Stored), always), As: "_shown"}, {Value: shape.Stored("_offset")}, {Value: shape.Stored(catalog.AudienceColumn)},
	}
	query := sql.Select{With: []sql.CTE{{Name: "gone", Query: deletion}}, From: []sql.Source{{Of: sql.Name{"gone"}}}}
	var into []string
	for _, output := range []struct {
		name, kind string
		value      sql.Expr
	}{
		{"removed", "bigint", sql.Fn("count", all)},
		{"shown", "bigint", sql.Call{Func: "count", Args: []sql.Expr{all}, Filter: gone("_shown")}},
		{"oldest", "bigint", sql.Fn("min", gone("_offset"))},
		{"audiences", "bigint[]", sql.Fn("array_agg", sql.Prefix{Op: "DISTINCT", Operand: gone(catalog.AudienceColumn)})},
	} {
		function.Parameters = append(function.Parameters, sql.Definition{Name: output.name, Type: "OUT " + output.kind})
		query.Columns, into = append(query.Columns, sql.Column{Value: output.value}), append(into, output.name)
	}
	function.Returns, function.Body = "", []sql.Step{{Statement: query, Into: into}}
	return function
}
