package value

import (
	"cmp"
	"slices"
)

// mismatched reports whether comparing two values comes down to a decimal and a
// string or a float. If they are to be ordered, any number and a string are such a pair.
func (b *Budget) mismatched(x, y Value, ordering bool) bool {
	if left, right, ok := both[*Object](x, y); ok {
		x, y = b.keysAndValues(left), b.keysAndValues(right)
	}
	left, right, ok := both[*Array](x, y)
	if !ok {
		return clashes(x, y, ordering) || clashes(y, x, ordering)
	}
	for i := range min(len(left.Items), len(right.Items)) {
		if b.mismatched(left.Items[i], right.Items[i], ordering) {
			return true
		} else if b.Compare(left.Items[i], right.Items[i]) != 0 {
			break
		}
	}
	return false
}

func clashes(number, other Value, ordering bool) bool {
	_, isText := other.(string)
	_, isFloat := other.(Float)
	return isDecimal(number) && (isText || isFloat) || ordering && isText && Type(number) == "number"
}

// keysAndValues is an array that orders as the object does.
func (b *Budget) keysAndValues(object *Object) *Array {
	var keys, values []Value
	for _, member := range slices.SortedFunc(slices.Values(object.Members), func(x, y Member) int { return b.Compare(x.Key, y.Key) }) {
		keys, values = append(keys, member.Key), append(values, member.Value)
	}
	return b.Array(append([]Value{b.Array(keys)}, values...))
}

// Contrast is Compare as version 2 has it: -1, 0 or 1, or an error for values that are mismatched.
func (b *Budget) Contrast(x, y Value, ordering bool) (Value, error) {
	if b.mismatched(x, y, ordering) {
		return nil, b.raise("cannot compare %s with %s: convert both with decimal() or int()", x, y)
	}
	return int64(cmp.Compare(b.Compare(x, y), 0)), nil
}

// Comparable returns the keys of a sort, unless two that would be neighbours are mismatched.
func (b *Budget) Comparable(keys Value) (Value, error) {
	if array, ok := keys.(*Array); ok {
		order := b.sortedPositions(array.Items)
		for i := 1; i < len(order); i++ {
			if b.mismatched(array.Items[order[i-1]], array.Items[order[i]], true) {
				return nil, &Raised{"cannot order decimals together with text or floats"}
			}
		}
	}
	return keys, nil
}
