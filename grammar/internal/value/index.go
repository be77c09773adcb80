package value

import (
	"slices"
	"unicode/utf8"
)

// Index is `v[key]`.
func (b *Budget) Index(v, key Value) (Value, error) {
	found, _, err := b.find(v, key)
	return found, err
}

// Has reports whether `v[key]` finds something.
func (b *Budget) Has(v, key Value) (Value, error) {
	_, ok, err := b.find(v, key)
	return ok, err
}

func (b *Budget) find(v, key Value) (found Value, ok bool, err error) {
	switch v := v.(type) {
	case nil:
		return nil, false, nil
	case *Object:
		found, ok = b.member(v, key)
		return found, ok, nil
	case *Array:
		if at, isInteger := clamped(key); isInteger {
			found, ok = v.at(at)
			return found, ok, nil
		}
		if run, isArray := key.(*Array); isArray {
			return b.positionsOf(v.Items, run.Items), true, nil
		}
	}
	if bounds, isObject := key.(*Object); isObject && (Type(v) == "array" || Type(v) == "string") {
		start, _ := b.member(bounds, "start")
		end, _ := b.member(bounds, "end")
		found, err = b.Slice(v, start, end)
		return found, true, err
	}
	return nil, false, b.raise("cannot index %s with %s", v, key)
}

func (a *Array) at(position int) (Value, bool) {
	if position < 0 {
		position += len(a.Items)
	}
	if position < 0 || position >= len(a.Items) {
		return nil, false
	}
	return a.Items[position], true
}

func (b *Budget) positionsOf(items, run []Value) Value {
	var positions []Value
	for at := 0; len(run) > 0 && at+len(run) <= len(items); at++ {
		if slices.CompareFunc(items[at:at+len(run)], run, b.Compare) == 0 {
			positions = append(positions, int64(at))
		}
	}
	return b.Array(positions)
}

// Slice is `v[from:to]`, where null is an open bound.
func (b *Budget) Slice(v, from, to Value) (Value, error) {
	switch v := v.(type) {
	case *Array:
		start, end, err := b.span(from, to, len(v.Items))
		return b.Array(v.Items[start:end]), err
	case string:
		b.Spend(len(v) / 4)
		start, end, err := b.span(from, to, utf8.RuneCountInString(v))
		return v[byteOffset(v, start):byteOffset(v, end)], err
	}
	return nil, b.CannotUse(v, rangeable)
}

func (b *Budget) span(from, to Value, length int) (start, end int, err error) {
	ends := [2]int{0, length}
	for i, bound := range [2]Value{from, to} {
		if bound == nil {
			continue
		}
		at, ok := clamped(bound)
		if !ok {
			return 0, 0, b.CannotUse(bound, "integer")
		}
		if at < 0 {
			at += length
		}
		ends[i] = min(max(at, 0), length)
	}
	return ends[0], max(ends[0], ends[1]), nil
}

func byteOffset(text string, characters int) int {
	for offset := range text {
		if characters == 0 {
			return offset
		}
		characters--
	}
	return len(text)
}

// GetPath indexes v by each element of path in turn.
func (b *Budget) GetPath(v, path Value) (Value, error) {
	keys, err := b.Elements(path)
	for i := 0; err == nil && i < len(keys); i++ {
		b.Spend(1)
		v, err = b.Index(v, keys[i])
	}
	return v, err
}
