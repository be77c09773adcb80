package verify

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"
)

// An object is a record or a row, with its values still in JSON.
type object map[string]json.RawMessage

var null = json.RawMessage("null")

func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value) // Only plain values and decoded JSON get here.
	return data
}

// decode gives the zero value for null, and for a value of another type.
func decode[T any](data json.RawMessage) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

func orNull(value json.RawMessage) json.RawMessage {
	if value == nil {
		return null
	}
	return value
}

func (o object) get(name string) json.RawMessage { return orNull(o[name]) }

func (o object) has(name string) bool     { return !bytes.Equal(o.get(name), null) }
func (o object) is(name string) bool      { return string(o[name]) == "true" }
func (o object) text(name string) string  { return decode[string](o[name]) }
func (o object) number(name string) int64 { return decode[int64](o[name]) }
func (o object) child(name string) object { return decode[object](o[name]) }

// with returns a copy in which changes replace the object's own values.
func (o object) with(changes object) object {
	merged := maps.Clone(o)
	maps.Copy(merged, changes)
	return merged
}

// only returns the JSON of some members, whose names need no escapes.
func (o object) only(names []string) []byte {
	text := []byte{'{'}
	for i, name := range names {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(text, `"`+name+`":`...), o.get(name)...)
	}
	return append(text, '}')
}

// parties returns the union of some party lists.
func (o object) parties(lists ...string) json.RawMessage {
	union := []string{}
	for _, list := range lists {
		union = append(union, decode[[]string](o[list])...)
	}
	slices.Sort(union)
	return encode(slices.Compact(union))
}

// same reports whether two spellings are one value of a column's type.
func same(columnType string, a, b json.RawMessage) bool {
	if bytes.Equal(a, b) {
		return true
	}
	switch columnType {
	case "numeric", "bigint":
		x := exact(strings.Trim(string(a), `"`))
		return x != "" && x == exact(strings.Trim(string(b), `"`))
	case "timestamptz":
		x, errX := instant(a)
		y, errY := instant(b)
		return errX == nil && errY == nil && x.Equal(y)
	}
	return bytes.Equal(canonical(a), canonical(b))
}

// instant reads a time. PostgreSQL spells the year 0 as 1 BC.
func instant(data json.RawMessage) (time.Time, error) {
	text := decode[string](data)
	if early, bc := strings.CutSuffix(text, " BC"); bc {
		text = "0000" + strings.TrimPrefix(early, "0001")
	}
	return time.Parse(time.RFC3339Nano, text)
}

// exact gives one spelling to each number, and "" to anything else.
func exact(number string) string {
	if value, ok := new(big.Rat).SetString(number); ok {
		return value.RatString()
	}
	return ""
}

// canonical sorts keys and settles spaces and escapes. Numbers keep their digits.
func canonical(data json.RawMessage) []byte {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return data
	}
	return encode(value)
}
