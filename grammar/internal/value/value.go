// Package value holds JSON values as jaq sees them, and jaq's operations on
// them. Values are immutable, objects keep jsonb's key order, and every
// operation that takes more than constant time is charged to a Budget.
package value

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
)

// Value is nil, a bool, a string, an int64, a *big.Int outside the range of
// int64, a Float, a Decimal, an *Array or an *Object.
type Value = any

// measure is kept with each container, so that limits cost constant time to
// check even when a value shares its parts.
type measure struct{ bytes, depth int }

func (m *measure) include(v Value) {
	part := measureOf(v)
	m.bytes += part.bytes + 1
	m.depth = max(m.depth, part.depth+1)
}

// measureOf estimates the length of v as JSON, and gives its nesting.
func measureOf(v Value) measure {
	switch v := v.(type) {
	case string:
		return measure{bytes: len(v) + 2}
	case *big.Int:
		return measure{bytes: digitsOf(v)}
	case Float:
		return measure{bytes: max(len(v.text), 8)}
	case Decimal:
		return measure{bytes: v.digits() + 2}
	case *Array:
		return v.measure
	case *Object:
		return v.measure
	}
	return measure{bytes: 4}
}

// Array is a JSON array.
type Array struct {
	Items []Value
	measure
}

// Member is a key and its value. jaq lets any value be a key.
type Member struct{ Key, Value Value }

// Object is a JSON object, with its members in jsonb order.
type Object struct {
	Members []Member
	measure
}

// Array returns the array of items, which it keeps.
func (b *Budget) Array(items []Value) *Array {
	array := &Array{Items: items, measure: measure{bytes: 2, depth: 1}}
	b.Spend(valueSteps + 4*len(items))
	for _, item := range items {
		array.include(item)
	}
	b.admit(array.measure, len(items))
	return array
}

// Object returns the object of members, which it keeps. Of equal keys, the last wins.
func (b *Budget) Object(members []Member) *Object {
	b.Spend(valueSteps + valueSteps*len(members))
	slices.SortStableFunc(members, func(x, y Member) int { return b.keyOrder(x.Key, y.Key) })
	object := &Object{Members: members[:0], measure: measure{bytes: 2, depth: 1}}
	for i, member := range members {
		if i+1 == len(members) || b.keyOrder(member.Key, members[i+1].Key) != 0 {
			object.Members = append(object.Members, member)
			object.include(member.Key)
			object.include(member.Value)
		}
	}
	b.admit(object.measure, len(object.Members))
	return object
}

// keyOrder is jsonb's: shorter keys first, then by bytes.
func (b *Budget) keyOrder(x, y Value) int {
	left, leftIsString := x.(string)
	right, rightIsString := y.(string)
	if !leftIsString || !rightIsString {
		return b.Compare(x, y)
	}
	b.read(min(len(left), len(right)))
	if len(left) != len(right) {
		return cmp.Compare(len(left), len(right))
	}
	return strings.Compare(left, right)
}

func (b *Budget) member(object *Object, key Value) (Value, bool) {
	at, found := slices.BinarySearchFunc(object.Members, key, func(m Member, key Value) int { return b.keyOrder(m.Key, key) })
	if !found {
		return nil, false
	}
	return object.Members[at].Value, true
}

// Type is the name that jq's `type` gives v.
func Type(v Value) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case *Array:
		return "array"
	case *Object:
		return "object"
	}
	return "number"
}

// both returns x and y as T if they both are one.
func both[T any](x, y Value) (left, right T, ok bool) {
	left, leftOK := x.(T)
	right, rightOK := y.(T)
	return left, right, leftOK && rightOK
}
