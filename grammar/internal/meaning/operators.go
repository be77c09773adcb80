package meaning

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/cindex-project/cindex/grammar/internal/coerce"
	"github.com/cindex-project/cindex/grammar/internal/condition"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

const (
	convertAdvice  = "Convert the other side with decimal(), or make text of the decimal with `tostring`."
	mixedAdvice    = "Write the default as a number, as in `decimal_or_null(.fee) // 0`."
	version2Advice = "With version = 2 it is exact."
)

// exponent is the one text that may be added to a decimal. That spells another, and cannot be taken for a sum.
var exponent = regexp.MustCompile(`^[eE][-+]?[0-9]+$`)

func (r *reader) binary(n *syntax.Binary, in *Outline) value {
	a := r.read(n.Left, in)
	if n.Op == syntax.OpPipe {
		in = a.Outline
		r.checkParentheses(n, in)
	}
	b := r.read(n.Right, in)
	var out *Outline
	switch n.Op {
	case syntax.OpPipe:
		out = b.Outline
	case syntax.OpComma:
		out = join(a.Outline, b.Outline)
	case syntax.OpAlternative:
		out = join(a.only(^null), b.Outline)
	case syntax.OpAnd, syntax.OpOr:
		out = scalar(boolean)
	case syntax.OpAdd, syntax.OpSubtract, syntax.OpMultiply, syntax.OpDivide, syntax.OpRemainder:
		if suffix, _ := syntax.Constant(n.Right); n.Op == syntax.OpAdd && exponent.MatchString(suffix.Value) {
			a = r.digits(a)
		}
		a, b = r.operands(n, a, b)
		out = calculated(n.Op, a.Outline, b.Outline)
	default:
		return value{r.comparison(n, a, b), scalar(boolean)}
	}
	return value{&syntax.Binary{Op: n.Op, Left: a.node, Right: b.node}, out}
}

// checkParentheses finds `A and .b | test(…)`, in which all that comes before the pipe is the test's input.
func (r *reader) checkParentheses(pipe *syntax.Binary, piped *Outline) {
	_, isCondition := pipe.Left.(*syntax.Binary)
	next, isCall := syntax.Operands(pipe.Right, syntax.OpPipe)[0].(*syntax.Call)
	if r.Role == Where && isCondition && isCall && piped.is(boolean) && !slices.Contains([]string{"not", "select"}, next.Name) {
		r.refuse(pipe, "`"+next.Name+"` is given the condition before `|`, which is only true or false",
			"Put the test in parentheses of its own, as in `… and (.payload.owner | "+next.Name+"(…))`.")
	}
}

// useAsNumber notes that an operation takes a decimal for a number, which version 1 cannot do.
func (r *reader) useAsNumber(at syntax.Node, operation string, does bool) {
	if r.calculates = r.calculates || does; does && r.Version < 2 {
		r.refuse(at, fmt.Sprintf("in version 1 a decimal is a string, so %s would work on its text and not on the amount", operation), version2Advice)
	}
}

// operands checks the two sides of arithmetic or of a comparison, and makes decimals of the numbers that stand beside one.
func (r *reader) operands(n *syntax.Binary, a, b value) (value, value) {
	operation := "`" + string(n.Op) + "`"
	one, other := a, b
	if !one.has(decimal) {
		one, other = b, a
	}
	switch equality := n.Op == syntax.OpEqual || n.Op == syntax.OpNotEqual; {
	case !one.has(decimal):
		if n.Op == syntax.OpSubtract {
			r.useAsNumber(n, operation, r.Version > 1 && (a.holds() || b.holds()))
			return r.alike(n, operation, b, a), r.alike(n, operation, a, b)
		}
	case !other.has(^null) || r.Version < 2 && (equality || n.Op == syntax.OpAdd && other.is(stringy) && !isNumeral(other.node)):
	case r.Version < 2 && !other.has(decimal) && !other.is(plainNumber) && !isNumeral(other.node):
		r.found.Warnings = append(r.found.Warnings, syntax.Problem{
			Pos: n.Pos, Message: "decimal() gives a string, so " + operation + " works on its text and not on the amount", Suggestion: version2Advice,
		})
	default:
		if r.useAsNumber(n, operation, true); r.Version > 1 && one.is(decimal) && other.is(stringy|float) {
			r.refuse(n, operation+" mixes a decimal with "+describe(other.Outline), convertAdvice)
		} else if r.Version > 1 && !equality && (a.isMixed() || b.isMixed()) {
			r.refuse(n, operation+" is given either a decimal or text", mixedAdvice)
		}
		if a.isAmount() || b.isAmount() {
			return r.promoted(a), r.promoted(b)
		}
	}
	return a, b
}

func describe(o *Outline) string {
	if o.has(stringy) {
		return "text"
	}
	return "a float, which is not exact"
}

// calculated is what an operator can give.
func calculated(op syntax.Operator, a, b *Outline) (out *Outline) {
	also := func(holds bool, o *Outline) {
		if holds {
			out = join(out, o)
		}
	}
	either := func(x, y kinds) bool { return a.has(x) && b.has(y) || a.has(y) && b.has(x) }
	also(either(decimal, decimal|integer), scalar(decimal))
	also(either(integer, integer) && op != syntax.OpDivide, scalar(integer))
	also(either(literal|float, plainNumber) || either(integer, integer) && op == syntax.OpDivide, scalar(float))
	switch op {
	case syntax.OpAdd:
		also(a.has(null), b)
		also(b.has(null), a)
		also(either(stringy, stringy), scalar(text))
		also(either(array, array), join(a.only(array), b.only(array)))
		also(either(object, object), merged(a.only(object), b.only(object)))
	case syntax.OpSubtract:
		also(either(array, array), a.only(array))
	case syntax.OpMultiply:
		also(either(stringy, integer), scalar(text|null))
		also(either(object, object), join(a.only(object), b.only(object)))
	case syntax.OpDivide:
		also(either(stringy, stringy), arrayOf(scalar(text)))
	}
	return out
}

// merged is the sum of two objects. A member that cannot be null is certain to be there.
func merged(a, b *Outline) *Outline {
	both := join(a, b)
	if a == nil || b == nil || both.members == nil {
		return both
	}
	members := maps.Clone(both.members)
	for name, member := range b.members {
		if !member.has(null) {
			members[name] = member
		}
	}
	return composite(object, members, both.parts)
}

func (r *reader) comparison(n *syntax.Binary, a, b value) syntax.Node {
	ordering := n.Op != syntax.OpEqual && n.Op != syntax.OpNotEqual
	if r.Version > 1 {
		b = r.fitted(a, b)
		a = r.fitted(b, a)
	}
	a, b = r.operands(n, a, b)
	inside := a.has(container) && b.has(container)
	if inside && (r.Version > 1 && (a.nested || b.nested) || ordering && a.nested && b.nested) {
		r.useAsNumber(n, "`"+string(n.Op)+"`", true)
	}
	if ordering && r.Version > 1 {
		r.checkOrder(n, a.Outline, b.Outline)
		r.checkOrder(n, b.Outline, a.Outline)
	}
	function := "_match"
	if ordering {
		function = "_order"
	}
	mayClash := func(x, y value) bool { return x.has(plainNumber) && y.has(stringy) }
	if r.exact && (a.holds() && b.has(^null) || b.holds() && a.has(^null)) || ordering && (inside || mayClash(a, b) || mayClash(b, a)) {
		return &syntax.Binary{Op: n.Op, Left: call(function, a.node, b.node), Right: number(0)}
	}
	return &syntax.Binary{Op: n.Op, Left: a.node, Right: b.node}
}

// checkOrder looks at the ordering of what is certainly a number with what can be a string.
func (r *reader) checkOrder(n *syntax.Binary, number, other *Outline) {
	switch {
	case number.is(plainNumber) && other.is(stringy):
		r.refuse(n, "`"+string(n.Op)+"` cannot order a string and a number", "Convert the string with decimal() or int().")
	case number.is(plainNumber) && other.has(stringy):
		if r.found.Exact = true; other == data {
			r.found.Warnings = append(r.found.Warnings, syntax.Problem{
				Pos: n.Pos, Message: "Daml's numbers are strings, and `" + string(n.Op) + "` fails on a string and a number", Suggestion: "Convert the value with decimal() or int().",
			})
		}
	case number.is(array) && other.has(array):
		r.found.Exact = r.found.Exact || number.parts.is(plainNumber) && other.parts.has(stringy)
	}
}

// fitted reads the other side of a comparison as its subject is read: a time beside a time, and a
// fixed string beside an integer as a number. So it does beside a decimal, but only in a `where`.
func (r *reader) fitted(subject, other value) value {
	constant, isConstant := syntax.Constant(other.node)
	isConstant = isConstant && !constant.Bound
	_, isTime := coerce.Time(constant.Value)
	_, isLiteral := syntax.Constant(subject.node)
	isWhere := r.Role == Where
	switch {
	case subject.is(instant) && (isTime || !isConstant && other.has(text)):
		r.found.Exact = true
		return r.coerced("time", other, true)
	case isWhere && subject.is(instant) && isConstant && constant.Kind != syntax.Null:
		r.refuse(other.node, "time(…) cannot be compared with this literal", `Compare it with a time, such as "2026-01-01T00:00:00Z".`)
		return value{other.node, subject.Outline}
	case isWhere && subject.is(integer) && other.is(literal):
		r.calculates = true
		return r.promoted(other)
	case isLiteral || !condition.IsFixed(other.node):
	case isWhere && (subject.isAmount() || subject.is(integer)) && other.has(text|boolean), subject.is(integer) && other.has(text) && (!isConstant || isNumeral(other.node)):
		if isConstant && !isNumeral(other.node) {
			r.refuse(other.node, "a number cannot be compared with this literal", `Compare it with a number, such as 100 or "0.5".`)
		}
		return r.coerced("decimal", other, false)
	}
	return other
}

// isNumeral reports whether a node is a literal that decimal would take.
func isNumeral(node syntax.Node) bool {
	constant, _ := syntax.Constant(node)
	_, ok := coerce.Decimal(constant.Value)
	return ok
}

// alike makes decimals of the number literals in one list, if it is to be matched against a list of decimals.
func (r *reader) alike(at syntax.Node, operation string, decimals, other value) value {
	switch elements := other.elements(); {
	case r.Version < 2 || !decimals.is(array) || !decimals.elements().isAmount() || !other.is(array):
	case elements.is(stringy | float):
		r.refuse(at, operation+" mixes a decimal with "+describe(elements), convertAdvice)
	case elements.is(amount) && elements.has(literal):
		each := r.promoted(value{input, elements})
		return value{pipe(other.node, call("map", each.node)), arrayOf(each.Outline)}
	}
	return other
}
