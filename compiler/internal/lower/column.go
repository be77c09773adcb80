package lower

import (
	"slices"
	"strings"

	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// loweredColumn is a column before the stages are laid out.
type loweredColumn struct {
	Column
	value *term
	// failure is the column's arm of Program.Failure, if it can fail.
	failure []arm
}

func (l *lowerer) column(index int, column grammar.Column) loweredColumn {
	tree := column.Expression.Tree
	l.fields, l.reasons = nil, nil
	r := l.only(l.lower(tree, l.record()))

	out := loweredColumn{Column: Column{Type: columnType(tree, l.source), Engine: "sql", Reason: "no record falls back"}}
	out.Fields = sorted(slices.Concat(l.fields, graph.Fields(r.terms()...)))
	name := l.constant(sqlgen.String(column.Name))
	switch obstacle := noSQLForm(tree); {
	case obstacle != "":
		out.Engine, out.Reason, out.MayDefer = "gojq", obstacle, true
		answer := l.answer(index)
		out.value = l.answered(answer, out.Type)
		out.failure = []arm{{l.unanswered(answer), l.lazy("jq_unanswered", name, answer)}}
	case r.ends&defers != 0:
		out.Reason, out.MayDefer = "a record falls back to gojq for "+strings.Join(sorted(l.reasons), "; "), true
		out.value, out.failure = l.deferrable(r, index, name, out.Type)
	default:
		if out.value, out.failure = l.optionalColumn(tree, name); out.value != nil {
			break
		}
		out.value = l.stored(r, out.Type)
		if r.fail != nil {
			out.failure = []arm{{l.isNull(r.value), l.lazy("jq_failure", name, r.fail)}}
		}
	}
	return out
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

// deferrable gives the value and the failure of a column that gojq answers for some records.
func (l *lowerer) deferrable(r result, index int, name *term, columnType string) (*term, []arm) {
	if l.options.Answer == nil {
		return l.stored(r, columnType), []arm{{l.isNull(r.value), l.lazy("jq_failure", name, r.fail)}}
	}
	why, answer := l.settled(r), l.answer(index)
	deferred := l.lazy("jq_is_deferred", why)
	value := l.lazyCases([]arm{{deferred, l.answered(answer, columnType)}}, l.stored(r, columnType))
	failed := l.lazyCases([]arm{{deferred, l.unanswered(answer)}}, l.isNull(r.value))
	report := l.lazyCases([]arm{{deferred, l.lazy("jq_unanswered", name, answer)}}, l.lazy("jq_failure", name, why))
	return value, []arm{{failed, report}}
}

func (l *lowerer) answer(index int) *term {
	if l.options.Answer == nil {
		return l.null("jsonb")
	}
	return l.constant(l.options.Answer(index))
}

func (l *lowerer) answerValue(answer *term) *term {
	return l.light(answer, func(e sqlgen.Expr) sqlgen.Expr { return sqlgen.Op("->", e, sqlgen.String("value")) })
}

func (l *lowerer) unanswered(answer *term) *term { return l.isNull(l.answerValue(answer)) }

func (l *lowerer) answered(answer *term, columnType string) *term {
	return l.fromJSON(l.answerValue(answer), columnType)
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

// fromJSON converts jsonb that the type rule has shown to be null or of the column's type.
func (l *lowerer) fromJSON(value *term, columnType string) *term {
	return l.light(value, func(e sqlgen.Expr) sqlgen.Expr {
		switch columnType {
		case typeNumeric, typeBigint, typeBoolean:
			return sqlgen.Cast{Value: unquoted(e), Type: columnType}
		case typeTime:
			return sqlgen.Fn(library+"jq_time", e)
		case typeText:
			return unquoted(e)
		}
		return sqlgen.Fn("nullif", e, sqlgen.String("null"))
	})
}

// unquoted is the text of a jsonb scalar, and NULL for JSON null.
func unquoted(e sqlgen.Expr) sqlgen.Expr { return sqlgen.Op("#>>", e, sqlgen.String("{}")) }
