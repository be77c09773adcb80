package value

import "strings"

func (b *Budget) joinStrings(texts []string) string {
	total := 0
	for _, text := range texts {
		total += len(text)
	}
	b.write(total)
	return strings.Join(texts, "")
}

// ToString is `tostring`.
func (b *Budget) ToString(v Value) string {
	if text, ok := v.(string); ok {
		return text
	}
	return b.JSON(v)
}

// Interpolate puts each value, as a string, between two of texts.
func (b *Budget) Interpolate(texts []string, values []Value) string {
	parts := []string{texts[0]}
	for i, v := range values {
		parts = append(parts, b.ToString(v), texts[i+1])
	}
	return b.joinStrings(parts)
}

// Split is `split`.
func (b *Budget) Split(v, by Value) (Value, error) {
	text, separator, ok := both[string](v, by)
	if !ok {
		return nil, &Raised{"split input and separator must be strings"}
	}
	b.read(len(text))
	var parts []Value
	for part := range strings.SplitSeq(text, separator) {
		if text != "" {
			parts = append(parts, part)
			b.admit(measure{}, len(parts))
		}
	}
	return b.Array(parts), nil
}

// Join is `join`. jaq makes strings of the elements and then slices them, which
// is why an object fails as it does.
func (b *Budget) Join(v, separator Value) (Value, error) {
	elements, err := b.Elements(v)
	if err != nil {
		return nil, err
	}
	if object, ok := v.(*Object); ok {
		return nil, b.CannotUse(b.withStringValues(object), rangeable)
	}
	b.Spend(4 * len(elements))
	texts := make([]string, len(elements))
	for i, element := range elements {
		var part Value = b.ToString(element)
		if i < len(elements)-1 {
			if part, err = b.Add(part, separator); err != nil {
				return nil, err
			}
		}
		texts[i] = part.(string)
	}
	return b.joinStrings(texts), nil
}

func (b *Budget) withStringValues(object *Object) *Object {
	members := make([]Member, len(object.Members))
	for i, member := range object.Members {
		members[i] = Member{member.Key, b.ToString(member.Value)}
	}
	return b.Object(members)
}

// OnStrings makes an operation of a function that reads no more of its first
// string than the length of its second.
func OnStrings[T any](operation func(text, affix string) T) func(*Budget, Value, Value) (Value, error) {
	return func(b *Budget, x, y Value) (Value, error) {
		text, err := as[string](b, x, "string")
		if err != nil {
			return nil, err
		}
		affix, err := as[string](b, y, "string")
		b.read(len(affix))
		return operation(text, affix), err
	}
}

// ShiftCase moves the 26 ASCII letters that start at from to those that start at to.
func (b *Budget) ShiftCase(v Value, from, to byte) (Value, error) {
	text, err := as[string](b, v, "string")
	b.write(len(text))
	shifted := []byte(text)
	for i, c := range shifted {
		if c-from < 26 {
			shifted[i] = c - from + to
		}
	}
	return string(shifted), err
}
