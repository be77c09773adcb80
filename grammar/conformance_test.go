package grammar_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/corpus"
	"github.com/cindex-project/cindex/grammar"
)

// readCases decodes a JSON Lines file of the conformance corpus.
func readCases[T any](t *testing.T, name string) []T {
	t.Helper()
	var cases []T
	for line := range bytes.Lines([]byte(corpus.Read(t, "conformance", name))) {
		cases = append(cases, decode[T](t, line))
	}
	return cases
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return value
}

func TestValidationConformance(t *testing.T) {
	type validationCase struct {
		Source, Why   string
		Where, Select *string
		Valid         bool
	}
	for _, c := range readCases[validationCase](t, "validation.jsonl") {
		file := fmt.Sprintf("name = 'a'\nversion = 1\nsource = %q\n", c.Source)
		if c.Where != nil {
			file += fmt.Sprintf("where = %q\n", *c.Where)
		}
		if c.Select == nil {
			c.Select = new(".contract_id")
		}
		file += fmt.Sprintf("[select]\nvalue = %q\n", *c.Select)
		if _, err := grammar.Parse("a.toml", []byte(file)); (err == nil) != c.Valid {
			t.Errorf("valid = %v (%s), but got %v for\n%s", c.Valid, c.Why, err, file)
		}
	}
}

type selectCase struct {
	Expr     string
	Input    json.RawMessage
	Outputs  []any
	Error    bool
	Order    bool `json:"order_sensitive"`
	Spelling bool `json:"spelling_sensitive"`
}

// Only key order and number spelling may differ from jaq, and only where jsonb
// could not keep them.
func TestSelectConformance(t *testing.T) {
	const knownDifferences = 10
	cases := readCases[selectCase](t, "select.jsonl")
	differences := 0
	for _, c := range cases {
		got, err := evaluate(t, "["+c.Expr+"\n]", string(c.Input))
		if c.Error == (err != nil) && (c.Error || sameJSON(decode[any](t, []byte(got)), c.Outputs)) {
			continue
		}
		differences++
		report := t.Errorf
		if c.Order || c.Spelling {
			report = t.Logf
		}
		report("%s on %s: got %s, %v; want %v, error %v", c.Expr, c.Input, got, err, c.Outputs, c.Error)
	}
	if differences > knownDifferences {
		t.Errorf("%d of %d cases differ from jaq, want at most %d", differences, len(cases), knownDifferences)
	}
}

// sameJSON compares two integers exactly, and any other two numbers as doubles.
func sameJSON(got, want any) bool {
	switch want := want.(type) {
	case []any:
		items, ok := got.([]any)
		return ok && slices.EqualFunc(items, want, sameJSON)
	case map[string]any:
		members, ok := got.(map[string]any)
		return ok && maps.EqualFunc(members, want, sameJSON)
	case json.Number:
		number, ok := got.(json.Number)
		x, _ := strconv.ParseFloat(string(number), 64)
		y, _ := strconv.ParseFloat(string(want), 64)
		return ok && (number == want || (x == y && strings.ContainsAny(string(number+want), ".eE")))
	}
	return got == want
}
