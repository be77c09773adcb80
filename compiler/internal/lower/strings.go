package lower

import (
	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// splitGrowth is how much larger a string can get by becoming an array of its characters.
const splitGrowth = 5

func (l *lowerer) toString(value result) result {
	switch value.form {
	case formJSON:
		return l.growing([]result{value}, 2, func(parts []result) result {
			return result{value: l.inlined("text", "jq_tostring", parts[0].value), form: formText}
		})
	case formBoolean, formInteger:
		return result{value: l.cast(value.value, typeText), form: formText, weight: value.weight}
	}
	return l.asString(value)
}

func (l *lowerer) toJSONText(value result) result {
	return l.growing([]result{value}, 2, func(parts []result) result {
		return result{value: l.call("text", "jq_tojson", l.json(parts[0])), form: formText}
	})
}

func (l *lowerer) typeName(value result) result {
	return result{value: l.call("type", "jsonb_typeof", l.json(value)), form: formText, weight: l.scalarWeight()}
}

// changeCase makes a builtin of lower or upper.
func changeCase(function string) func(*lowerer, result) result {
	return func(l *lowerer, value result) result {
		return l.each(l.asString(value), func(s result) result {
			return result{value: l.call("text", function, l.bytewise(s.value)), form: formText, weight: s.weight}
		})
	}
}

// onStrings makes a builtin whose input and argument must both be strings.
func onStrings(function string, gives form) func(*lowerer, result, []result) result {
	return func(l *lowerer, in result, args []result) result {
		return l.pair(l.asString(in), l.asString(args[0]), func(s, affix result) result {
			return result{value: l.inlined("text", function, s.value, affix.value), form: gives, weight: s.weight}
		})
	}
}

func (l *lowerer) trim(value result) result {
	return l.each(l.asString(value), func(s result) result {
		return result{value: l.call("text", "jq_trim", s.value), form: formText, weight: s.weight}
	})
}

func (l *lowerer) test(args []grammar.Node, in result) result {
	literal, _ := grammar.Constant(args[0])
	pattern, err := grammar.PostgresPattern(literal.Value)
	if err != nil {
		return l.unknown("the pattern")
	}
	return l.each(l.asString(in), func(s result) result {
		return l.boolean(l.scalar("test", "~", l.bytewise(s.value), l.constant(sqlgen.String(pattern))))
	})
}

func (l *lowerer) lists(_ result, args []result) result {
	return l.boolean(l.scalar("test", "?", l.json(args[0]), args[1].value))
}

// among tests the texts of a parameter. As a subquery, they are hashed once for a statement.
func (l *lowerer) among(args []grammar.Node, in result) result {
	var value sqlgen.Expr
	if list, bound := args[0].(*grammar.List); bound {
		value = sqlgen.String(grammar.SpellList(list.Texts))
	} else {
		value = read.Text(args[0])
	}
	texts := sqlgen.Subquery{Query: sqlgen.Select{Columns: []sqlgen.Column{{Value: sqlgen.Fn(library+"jq_texts", value)}}}}
	return l.boolean(l.graph.Term(graph.Spec{Name: "test", Args: []*term{l.asString(in).value}, Small: true, Build: func(e []sqlgen.Expr) sqlgen.Expr {
		return sqlgen.Postfix{Operand: sqlgen.Op("IN", e[0], texts), Op: "IS TRUE"}
	}}))
}
