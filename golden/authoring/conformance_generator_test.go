package authoring_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/grammar"
)

const asset = "api:Main:Asset"

var (
	templates = []string{iou, "app:Main:Offer", "bank:Main:Iou"}
	keys      = []string{"a", "a", "b", "x.y/z-1"}
	numbers   = []any{json.Number("0"), json.Number("1"), json.Number("1.0"), json.Number("2e0"), json.Number("-1"),
		json.Number("1.5"), json.Number("1e30"), json.Number("9007199254740993"), json.Number("9007199254740992")}
	texts    = []any{"", "a", "A", "1", "null", `it's "é" \`, "Main:Iou", "2026-01-01T00:00:01Z"}
	booleans = []any{true, false}
	scalars  = [][]any{numbers, texts, booleans, {nil}}
)

// generator makes a synthetic ledger, and conditions on the records of one source.
type generator struct {
	*rand.Rand
	source  grammar.Source
	records []map[string]any
}

func pick[T any](g generator, from []T) T { return from[g.IntN(len(from))] }

func (g generator) value(depth int) any {
	switch kind := g.IntN(6); {
	case depth == 0 || kind == 0:
		return pick(g, pick(g, scalars))
	case kind == 1:
		return []any{g.value(depth - 1)}
	}
	return map[string]any{pick(g, keys): g.value(depth - 1), pick(g, keys): g.value(g.IntN(depth))}
}

func (g generator) document() string {
	text, _ := json.Marshal(map[string]any{"a": g.value(g.IntN(3)), pick(g, keys): g.value(1)}) // Plain values always marshal.
	return string(text)
}

func (g generator) ledger() (transactions []harness.Transaction) {
	for i := range 18 {
		template, id := templates[i%3], fmt.Sprint("c", i)
		create := harness.Create(template, id, g.document()).Version(pick(g, []string{"1.0.0", "2.0.0"}))
		exercise := harness.Exercise(template, []string{"Pay", "Split"}[i%2], id, g.document(), g.document())
		if i%5 == 0 {
			create, exercise = create.WithView(asset, g.document()), exercise.Through(asset)
		}
		if i%4 == 0 {
			create = create.ObservedBy("bob")
		}
		if i%7 == 0 {
			create = create.WitnessedBy("carol")
		}
		events := []harness.Event{exercise}
		if g.IntN(2) == 0 {
			events = append(events, harness.Exercise(template, "Archive", id, `{}`, `null`).Consuming())
		}
		later := harness.Tx(int64(3*i+2), events...)
		later.EffectiveAt = later.EffectiveAt.Add(250 * time.Millisecond)
		transactions = append(transactions, harness.Tx(int64(3*i+1), create), later)
	}
	return transactions
}

func (g generator) condition(depth int) condition {
	if depth == 0 {
		return g.comparison()
	}
	op := pick(g, []string{"and", "and", "or", "or", "not"})
	if op == "not" {
		return condition{op: op, parts: []condition{g.condition(depth - 1)}}
	}
	return condition{op: op, parts: []condition{g.condition(depth - 1), g.condition(g.IntN(depth))}}
}

func (g generator) comparison() condition {
	field, path := g.path()
	c := condition{op: pick(g, []string{"==", "==", "!="}), left: path}
	switch g.IntN(8) {
	case 0:
		_, c.right = g.path()
	case 1: // The right side stays null.
	default:
		c.right.literal = g.literal(field, path)
	}
	if g.IntN(5) == 0 {
		c.left, c.right = c.right, c.left
	}
	return c
}

// path favours the fields that have keys, and those that choose partitions.
func (g generator) path() (grammar.Field, operand) {
	favoured := "payload payload payload template_fqn template_fqn payload_type"
	if g.source == grammar.SourceExercises {
		favoured = "argument argument result template_fqn choice choice_fqn choice_fqn"
	}
	field := pick(g, grammar.Fields(g.source))
	if g.IntN(3) > 0 {
		field, _ = grammar.FindField(grammar.Fields(g.source), pick(g, strings.Fields(favoured)))
	}
	path, below := []string{field.Name}, keys
	if field.Kind == grammar.FieldEventID {
		below = []string{"offset", "node_id"}
	}
	for field.HasKeys() && len(path) < 4 && g.IntN(len(path)+1) < 2 {
		path = append(path, pick(g, below))
	}
	return field, operand{path: path}
}

// literal mostly takes a value that some record has, so that comparisons go both ways.
func (g generator) literal(field grammar.Field, path operand) any {
	switch value, _ := path.read(pick(g, g.records)); value.(type) {
	case string, bool, json.Number:
		if field.Kind != grammar.FieldRange && g.IntN(5) > 0 {
			return value
		}
	}
	switch field.Kind {
	case grammar.FieldJSON, grammar.FieldEventID:
		return pick(g, pick(g, scalars))
	case grammar.FieldInteger:
		return pick(g, numbers)
	case grammar.FieldBoolean:
		return pick(g, booleans)
	case grammar.FieldPartyList, grammar.FieldRange:
		return nil
	}
	return pick(g, texts)
}
