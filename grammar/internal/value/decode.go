package value

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cindex-project/cindex/grammar/internal/numeral"
)

// Decode reads one value of strict JSON, of any size.
func Decode(data []byte) (decoded Value, err error) {
	// Valid also bounds the nesting, and with it the recursion below.
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, new(json.RawMessage))
	}
	if !utf8.Valid(data) {
		return nil, errors.New("the text is not UTF-8")
	}
	d := decoder{budget: storedBudget(), text: string(data)}
	err = guard(func() (err error) {
		decoded, err = d.value()
		return err
	})
	return decoded, err
}

// decoder reads jaq's superset of JSON, which adds comments, keys of any type,
// NaN, Infinity, and numbers with a plus sign or leading zeros.
type decoder struct {
	budget *Budget
	text   string
	offset int
	depth  int
}

func (d *decoder) fail(problem string) error {
	return fmt.Errorf("byte offset %d: %s", d.offset, problem)
}

// peek returns the next byte, or 0 at the end.
func (d *decoder) peek() byte {
	if d.offset == len(d.text) {
		return 0
	}
	return d.text[d.offset]
}

func (d *decoder) skipBlank() {
	for {
		switch d.peek() {
		case ' ', '\t', '\r', '\n':
			d.offset++
		case '#':
			comment, _, _ := strings.Cut(d.text[d.offset:], "\n")
			d.offset += len(comment)
		default:
			return
		}
	}
}

// take consumes word if it comes next.
func (d *decoder) take(word string) bool {
	found := strings.HasPrefix(d.text[d.offset:], word)
	if found {
		d.offset += len(word)
	}
	return found
}

func (d *decoder) takeMark(mark string) bool {
	d.skipBlank()
	return d.take(mark)
}

func (d *decoder) value() (Value, error) {
	d.budget.Spend(4)
	switch {
	case d.takeMark(`"`):
		return d.string()
	case d.take("{"):
		return d.object()
	case d.take("["):
		return d.array()
	case d.take("null"):
		return nil, nil
	case d.take("true"):
		return true, nil
	case d.take("false"):
		return false, nil
	case d.take("NaN"):
		return Float{double: math.NaN()}, nil
	case d.take("Infinity"), d.take("+Infinity"):
		return Float{double: math.Inf(1)}, nil
	case d.take("-Infinity"):
		return Float{double: math.Inf(-1)}, nil
	case strings.IndexByte("+-0123456789", d.peek()) >= 0:
		return d.number()
	}
	return nil, d.fail("value expected")
}

// sequence calls item for each item up to the closing mark.
func (d *decoder) sequence(closing string, item func() error) error {
	d.depth++
	defer func() { d.depth-- }()
	d.budget.admit(measure{depth: d.depth}, 0)
	if d.skipBlank(); d.offset == len(d.text) {
		return d.fail("value or end of sequence expected")
	}
	if d.take(closing) {
		return nil
	}
	for {
		if err := item(); err != nil || d.takeMark(closing) {
			return err
		}
		if !d.take(",") {
			return d.fail("comma or end of sequence expected")
		}
	}
}

func (d *decoder) array() (Value, error) {
	var items []Value
	err := d.sequence("]", func() error {
		item, err := d.value()
		items = append(items, item)
		return err
	})
	return d.budget.Array(items), err
}

func (d *decoder) object() (Value, error) {
	var members []Member
	err := d.sequence("}", func() error {
		key, err := d.value()
		if err != nil {
			return err
		}
		if !d.takeMark(":") {
			return d.fail("colon expected")
		}
		item, err := d.value()
		members = append(members, Member{key, item})
		return err
	})
	return d.budget.Object(members), err
}

func (d *decoder) number() (Value, error) {
	start := d.offset
	ok := d.signedDigits()
	if ok && d.take(".") {
		ok = d.digits()
	}
	if ok && (d.take("e") || d.take("E")) {
		ok = d.signedDigits()
	}
	if !ok {
		return nil, d.fail("expected digit")
	}
	plain, ok := numeral.JSON(d.text[start:d.offset], d.budget.digits)
	if !ok {
		d.budget.exceedDigits()
	}
	d.budget.Spend(len(plain))
	return Number(plain), nil
}

func (d *decoder) signedDigits() bool {
	if sign := d.peek(); sign == '+' || sign == '-' {
		d.offset++
	}
	return d.digits()
}

func (d *decoder) digits() bool {
	start := d.offset
	for '0' <= d.peek() && d.peek() <= '9' {
		d.offset++
	}
	return d.offset > start
}

// With returns a record with one member added or replaced. Anything but an object stays as it is.
func With(record Value, key string, member Value) Value {
	object, ok := record.(*Object)
	if !ok {
		return record
	}
	return storedBudget().Object(append(slices.Clone(object.Members), Member{key, member}))
}
