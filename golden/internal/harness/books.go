package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
)

// Entry is an event as a receiver reads it.
type Entry struct {
	ID, Kind, Reason, Index string
	Offset                  int64
	Node                    int    `json:"node_id"`
	Contract                string `json:"contract_id"`
	Item                    *int
	Transaction             string         `json:"transaction_id"`
	Document                map[string]any `json:"document"`
}

// Books do what the manual asks of a receiver, for one index. They fail the test if an id names two events.
type Books struct {
	t    testing.TB
	seen map[string]Entry
	// rows has the events of each row, in the order in which they came.
	rows map[string][]Entry
	// Repeats counts the events that came again.
	Repeats int
}

// NewBooks returns empty ones.
func NewBooks(t testing.TB) *Books {
	return &Books{t: t, seen: map[string]Entry{}, rows: map[string][]Entry{}}
}

// ParseEntry reads an event's JSON.
func ParseEntry(t testing.TB, body []byte) (e Entry) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	must(t, decoder.Decode(&e))
	return e
}

// Apply enters an event, unless its id is known.
func (b *Books) Apply(e Entry) {
	b.t.Helper()
	if first, known := b.seen[e.ID]; known {
		if b.Repeats++; !first.isSame(e) {
			b.t.Errorf("one id names two events:\n%+v\n%+v", first, e)
		}
		return
	}
	b.seen[e.ID] = e
	contract, exercise := e.Contract, fmt.Sprintf("%s@%d:%d", e.Contract, e.Offset, e.Node)
	if e.Item != nil {
		contract, exercise = fmt.Sprint(contract, "/", *e.Item), fmt.Sprint(exercise, "/", *e.Item)
	}
	switch e.Kind {
	case "rewound":
		for key, events := range b.rows {
			b.rows[key] = slices.DeleteFunc(events, func(old Entry) bool { return old.Offset > e.Offset })
		}
	case "retracted":
		delete(b.rows, contract)
		delete(b.rows, exercise)
	case "exercised":
		b.enter(exercise, e)
	default:
		b.enter(contract, e)
	}
}

func (b *Books) enter(key string, e Entry) {
	b.t.Helper()
	if i := slices.IndexFunc(b.rows[key], func(old Entry) bool { return old.Kind == e.Kind }); i >= 0 {
		b.t.Errorf("an event is entered twice, under two ids:\n%+v\n%+v", b.rows[key][i], e)
	}
	b.rows[key] = append(b.rows[key], e)
}

// isSame allows for columns that only one has, and for a row that has gone since.
func (e Entry) isSame(other Entry) bool {
	for name, value := range e.Document {
		if its := other.Document[name]; name[0] != '_' && its != nil && value != nil && fmt.Sprint(its) != fmt.Sprint(value) {
			return false
		}
	}
	return e.Transaction == "" || other.Transaction == "" || e.Transaction == other.Transaction
}

// Held returns the last event of each row that is not gone, by contract or by CONTRACT@OFFSET:NODE, and then /ITEM if it has one.
func (b *Books) Held() map[string]Entry {
	held := map[string]Entry{}
	for key, events := range b.rows {
		for _, e := range events {
			if held[key].Kind != "archived" {
				held[key] = e
			}
		}
	}
	maps.DeleteFunc(held, func(_ string, e Entry) bool { return e.Document == nil })
	return held
}
