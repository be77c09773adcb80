package lower

import (
	"regexp"
	"strconv"

	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// A decimal that calculates is a numeric for as long as it is a single value. The library has its form in jsonb.

// plainDecimal matches the constants that PostgreSQL reads as decimal does.
var plainDecimal = regexp.MustCompile(`^-?[0-9]{1,500}(\.[0-9]{1,500})?$`)

func (l *lowerer) exactDecimal(args []grammar.Node, in result) result {
	if literal, ok := grammar.Constant(args[0]); ok && literal.Kind == grammar.LiteralString && plainDecimal.MatchString(literal.Value) {
		return result{value: l.typed(literal.Value, typeNumeric), form: formExact, weight: l.scalarWeight()}
	}
	return l.each(l.lower(args[0], in), func(value result) result { return l.decimal(value).as(formExact) })
}

// as gives a numeric the other of its two forms.
func (r result) as(f form) result {
	r.form, r.asJSON, r.column = f, nil, nil
	return r
}

func (l *lowerer) promote(value result) result {
	switch value.form {
	case formExact:
		return value
	case formInteger:
		return result{value: l.cast(value.value, typeNumeric), form: formExact, weight: value.weight}
	}
	return l.outcome(l.call("decimal", "jq_promote", l.json(value)), raises, value.weight)
}

func (l *lowerer) digits(value result) result {
	switch value.form {
	case formExact:
		return value.as(formDecimal)
	case formJSON:
		return result{value: l.call(value.value.Name(), "jq_digits", value.value), weight: value.weight}
	}
	return value
}

func (l *lowerer) plain(value result) result {
	if value.form != formJSON {
		return l.digits(value)
	}
	return result{value: l.call("plain", "jq_plain", value.value, l.number(0)), fail: l.deferral(), ends: l.deferring(tooDeep), weight: value.weight}
}

// bothNumeric reports whether two values are a decimal, and a decimal or an integer.
func bothNumeric(a, b result) bool {
	return a.form == formExact && (b.form == formExact || b.form == formInteger) || a.form == formInteger && b.form == formExact
}

// calculate is arithmetic on values for which bothNumeric holds. None has enough digits for PostgreSQL to raise.
func (l *lowerer) calculate(op grammar.Operator, a, b result) result {
	x, y := l.promote(a).value, l.promote(b).value
	out := result{form: formExact, fail: l.lazy("jq_division_error", x, y), ends: raises, weight: a.weight + b.weight}
	switch op {
	case grammar.OpDivide:
		out.value = l.call("quotient", "jq_quotient", x, y, l.number(quotientPlaces))
	case grammar.OpRemainder:
		out.value = l.infix("remainder", "%", x, l.call("divisor", "nullif", y, l.number(0)))
	default:
		out.value, out.fail = l.inlined("amount", "jq_bounded", l.infix("amount", string(op), x, y)), l.lazy("jq_too_long")
	}
	out.weight = min(out.weight, measuredWeight)
	return out
}

// quotientPlaces is where `/` rounds, as Daml's Decimal does.
const quotientPlaces = 10

func (l *lowerer) infix(name, op string, operands ...*term) *term {
	spec := operatorSpec(name, op, operands)
	spec.Strict = operands
	return l.graph.Term(spec)
}

// contrast makes _order or _match.
func contrast(ordering bool) filterBuiltin {
	return onValues(func(l *lowerer, _ result, args []result) result {
		a, b := args[0], args[1]
		if bothNumeric(a, b) {
			return result{value: l.call("order", "numeric_cmp", l.promote(a).value, l.promote(b).value), form: formInteger, weight: l.scalarWeight()}
		}
		ends := raises
		if !a.isScalar() && !b.isScalar() {
			ends |= l.deferring(tooDeep)
		}
		out := l.outcome(l.call("order", "jq_contrast", l.json(a), l.json(b), l.booleanLiteral(ordering).value), ends, l.scalarWeight())
		out.value, out.form = l.cast(out.value, typeBigint), formInteger
		return out
	})
}

func (l *lowerer) abs(value result) result {
	if value.form == formExact {
		return result{value: l.call("magnitude", "abs", value.value), form: formExact, weight: value.weight}
	}
	return routine{name: "abs", kind: kindNumber}.lower(l, value, nil)
}

func (l *lowerer) negateDecimal(value result) result {
	args := []*term{value.value}
	spec := graph.Spec{Name: "negated", Args: args, Strict: args, Build: func(e []sqlgen.Expr) sqlgen.Expr { return sqlgen.Prefix{Op: "-", Operand: e[0]} }}
	return result{value: l.graph.Term(spec), form: formExact, weight: value.weight}
}

// toPlaces makes round or trunc.
func toPlaces(direction string) filterBuiltin {
	return func(l *lowerer, args []grammar.Node, in result) result {
		if len(args) == 0 {
			return routine{name: direction, defers: extremeNumber, kind: kindNumber}.lower(l, in, nil)
		}
		literal, _ := grammar.Constant(args[0])
		if places, err := strconv.ParseInt(literal.Value, 10, 8); err == nil && literal.Kind == grammar.LiteralInteger && in.form == formExact {
			if direction == "trunc" {
				return result{value: l.call("cut", "trunc", in.value, l.number(int(places))), form: formExact, weight: in.weight}
			}
			rounded := l.call("rounded", "jq_quotient", in.value, l.number(1), l.number(int(places)))
			return result{value: rounded, form: formExact, fail: l.lazy("jq_too_long"), ends: raises, weight: in.weight}
		}
		return l.each(l.lower(args[0], in), func(places result) result {
			return l.outcome(l.call("rounded", "jq_to_places", l.json(in), l.json(places), l.stringLiteral(direction).value), raises, in.weight)
		})
	}
}
