package value

import (
	"math"
	"math/big"
	"slices"
	"unicode/utf8"
)

// Elements returns what `v[]` gives. The caller must not change it.
func (b *Budget) Elements(v Value) ([]Value, error) {
	if array, ok := v.(*Array); ok {
		return array.Items, nil
	}
	return b.eachMember(v, func(m Member) Value { return m.Value })
}

// child returns member i of a container, whose key in an array is i.
func child(v Value, i int) (Member, bool) {
	if array, ok := v.(*Array); ok && i < len(array.Items) {
		return Member{int64(i), array.Items[i]}, true
	}
	if object, ok := v.(*Object); ok && i < len(object.Members) {
		return object.Members[i], true
	}
	return Member{}, false
}

func isContainer(v Value) bool { return measureOf(v).depth > 0 }

func (b *Budget) eachMember(v Value, convert func(Member) Value) ([]Value, error) {
	if !isContainer(v) {
		return nil, b.CannotUse(v, iterable)
	}
	var results []Value
	for member, ok := child(v, 0); ok; member, ok = child(v, len(results)) {
		b.Spend(4)
		results = append(results, convert(member))
	}
	return results, nil
}

// Keys is `keys_unsorted`.
func (b *Budget) Keys(v Value) (Value, error) {
	keys, err := b.eachMember(v, func(m Member) Value { return m.Key })
	return b.Array(keys), err
}

// ToEntries is `to_entries`.
func (b *Budget) ToEntries(v Value) (Value, error) {
	entries, err := b.eachMember(v, func(m Member) Value { return b.Object([]Member{{"key", m.Key}, {"value", m.Value}}) })
	return b.Array(entries), err
}

// FromEntries is `from_entries`.
func (b *Budget) FromEntries(v Value) (Value, error) {
	entries, err := b.Elements(v)
	if err != nil {
		return nil, err
	}
	var members []Member
	for _, entry := range entries {
		var member Member
		if member.Key, err = b.Index(entry, "key"); err != nil {
			return nil, err
		}
		if member.Value, err = b.Index(entry, "value"); err != nil {
			return nil, err
		}
		members = append(members, member)
	}
	return b.Object(members), nil
}

// AddElements is `add`.
func (b *Budget) AddElements(v Value) (Value, error) {
	parts, err := b.Elements(v)
	if err != nil {
		return nil, err
	}
	return b.Sum(parts)
}

// Reverse is `reverse`.
func (b *Budget) Reverse(v Value) (Value, error) {
	array, err := as[*Array](b, v, "array")
	if err != nil {
		return nil, err
	}
	items := slices.Clone(array.Items)
	slices.Reverse(items)
	return b.Array(items), nil
}

// Flatten is `flatten` with no depth.
func (b *Budget) Flatten(v Value) (Value, error) { return b.Array(b.appendLeaves(nil, v)), nil }

func (b *Budget) appendLeaves(leaves []Value, v Value) []Value {
	b.Spend(4)
	array, ok := v.(*Array)
	if !ok {
		return append(leaves, v)
	}
	for _, item := range array.Items {
		leaves = b.appendLeaves(leaves, item)
	}
	return leaves
}

// Length is `length`.
func (b *Budget) Length(v Value) (Value, error) {
	switch v := v.(type) {
	case nil:
		return int64(0), nil
	case string:
		b.read(len(v))
		return int64(utf8.RuneCountInString(v)), nil
	case *Array:
		return int64(len(v.Items)), nil
	case *Object:
		return int64(len(v.Members)), nil
	case Float:
		return Float{double: math.Abs(v.double)}, nil
	case int64:
		// The least Int64 wraps round to itself, as it does in jaq.
		return max(v, -v), nil
	case *big.Int:
		return b.integer(new(big.Int).Abs(v)), nil
	}
	return nil, b.raise("%s has no length", v)
}
