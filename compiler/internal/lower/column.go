package lower

import (
	"slices"
	"strings"

	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// expression lowers one of the filter's to the one value that it must give.
func (l *lowerer) expression(tree grammar.Node) result {
	l.fields, l.reasons = nil, nil
	r := l.only(l.lower(tree, l.record()))
	l.fields = sorted(slices.Concat(l.fields, graph.Fields(r.terms()...)))
	if obstacle := noSQLForm(tree); obstacle != "" {
		l.reasons = nil
		r = l.never(l.deferral(), l.deferring(obstacle))
	}
	l.read, l.mayDefer = append(l.read, l.fields...), l.mayDefer || r.ends&defers != 0
	return r
}

// failure is the arm of a program's Failure for an expression, if it can fail. A where has NULL for its name.
func (l *lowerer) failure(r result, name *term) []arm {
	if r.fail == nil {
		return nil
	}
	return []arm{{l.isNull(r.value), l.lazy("jq_failure", name, r.fail)}}
}

// where gives a test that is true where the expression raises, so that the failure is reported. It is nil if all are kept.
func (l *lowerer) where(where grammar.Expression) (keep *term, failure []arm) {
	if literal, ok := where.Tree.(*grammar.Literal); where.Tree == nil || ok && literal.Kind == grammar.LiteralTrue {
		return nil, nil
	}
	test := l.truth(l.expression(where.Runnable()))
	if test.fail == nil {
		return test.value, nil
	}
	return l.coalesce(test.value, l.keyword("true")), l.failure(test, l.keyword("NULL"))
}

func (l *lowerer) column(column grammar.Column, columnType string) (out Column, value *term, failure []arm) {
	tree, name := column.Expression.Runnable(), l.constant(sqlgen.String(column.Name))
	r := l.expression(tree)
	out = Column{Type: columnType, Engine: "sql", Reason: "no record falls back", Fields: l.fields, MayDefer: r.ends&defers != 0}
	switch obstacle := noSQLForm(tree); {
	case obstacle != "":
		out.Engine, out.Reason = "gojq", obstacle
	case out.MayDefer:
		out.Reason = "a record falls back to gojq for " + strings.Join(sorted(l.reasons), "; ")
	default:
		value, failure = l.optionalColumn(tree, name, columnType)
	}
	if value == nil {
		value, failure = l.stored(r, columnType), l.failure(r, name)
	}
	return out, value, failure
}

// noSQLForm says why an expression must always run in gojq, or gives "".
func noSQLForm(tree grammar.Node) (obstacle string) {
	grammar.Walk(tree, func(node grammar.Node) bool {
		var texts []string
		switch n := node.(type) {
		case *grammar.Literal:
			texts = []string{n.Value}
			if n.Kind != grammar.LiteralString && len(n.Value) > maxDigits {
				obstacle = "a number has more than 1,000 digits"
			}
		case *grammar.Template:
			texts = n.Texts
		}
		if strings.Contains(strings.Join(texts, ""), "\x00") {
			obstacle = "a string holds U+0000, which PostgreSQL cannot store"
		}
		return obstacle == ""
	})
	return obstacle
}

// only narrows r to the one output that a column must have.
func (l *lowerer) only(r result) result {
	if r.shape == single {
		return r
	}
	list := l.list(r)
	return result{value: l.inlined("only", "jq_only", list), fail: l.lazy("jq_only_error", list), ends: r.ends | raises | yieldsNothing}
}

// stored converts a single value to its column's type.
func (l *lowerer) stored(r result, columnType string) *term {
	switch {
	case r.column != nil && r.columnForm.sqlType() == columnType && r.columnForm != formJSON:
		return r.column
	case r.form != formJSON && r.form.sqlType() == columnType:
		return r.value
	}
	return l.fromJSON(l.json(r), columnType)
}

func (l *lowerer) fromJSON(value *term, columnType string) *term {
	return l.light(value, func(e sqlgen.Expr) sqlgen.Expr { return FromJSON(e, columnType) })
}

// FromJSON converts jsonb that the type rule has shown to be null or of the column's type.
func FromJSON(value sqlgen.Expr, columnType string) sqlgen.Expr {
	switch columnType {
	case typeNumeric, typeBigint, typeBoolean:
		return sqlgen.Cast{Value: unquoted(value), Type: columnType}
	case typeTime:
		return sqlgen.Fn(library+"jq_time", value)
	case typeText:
		return unquoted(value)
	}
	return sqlgen.Fn("nullif", value, sqlgen.String("null"))
}

// unquoted is the text of a jsonb scalar, and NULL for JSON null.
func unquoted(e sqlgen.Expr) sqlgen.Expr { return sqlgen.Op("#>>", e, sqlgen.String("{}")) }
