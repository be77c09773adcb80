package value

import (
	"math"
	"math/big"
	"slices"
	"strings"
)

// operator is one arithmetic operator at each width.
type operator struct {
	symbol string
	// small is exact on operands within 32 bits. It and large are nil when the
	// result is always a float.
	small  func(x, y int64) int64
	large  func(result, x, y *big.Int) *big.Int
	double func(x, y float64) float64
}

var (
	plus   = operator{"+", func(x, y int64) int64 { return x + y }, (*big.Int).Add, func(x, y float64) float64 { return x + y }}
	minus  = operator{"-", func(x, y int64) int64 { return x - y }, (*big.Int).Sub, func(x, y float64) float64 { return x - y }}
	times  = operator{"*", func(x, y int64) int64 { return x * y }, (*big.Int).Mul, func(x, y float64) float64 { return x * y }}
	over   = operator{"/", nil, nil, func(x, y float64) float64 { return x / y }}
	modulo = operator{"%", func(x, y int64) int64 { return x % y }, (*big.Int).Rem, math.Mod}
)

func (b *Budget) calculate(x Value, op operator, y Value) (Value, error) {
	if isDecimal(x) || isDecimal(y) {
		return b.calculateDecimals(x, op.symbol, y)
	}
	if op.small != nil {
		if result, ok := b.calculateExactly(x, op, y); ok {
			return result, nil
		}
	}
	left, leftOK := b.toDouble(x)
	right, rightOK := b.toDouble(y)
	if !leftOK || !rightOK {
		return nil, b.cannotCalculate(x, op.symbol, y)
	}
	return Float{double: op.double(left, right)}, nil
}

func (b *Budget) calculateExactly(x Value, op operator, y Value) (Value, bool) {
	if left, right, ok := both[int64](x, y); ok && int64(int32(left)) == left && int64(int32(right)) == right {
		return op.small(left, right), true
	}
	left, leftOK := toInteger(x)
	right, rightOK := toInteger(y)
	if !leftOK || !rightOK {
		return nil, false
	}
	b.Spend(digitsOf(left))
	return b.integer(op.large(new(big.Int), left, right)), true
}

// Add is `+`.
func (b *Budget) Add(x, y Value) (Value, error) {
	switch {
	case x == nil:
		return y, nil
	case y == nil:
		return x, nil
	}
	if joined, ok := b.concatenate([]Value{x, y}); ok {
		return joined, nil
	}
	return b.calculate(x, plus, y)
}

// Sum adds parts from left to right, starting at null, in linear time.
func (b *Budget) Sum(parts []Value) (sum Value, err error) {
	b.Spend(4 * len(parts))
	parts = slices.DeleteFunc(slices.Clone(parts), func(part Value) bool { return part == nil })
	alike := 0
	for alike < len(parts) && Type(parts[alike]) == Type(parts[0]) {
		alike++
	}
	if joined, ok := b.concatenate(parts[:alike]); ok {
		sum, parts = joined, parts[alike:]
	}
	for _, part := range parts {
		if sum, err = b.Add(sum, part); err != nil {
			return nil, err
		}
	}
	return sum, nil
}

// concatenate joins parts if they are all strings, all arrays or all objects.
func (b *Budget) concatenate(parts []Value) (Value, bool) {
	if texts, ok := all[string](parts); ok {
		return b.joinStrings(texts), true
	}
	if arrays, ok := all[*Array](parts); ok {
		var items []Value
		for _, array := range arrays {
			b.admit(measure{}, len(items)+len(array.Items))
			items = append(items, array.Items...)
		}
		return b.Array(items), true
	}
	if objects, ok := all[*Object](parts); ok {
		var members []Member
		for _, object := range objects {
			b.Spend(valueSteps * len(object.Members))
			members = append(members, object.Members...)
		}
		return b.Object(members), true
	}
	return nil, false
}

// all returns values as Ts if there are some and each is one.
func all[T any](values []Value) (converted []T, ok bool) {
	for _, v := range values {
		item, ok := v.(T)
		if !ok {
			return nil, false
		}
		converted = append(converted, item)
	}
	return converted, len(values) > 0
}

// Subtract is `-`.
func (b *Budget) Subtract(x, y Value) (Value, error) {
	left, right, ok := both[*Array](x, y)
	if !ok {
		return b.calculate(x, minus, y)
	}
	removed := slices.SortedFunc(slices.Values(right.Items), b.Compare)
	b.Spend(len(left.Items))
	var kept []Value
	for _, item := range left.Items {
		if _, found := slices.BinarySearchFunc(removed, item, b.Compare); !found {
			kept = append(kept, item)
		}
	}
	return b.Array(kept), nil
}

// Multiply is `*`.
func (b *Budget) Multiply(x, y Value) (Value, error) {
	if left, right, ok := both[*Object](x, y); ok {
		return b.merge(left, right), nil
	}
	for _, operands := range [][2]Value{{x, y}, {y, x}} {
		if text, ok := operands[0].(string); ok {
			if count, ok := clamped(operands[1]); ok {
				return b.repeat(text, count), nil
			}
		}
	}
	return b.calculate(x, times, y)
}

func (b *Budget) repeat(text string, count int) Value {
	if count <= 0 {
		return nil
	}
	b.write(len(text) * count)
	return strings.Repeat(text, count)
}

func (b *Budget) merge(left, right *Object) *Object {
	members := slices.Clone(left.Members)
	for _, member := range right.Members {
		existing, _ := b.member(left, member.Key)
		if inner, outer, ok := both[*Object](existing, member.Value); ok {
			member.Value = b.merge(inner, outer)
		}
		members = append(members, member)
	}
	return b.Object(members)
}

// Divide is `/`.
func (b *Budget) Divide(x, y Value) (Value, error) {
	if _, _, ok := both[string](x, y); ok {
		return b.Split(x, y)
	}
	return b.calculate(x, over, y)
}

// Remainder is `%`.
func (b *Budget) Remainder(x, y Value) (Value, error) {
	if _, isInteger := clamped(x); isInteger && y == int64(0) {
		return nil, b.cannotCalculate(x, modulo.symbol, y)
	}
	return b.calculate(x, modulo, y)
}
