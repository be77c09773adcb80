package lower

import (
	"encoding/json"
	"fmt"

	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// lower translates node for an input that is single and present.
func (l *lowerer) lower(node grammar.Node, in result) result {
	if literal, ok := grammar.Constant(node); ok {
		return l.literal(literal)
	}
	switch n := node.(type) {
	case *grammar.Identity:
		return in
	case *grammar.Parameter:
		return l.boundText(read.Parameter(n.Name), 1)
	case *grammar.Template:
		if grammar.IsText(n) {
			return l.boundText(read.Text(n), len(n.Values))
		}
		return l.template(n, in)
	case *grammar.Path:
		return l.path(n, in)
	case *grammar.Array:
		return l.arrayOf(n, in)
	case *grammar.Object:
		return l.objectOf(n, in)
	case *grammar.Negate:
		return l.each(l.lower(n.Operand, in), l.negate)
	case *grammar.Binary:
		return l.binary(n, in)
	case *grammar.If:
		return l.choose(l.lower(n.Condition, in), l.lower(n.Then, in), l.lower(n.Else, in))
	case *grammar.Try:
		return l.try(n, in)
	case *grammar.Binding:
		return l.binding(n, in)
	case *grammar.Variable:
		return l.variables[n.Name]
	case *grammar.Call:
		if checksString(n) {
			return l.asString(in)
		}
		return l.builtin(n, in)
	}
	return l.unknown(fmt.Sprintf("%T", node))
}

func (l *lowerer) binding(n *grammar.Binding, in result) result {
	return l.each(l.lower(n.Source, in), func(value result) result {
		outer := l.variables[n.Name]
		defer func() { l.variables[n.Name] = outer }()
		l.variables[n.Name] = value
		return l.lower(n.Body, in)
	})
}

func (l *lowerer) lowerAll(nodes []grammar.Node, in result) []result {
	results := make([]result, len(nodes))
	for i, node := range nodes {
		results[i] = l.lower(node, in)
	}
	return results
}

func (l *lowerer) binary(n *grammar.Binary, in result) result {
	switch n.Op {
	case grammar.OpPipe:
		return l.pipe(n, in)
	case grammar.OpComma:
		return l.concatenate(l.lowerAll(commaParts(n), in))
	}
	left, right := l.lower(n.Left, in), l.lower(n.Right, in)
	switch n.Op {
	case grammar.OpAlternative:
		return l.alternative(left, right)
	case grammar.OpAnd, grammar.OpOr:
		return l.logic(n.Op, left, right)
	}
	return l.pair(left, right, func(a, b result) result {
		if op, ok := comparisons[n.Op]; ok {
			return l.compare(op, a, b)
		}
		return l.arithmetic(n.Op, a, b)
	})
}

func (l *lowerer) pipe(n *grammar.Binary, in result) result {
	// What follows select sees the same input, with all that is known about it.
	if call, ok := n.Left.(*grammar.Call); ok && call.Name == "select" && len(call.Args) == 1 {
		return l.choose(l.lower(call.Args[0], in), l.lower(n.Right, in), l.empty())
	}
	return l.each(l.lower(n.Left, in), func(value result) result { return l.lower(n.Right, value) })
}

func commaParts(node grammar.Node) []grammar.Node { return grammar.Operands(node, grammar.OpComma) }

func (l *lowerer) literal(literal grammar.Literal) result {
	out := result{weight: l.scalarWeight()}
	switch literal.Kind {
	case grammar.LiteralString:
		return l.stringLiteral(literal.Value)
	case grammar.LiteralTrue, grammar.LiteralFalse:
		out.value, out.form, out.asJSON = l.keyword(literal.Value), formBoolean, l.typed(literal.Value, typeJSON)
	case grammar.LiteralNull:
		out.value, out.kind = l.typed("null", typeJSON), kindNull
	default:
		out.value, out.kind = l.typed(literal.Value, typeJSON), kindNumber
		if literal.Kind == grammar.LiteralInteger && len(literal.Value) <= len("999999999") {
			out.value, out.form, out.asJSON = l.keyword(literal.Value), formInteger, out.value
			out.value = l.cast(out.value, typeBigint)
		}
	}
	return out
}

func (l *lowerer) nullLiteral() result { return l.literal(grammar.Literal{Kind: grammar.LiteralNull}) }

func (l *lowerer) integerLiteral(digits string) result {
	return l.literal(grammar.Literal{Kind: grammar.LiteralInteger, Value: digits})
}

func (l *lowerer) booleanLiteral(value bool) result {
	if value {
		return l.literal(grammar.Literal{Kind: grammar.LiteralTrue, Value: "true"})
	}
	return l.literal(grammar.Literal{Kind: grammar.LiteralFalse, Value: "false"})
}

// boundText is a string with some parameters. It is the same for every record, but of unknown length.
func (l *lowerer) boundText(text sqlgen.Expr, parameters int) result {
	value := l.graph.Term(graph.Spec{Name: "text", Inline: true, Build: func([]sqlgen.Expr) sqlgen.Expr { return text }})
	return result{value: value, form: formText, weight: l.place.unit * float64(parameters)}
}

// stringLiteral is a string of the filter's, or a key, that has no parameter.
func (l *lowerer) stringLiteral(s string) result {
	const longestSmall = 256
	constant := func(e sqlgen.Expr) *term {
		return l.graph.Term(graph.Spec{Name: "text", Inline: true, Small: len(s) <= longestSmall,
			Build: func([]sqlgen.Expr) sqlgen.Expr { return e }})
	}
	quoted, _ := json.Marshal(s) // a string always encodes
	return result{
		value:  constant(sqlgen.Cast{Value: sqlgen.String(s), Type: typeText}),
		form:   formText,
		asJSON: constant(sqlgen.Cast{Value: sqlgen.String(quoted), Type: typeJSON}),
		weight: l.scalarWeight() * float64(1+len(s)/longestSmall),
	}
}
