package sqlgen_test

import (
	"testing"

	sql "github.com/cindex-project/cindex/sqlgen"
)

func TestPrintExpr(t *testing.T) {
	a, b := sql.Name{"a"}, sql.Name{"t", "select"}
	for want, expr := range map[string]sql.Expr{
		`'it''s'`:                          sql.String("it's"),
		`E'a\\b\x0a{\x7b-\x2d'`:            sql.String("a\\b\n{{--"),
		`t."select"`:                       b,
		`U&"a""\+00000a"`:                  sql.Name{"a\"\n"},
		`(-1)::text`:                       sql.Cast{Value: sql.Keyword("-1"), Type: "text"},
		`(a + a) * a`:                      sql.Op("*", sql.Op("+", a, a), a),
		`a IS NULL AND (a OR NOT a)`:       sql.Op("AND", sql.IsNull(a), nil, sql.Op("OR", a, sql.Not(a))),
		`CASE WHEN a THEN f(a) END`:        sql.If(a, sql.Fn("f", a), nil),
		`(f())[a:a]`:                       sql.Subscript{Array: sql.Fn("f"), Index: a, UpTo: a},
		`(SELECT a FROM a OFFSET 0)`:       sql.Subquery{Query: sql.Select{Columns: []sql.Column{{Value: a, As: "a"}}, From: []sql.Source{{Of: a}}, Fenced: true}},
		`g(a ORDER BY a) FILTER (WHERE a)`: sql.Call{Func: "g", Args: []sql.Expr{a}, OrderBy: []sql.Expr{a}, Filter: a},
	} {
		if got := sql.PrintExpr(expr); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDeepTreesPrintInLinearSpace(t *testing.T) {
	size := func(depth int) int {
		var expr sql.Expr = sql.Name{"a"}
		for range depth {
			expr = sql.Fn("some_function", expr, sql.String("argument"))
		}
		return len(sql.PrintExpr(expr))
	}
	if small, large := size(200), size(2000); large > 12*small {
		t.Errorf("ten times the depth took %d bytes against %d", large, small)
	}
}
