package value

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
)

// Reasons that a value cannot be stored.
var (
	errNotFinite = errors.New("the value is not JSON: it holds Infinity or NaN")
	errKey       = errors.New("the value is not JSON: it has an object key that is not a string")
	errNUL       = errors.New("the value holds U+0000, which PostgreSQL cannot store")
)

// JSON is `tojson`. Like jaq, it also prints what JSON cannot hold.
func (b *Budget) JSON(v Value) string {
	e := encoder{budget: b}
	e.value(v)
	return string(e.text)
}

// Encode returns v as compact JSON, or why jsonb cannot hold it.
func (b *Budget) Encode(v Value) ([]byte, error) {
	e := encoder{budget: b}
	if e.value(v); e.flaw != nil {
		return nil, e.flaw
	}
	return e.text, nil
}

type encoder struct {
	budget *Budget
	text   []byte
	flaw   error
}

func (e *encoder) value(v Value) {
	before := len(e.text)
	switch v := v.(type) {
	case *Array:
		e.array(v)
	case *Object:
		e.object(v)
	default:
		e.scalar(v)
		e.budget.write(len(e.text) - before)
	}
	e.budget.Spend(2)
}

func (e *encoder) scalar(v Value) {
	switch v := v.(type) {
	case nil:
		e.text = append(e.text, "null"...)
	case bool:
		e.text = strconv.AppendBool(e.text, v)
	case string:
		e.string(v)
	case Decimal:
		e.string(v.String())
	case int64:
		e.text = strconv.AppendInt(e.text, v, 10)
	case *big.Int:
		e.budget.Examine(v)
		e.text = v.Append(e.text, 10)
	case Float:
		if v.text == "" && !v.finite() {
			e.flaw = errNotFinite
		}
		e.text = append(e.text, v.String()...)
	}
}

func (e *encoder) array(array *Array) {
	e.text = append(e.text, '[')
	for i, item := range array.Items {
		e.separate(i)
		e.value(item)
	}
	e.text = append(e.text, ']')
}

func (e *encoder) object(object *Object) {
	e.text = append(e.text, '{')
	for i, member := range object.Members {
		if _, ok := member.Key.(string); !ok {
			e.flaw = errKey
		}
		e.separate(i)
		e.value(member.Key)
		e.text = append(e.text, ':')
		e.value(member.Value)
	}
	e.text = append(e.text, '}')
}

func (e *encoder) separate(position int) {
	if position > 0 {
		e.text = append(e.text, ',')
	}
}

// escapes holds the spelling of each byte that jaq escapes.
var escapes = func() [256]string {
	table := [256]string{'"': `\"`, '\\': `\\`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`, 0x7f: `\u007f`}
	for c := range ' ' {
		if table[c] == "" {
			table[c] = fmt.Sprintf(`\u%04x`, c)
		}
	}
	return table
}()

func (e *encoder) string(text string) {
	e.text = append(e.text, '"')
	start := 0
	for i := range len(text) {
		if escape := escapes[text[i]]; escape != "" {
			e.text = append(append(e.text, text[start:i]...), escape...)
			start = i + 1
		}
		if text[i] == 0 {
			e.flaw = errNUL
		}
	}
	e.text = append(append(e.text, text[start:]...), '"')
}
