package lower

import (
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

var comparisons = map[grammar.Operator]string{
	grammar.OpEqual: "=", grammar.OpNotEqual: "<>",
	grammar.OpLess: "<", grammar.OpLessEqual: "<=", grammar.OpGreater: ">", grammar.OpGreaterEqual: ">=",
}

func (r result) isNumber() bool {
	return r.form == formInteger || r.form == formExact || r.kind == kindNumber
}

func (r result) isScalar() bool { return r.isExact() || r.isNumber() }

// isExact reports whether jsonb's equality is jq's for this value, as it is where no number is involved.
func (r result) isExact() bool {
	return r.form.isString() || r.form == formBoolean || r.kind == kindNull || r.kind == kindString
}

// compare applies a comparison, spelt as in SQL.
func (l *lowerer) compare(op string, a, b result) result {
	equality := op == "=" || op == "<>"
	switch {
	case a.form == b.form && (a.form == formInteger || a.form == formBoolean || a.form == formTime):
		return l.boolean(l.scalar("test", op, a.value, l.bare(b.value)))
	case a.form.isString() && b.form.isString() && equality:
		return l.boolean(l.scalar("test", op, l.text(a), l.bare(l.text(b))))
	case a.form.isString() && b.form.isString():
		return l.boolean(l.scalar("test", op, l.bytewise(l.text(a)), l.bare(l.text(b))))
	case equality && (a.isExact() || b.isExact()):
		return l.boolean(l.scalar("test", op, l.json(a), l.json(b)))
	case op == "=":
		return l.boolean(l.call("test", "jq_equal", l.json(a), l.json(b)))
	case op == "<>":
		return l.not(l.compare("=", a, b))
	}
	out := l.boolean(l.scalar("test", op, l.call("order", "jq_compare", l.json(a), l.json(b)), l.number(0)))
	if !a.isScalar() && !b.isScalar() {
		out.fail, out.ends = l.deferral(), l.deferring(tooDeep)
	}
	return out
}

// bytewise makes text compare and change case as in jq, whatever the database's collation.
func (l *lowerer) bytewise(text *term) *term {
	return l.light(text, func(e sqlgen.Expr) sqlgen.Expr { return sqlgen.Postfix{Operand: e, Op: `COLLATE "C"`} })
}

const extremeNumber = "arithmetic near the limits of a number"

func (l *lowerer) arithmetic(op grammar.Operator, a, b result) result {
	if op == grammar.OpAdd && a.form.isString() && b.form.isString() {
		return l.concatenateStrings([]result{a, b})
	}
	if bothNumeric(a, b) {
		return l.calculate(op, a, b)
	}
	apply := func(name string, operands []result, extra ...*term) result {
		args := append([]*term{l.json(operands[0]), l.json(operands[1])}, extra...)
		ends := raises
		if op != grammar.OpAdd || (!a.form.isString() && !b.form.isString()) {
			ends |= l.deferring(extremeNumber)
		}
		return l.outcome(l.call(name, "jq_"+name, args...), ends, max(a.weight, b.weight))
	}
	operands := []result{a, b}
	var out result
	switch {
	case op == grammar.OpSubtract:
		l.deferring(tooLarge)
		out = apply("subtract", operands)
	case op == grammar.OpRemainder:
		l.deferring("`%` on a float")
		out = apply("remainder", operands)
	case op == grammar.OpMultiply:
		l.deferring(tooLarge)
		out = apply("multiply", operands, l.repeats())
		out.weight = max(out.weight, measuredWeight)
	case op == grammar.OpDivide && b.isNumber():
		l.deferring("a division by zero")
		out = apply("divide", operands)
	case op == grammar.OpDivide:
		l.deferring("a division by zero")
		out = l.growing(operands, splitGrowth, func(operands []result) result { return apply("divide", operands) })
	case a.isNumber() || b.isNumber():
		out = apply("add", operands)
	default:
		out = l.growing(operands, 1, func(operands []result) result { return apply("add", operands) })
	}
	// Only `*` can make anything but a number from one.
	if (a.isNumber() && b.isNumber()) || ((a.isNumber() || b.isNumber()) && op != grammar.OpMultiply) {
		out.kind = kindNumber
	}
	return out
}

func (l *lowerer) negate(value result) result {
	if value.form == formExact {
		return l.negateDecimal(value)
	}
	out := l.outcome(l.call("negated", "jq_negate", l.json(value)), raises, value.weight)
	out.kind = kindNumber
	return out
}
