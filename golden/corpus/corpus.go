// Package corpus reads the test data that lies outside the checkout, and compares values
// by the rules of its conformance cases.
package corpus

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
)

// Value is a case of what an expression gives.
type Value struct {
	Expr  string
	Input json.RawMessage
	// Outputs is the whole stream as an array, unless Error says that the record fails.
	Outputs json.RawMessage
	Error   bool

	Order    bool `json:"order_sensitive"`
	Spelling bool `json:"spelling_sensitive"`
	Message  bool `json:"message_sensitive"`
	Assumed  bool
}

// MayDiffer reports whether cindex may give another result than jaq.
func (c Value) MayDiffer() bool { return c.Order || c.Spelling || c.Message || c.Assumed }

// Validation is a case of whether a filter loads.
type Validation struct {
	Source, Why   string
	Where, Select *string
	Valid         bool
}

// Values returns the value cases.
func Values(t testing.TB) []Value { return read[Value](t, "select.jsonl") }

// Validations returns the validation cases.
func Validations(t testing.TB) []Validation { return read[Validation](t, "validation.jsonl") }

func read[Case any](t testing.TB, name string) (cases []Case) {
	t.Helper()
	for line := range strings.Lines(Read(t, "conformance", name)) {
		cases = append(cases, Decode[Case](t, []byte(line)))
	}
	if len(cases) == 0 {
		t.Fatalf("%s has no cases", name)
	}
	return cases
}

// Decode reads JSON and keeps every digit of its numbers.
func Decode[T any](t testing.TB, data []byte) (value T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%.200s: %v", data, err)
	}
	return value
}

// Equal compares decoded values: two integers exactly, and any other numbers as doubles.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, Equal)
	case json.Number:
		b, ok := b.(json.Number)
		if !ok || !strings.ContainsAny(string(a+b), ".eE") {
			return a == b
		}
		x, _ := a.Float64()
		y, _ := b.Float64()
		return x == y
	}
	return a == b
}
