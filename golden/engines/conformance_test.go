package engines_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

type conformanceCase struct {
	Expr     string
	Input    json.RawMessage
	Outputs  json.RawMessage
	Error    bool
	Order    bool `json:"order_sensitive"`
	Spelling bool `json:"spelling_sensitive"`
	Message  bool `json:"message_sensitive"`
	Assumed  bool
}

func (c conformanceCase) mayDiffer() bool { return c.Order || c.Spelling || c.Message || c.Assumed }

func TestConformance(t *testing.T) {
	t.Parallel()
	corpus := harness.ReadFile(t, harness.Shared(t, "conformance", "select.jsonl"))
	e := newEngine(t)
	total, inSQL := 0, 0
	for line := range strings.Lines(corpus) {
		var c conformanceCase
		must(t, json.Unmarshal([]byte(line), &c))
		total++
		// Alone, the expression is a typed column that needs exactly one output.
		e.agree(t, c.Expr, string(c.Input))
		got := e.agree(t, "["+c.Expr+"\n]", string(c.Input))[0]
		if got.deferred {
			continue
		}
		inSQL++
		if !c.mayDiffer() && (c.Error != (got.value == "") || !sameAsDoubles(decode(got.value), decode(string(c.Outputs)))) {
			t.Errorf("%s\n  on   %s\n  SQL  %+v\n  jaq  %s", c.Expr, c.Input, got, c.Outputs)
		}
	}
	t.Logf("%d of %d cases ran wholly in SQL", inSQL, total)
	if inSQL*100 < total*95 {
		t.Errorf("only %d of %d cases ran wholly in SQL", inSQL, total)
	}
}

// sameAsDoubles compares two integers exactly, and any other numbers as doubles.
func sameAsDoubles(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameAsDoubles)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, sameAsDoubles)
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
