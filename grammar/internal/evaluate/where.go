package evaluate

import (
	"math/big"
	"slices"

	"github.com/cindex-project/cindex/grammar/internal/condition"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
	"github.com/cindex-project/cindex/grammar/internal/value"
)

// Preselects is the first stage of a `where`, as the database runs it.
func Preselects(c condition.Condition, record value.Value) bool {
	switch c.Kind {
	case condition.All:
		return !slices.ContainsFunc(c.Parts, func(part condition.Condition) bool { return !Preselects(part, record) })
	case condition.Any:
		return slices.ContainsFunc(c.Parts, func(part condition.Condition) bool { return Preselects(part, record) })
	}
	return c.Late || passes(c, record)
}

// passes applies a test that has no coercion, by the database's rules.
func passes(test condition.Condition, record value.Value) bool {
	left, right := read(test.Left, record), read(test.Right, record)
	switch test.Kind {
	case condition.Member:
		return lists(left, right) == (test.Op == syntax.OpEqual)
	case condition.Order:
		if value.Type(left) != "number" {
			return satisfies(test.Op, -1)
		}
		return satisfies(test.Op, exactOrder(value.Spelling(left), value.Spelling(right)))
	}
	return identical(left, right) == (test.Op == syntax.OpEqual)
}

// read gives a constant, or what is at a path. A key below anything but an object is null.
func read(operand syntax.Node, at value.Value) value.Value {
	if literal, ok := syntax.Constant(operand); ok {
		return valueOf(literal)
	}
	field, keys, _ := syntax.FieldPath(operand)
	for _, key := range append([]string{field}, keys...) {
		object, ok := at.(*value.Object)
		if !ok {
			return nil
		}
		i := slices.IndexFunc(object.Members, func(member value.Member) bool { return member.Key == key })
		if i < 0 {
			return nil
		}
		at = object.Members[i].Value
	}
	return at
}

// identical is jsonb's equality, which unlike jq's never rounds a number.
func identical(x, y value.Value) bool {
	if value.Type(x) != value.Type(y) {
		return false
	}
	switch x := x.(type) {
	case *value.Array:
		return slices.EqualFunc(x.Items, y.(*value.Array).Items, identical)
	case *value.Object:
		return slices.EqualFunc(x.Members, y.(*value.Object).Members, func(a, b value.Member) bool {
			return a.Key == b.Key && identical(a.Value, b.Value)
		})
	case nil, bool, string:
		return x == y
	}
	return exactOrder(value.Spelling(x), value.Spelling(y)) == 0
}

// exactOrder compares two numbers in plain notation.
func exactOrder(x, y string) int {
	var left, right big.Rat
	left.SetString(x)
	right.SetString(y)
	return left.Cmp(&right)
}

func satisfies(op syntax.Operator, order int) bool {
	switch {
	case order < 0:
		return op == syntax.OpLess || op == syntax.OpLessEqual || op == syntax.OpNotEqual
	case order > 0:
		return op == syntax.OpGreater || op == syntax.OpGreaterEqual || op == syntax.OpNotEqual
	}
	return op == syntax.OpEqual || op == syntax.OpLessEqual || op == syntax.OpGreaterEqual
}
