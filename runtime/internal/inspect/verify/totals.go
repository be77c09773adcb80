package verify

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
)

// totals is what a rollup keeps of one group: its rows, and a total for each of its values.
type totals struct {
	rows   int64
	values []total
}

// A total has the count of a column's values that are not null, and their sum or their extreme.
type total struct {
	count   int64
	sum     big.Rat
	extreme json.RawMessage
}

// An aggregate is one of a rollup's values.
type aggregate struct {
	Name, Function, Column string
	input                  column
}

func (a aggregate) sums() bool     { return a.Function == "sum" || a.Function == "avg" }
func (a aggregate) counts() bool   { return a.sums() || (a.Function == "count" && a.Column != "") }
func (a aggregate) compares() bool { return a.Function == "min" || a.Function == "max" }

func (a aggregate) byPlace() bool { return a.Function == "first" || a.Function == "last" }

// placed is the extreme of first or last.
type placed struct {
	Place string
	Value json.RawMessage
}

// place spells a row's place in ledger order as text that sorts in that order.
func (c *checker) place(row object) string {
	var parts []string
	for _, name := range c.Plan.Shape.Order {
		if name == "_contract_id" {
			parts = append(parts, row.text(name))
		} else {
			parts = append(parts, fmt.Sprintf("%019d", row.number(name)+1))
		}
	}
	return strings.Join(parts, " ")
}

// fromPart reads a total as a rollup's table holds it.
func (a aggregate) fromPart(value json.RawMessage) json.RawMessage {
	pair := decode[[]string](value)
	switch {
	case !a.byPlace() || len(pair) < 2:
		return value
	case a.input.Type == "text" || a.input.Type == "timestamptz":
		return encode(placed{pair[0], encode(pair[1])})
	}
	return encode(placed{pair[0], json.RawMessage(pair[1])})
}

// add takes in count values, of which value is the sum or the extreme.
func (a aggregate) add(t *total, count int64, value json.RawMessage) {
	t.count += count
	switch {
	case bytes.Equal(value, null):
	case a.sums():
		t.sum.Add(&t.sum, number(value))
	case a.byPlace():
		if t.extreme == nil || decode[placed](value).Place < decode[placed](t.extreme).Place == (a.Function == "first") {
			t.extreme = value
		}
	case !a.compares():
	case t.extreme == nil,
		a.Function == "min" && order(a.input.Type, value, t.extreme) < 0,
		a.Function == "max" && order(a.input.Type, value, t.extreme) > 0:
		t.extreme = value
	}
}

// differences compares two totals of the aggregate.
func (a aggregate) differences(stored, expected *total) (columns []ColumnDifference) {
	if a.counts() && stored.count != expected.count {
		columns = append(columns, ColumnDifference{a.Name + " (count)", encode(stored.count), encode(expected.count)})
	}
	if stored.sum.Cmp(&expected.sum) != 0 {
		columns = append(columns, ColumnDifference{a.Name + " (sum)", decimal(&stored.sum), decimal(&expected.sum)})
	}
	got, want := orNull(stored.extreme), orNull(expected.extreme)
	if a.byPlace() {
		got, want = orNull(decode[placed](got).Value), orNull(decode[placed](want).Value)
	}
	if !same(a.input.Type, got, want) {
		columns = append(columns, ColumnDifference{a.Name, got, want})
	}
	return columns
}

// number reads a JSON number, or a string that holds one. Anything else is zero.
func number(data json.RawMessage) *big.Rat {
	if value, ok := new(big.Rat).SetString(strings.Trim(string(data), `"`)); ok {
		return value
	}
	return new(big.Rat)
}

func decimal(value *big.Rat) json.RawMessage {
	digits, _ := value.FloatPrec()
	return json.RawMessage(value.FloatString(digits))
}

// order compares two values of a column as its type does.
func order(columnType string, a, b json.RawMessage) int {
	switch columnType {
	case "numeric", "bigint":
		return number(a).Cmp(number(b))
	case "timestamptz":
		x, _ := instant(a)
		y, _ := instant(b)
		return x.Compare(y)
	case "text":
		return strings.Compare(decode[string](a), decode[string](b))
	}
	return bytes.Compare(a, b)
}

// normal gives one spelling to the values that GROUP BY takes as equal.
func normal(columnType string, data json.RawMessage) json.RawMessage {
	if bytes.Equal(data, null) {
		return null
	}
	switch data = bytes.TrimSpace(data); {
	case columnType == "timestamptz":
		if at, err := instant(data); err == nil {
			return encode(at.UTC().Format("2006-01-02T15:04:05.999999Z"))
		}
	case columnType == "numeric", columnType == "bigint", exact(string(data)) != "":
		return decimal(number(data))
	case data[0] == '{':
		members := decode[object](data)
		for name, member := range members {
			members[name] = normal("jsonb", member)
		}
		return encode(members)
	case data[0] == '[':
		elements := decode[[]json.RawMessage](data)
		for i, element := range elements {
			elements[i] = normal("jsonb", element)
		}
		return encode(elements)
	}
	return canonical(data)
}
