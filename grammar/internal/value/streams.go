package value

// Stream yields values lazily. An item that is an error ends it.
type Stream func() (item Value, ok bool)

// Next returns the next value or error.
func (s Stream) Next() (Value, bool) { return s() }

// stream charges for each value of next, and stops after an error.
func (b *Budget) stream(next func() (Value, bool, error)) Stream {
	failed := false
	return func() (Value, bool) {
		if failed {
			return nil, false
		}
		b.Spend(valueSteps)
		item, ok, err := next()
		if err != nil {
			failed = true
			return err, true
		}
		return item, ok
	}
}

// Iterate is `v[]`.
func (b *Budget) Iterate(v Value) Stream {
	position := -1
	return b.stream(func() (Value, bool, error) {
		if !isContainer(v) {
			return nil, false, b.CannotUse(v, iterable)
		}
		position++
		member, ok := child(v, position)
		return member.Value, ok, nil
	})
}

// Range is `range`. As in jaq it takes any values, and advances with `+` before
// it yields, though a failure to advance shows only afterwards.
func (b *Budget) Range(from, to, by Value) Stream {
	direction := b.Compare(by, int64(0))
	var failure error
	return b.stream(func() (Value, bool, error) {
		if failure != nil {
			return nil, false, failure
		}
		if order := b.Compare(from, to); order == 0 || order*direction > 0 {
			return nil, false, nil
		}
		current := from
		from, failure = b.Add(from, by)
		return current, true, nil
	})
}

// FromJSON is `fromjson`: each value in a text.
func (b *Budget) FromJSON(v Value) Stream {
	text, failure := as[string](b, v, "string")
	b.write(len(text))
	d := decoder{budget: b, text: text}
	return b.stream(func() (Value, bool, error) {
		if d.skipBlank(); d.offset == len(text) {
			return nil, false, failure
		}
		decoded, err := d.value()
		if err != nil {
			return nil, false, &Raised{"cannot parse " + b.JSON(text) + " as JSON: " + err.Error()}
		}
		return decoded, true, nil
	})
}
