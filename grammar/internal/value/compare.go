package value

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
)

func rank(v Value) int {
	switch v := v.(type) {
	case nil:
		return 0
	case bool:
		if v {
			return 2
		}
		return 1
	case string:
		return 4
	case *Array:
		return 5
	case *Object:
		return 6
	}
	return 3
}

// Compare orders any two values. NaN is below every number, itself included.
func (b *Budget) Compare(x, y Value) int {
	b.Spend(1)
	if order := cmp.Compare(rank(x), rank(y)); order != 0 {
		return order
	}
	switch x := x.(type) {
	case nil, bool:
		return 0
	case string:
		b.read(min(len(x), len(y.(string))))
		return strings.Compare(x, y.(string))
	case *Array:
		return slices.CompareFunc(x.Items, y.(*Array).Items, b.Compare)
	case *Object:
		return b.compareObjects(x, y.(*Object))
	}
	return b.compareNumbers(x, y)
}

func (b *Budget) compareNumbers(x, y Value) int {
	if left, right, ok := both[int64](x, y); ok {
		return cmp.Compare(left, right)
	}
	if left, ok := toInteger(x); ok {
		if right, ok := toInteger(y); ok {
			b.read(digitsOf(left))
			return left.Cmp(right)
		}
	}
	if left, ok := toDecimal(x); ok {
		if right, ok := toDecimal(y); ok {
			b.read(left.digits())
			return left.exact.Cmp(right.exact)
		}
	}
	left, _ := b.toDouble(x)
	right, _ := b.toDouble(y)
	if math.IsNaN(left) {
		return -1
	}
	return cmp.Compare(left, right)
}

func (b *Budget) compareObjects(x, y *Object) int {
	byKey := func(x, y Member) int { return b.Compare(x.Key, y.Key) }
	left := slices.SortedFunc(slices.Values(x.Members), byKey)
	right := slices.SortedFunc(slices.Values(y.Members), byKey)
	if order := slices.CompareFunc(left, right, byKey); order != 0 {
		return order
	}
	return slices.CompareFunc(left, right, func(x, y Member) int { return b.Compare(x.Value, y.Value) })
}

// Contains is `contains`.
func (b *Budget) Contains(whole, part Value) bool {
	b.Spend(1)
	if text, sought, ok := both[string](whole, part); ok {
		b.read(len(text))
		return strings.Contains(text, sought)
	}
	if array, sought, ok := both[*Array](whole, part); ok {
		return !slices.ContainsFunc(sought.Items, func(wanted Value) bool {
			return !slices.ContainsFunc(array.Items, func(item Value) bool { return b.Contains(item, wanted) })
		})
	}
	if object, sought, ok := both[*Object](whole, part); ok {
		return !slices.ContainsFunc(sought.Members, func(wanted Member) bool {
			found, ok := b.member(object, wanted.Key)
			return !ok || !b.Contains(found, wanted.Value)
		})
	}
	return b.Compare(whole, part) == 0
}

// Ordering picks or arranges the items of an array by their keys.
type Ordering func(b *Budget, items, keys []Value) Value

// Order applies an ordering to an array. keys has a key for each of its items.
func (b *Budget) Order(ordering Ordering, v, keys Value) (Value, error) {
	array, err := as[*Array](b, v, "array")
	if err != nil {
		return nil, err
	}
	return ordering(b, array.Items, keys.(*Array).Items), nil
}

func (b *Budget) sortedPositions(keys []Value) []int {
	positions := make([]int, len(keys))
	for i := range positions {
		positions[i] = i
	}
	slices.SortFunc(positions, func(i, j int) int { return cmp.Or(b.Compare(keys[i], keys[j]), i-j) })
	return positions
}

func (b *Budget) pick(items []Value, positions []int) Value {
	picked := make([]Value, len(positions))
	for i, at := range positions {
		picked[i] = items[at]
	}
	return b.Array(picked)
}

// Sorted is a stable sort.
func Sorted(b *Budget, items, keys []Value) Value { return b.pick(items, b.sortedPositions(keys)) }

// Unique sorts, and keeps the first of equals.
func Unique(b *Budget, items, keys []Value) Value {
	equal := func(i, j int) bool { return b.Compare(keys[i], keys[j]) == 0 }
	return b.pick(items, slices.CompactFunc(b.sortedPositions(keys), equal))
}

// Least picks the first of the least, or null.
func Least(b *Budget, items, keys []Value) Value {
	return best(items, func(next, held int) bool { return b.Compare(keys[next], keys[held]) < 0 })
}

// Greatest picks the last of the greatest, or null.
func Greatest(b *Budget, items, keys []Value) Value {
	return best(items, func(next, held int) bool { return b.Compare(keys[next], keys[held]) >= 0 })
}

func best(items []Value, beats func(next, held int) bool) Value {
	if len(items) == 0 {
		return nil
	}
	held := 0
	for next := 1; next < len(items); next++ {
		if beats(next, held) {
			held = next
		}
	}
	return items[held]
}

// clamped returns an integer of any size, cut to a range wider than any length.
func clamped(v Value) (int, bool) {
	switch n := v.(type) {
	case int64:
		return int(min(max(n, -math.MaxInt32), math.MaxInt32)), true
	case *big.Int:
		return n.Sign() * math.MaxInt32, true
	}
	return 0, false
}
