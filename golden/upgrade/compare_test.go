package upgrade_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// keys holds the keys that recorded objects had, with those of the objects below each.
// A later release may add columns and fields, so only these are compared.
type keys map[string]keys

func (k keys) learn(value any) {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			if k[key] == nil {
				k[key] = keys{}
			}
			k[key].learn(member)
		}
	case []any:
		for _, item := range v {
			k.learn(item)
		}
	}
}

func (k keys) trim(value any) {
	switch v := value.(type) {
	case map[string]any:
		maps.DeleteFunc(v, func(key string, _ any) bool { return len(k) > 0 && k[key] == nil })
		for key, member := range v {
			k[key].trim(member)
		}
	case []any:
		for _, item := range v {
			k.trim(item)
		}
	}
}

// decode keeps numbers as they are spelt, so that a change of scale shows.
func decode(t *testing.T, texts []json.RawMessage) []any {
	values := make([]any, len(texts))
	for i, text := range texts {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		must(t, decoder.Decode(&values[i]))
	}
	return values
}

// compare returns how an answer differs from the recorded one, or "".
func compare(t *testing.T, recorded, given []json.RawMessage, unordered bool) string {
	want, got := decode(t, recorded), decode(t, given)
	known := keys{}
	known.learn(want)
	known.trim(got)
	if unordered {
		want, got = without(want, got), without(got, want)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		lines := strings.SplitAfter(diff, "\n")
		return fmt.Sprintf("%s(%d values recorded, %d given)", strings.Join(lines[:min(len(lines), 80)], ""), len(recorded), len(given))
	}
	return ""
}

// without returns the values that others lacks, counting repeats, in a fixed order.
func without(values, others []any) (rest []any) {
	spell := func(value any) string {
		text, _ := json.Marshal(value) // It was decoded from JSON.
		return string(text)
	}
	counts := map[string]int{}
	for _, other := range others {
		counts[spell(other)]++
	}
	for _, value := range values {
		text := spell(value)
		if counts[text]--; counts[text] < 0 {
			rest = append(rest, value)
		}
	}
	slices.SortFunc(rest, func(a, b any) int { return strings.Compare(spell(a), spell(b)) })
	return rest
}

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		recorded, given string
		unordered, same bool
	}{
		{`[{"a": 1, "d": {"b": 2}}]`, `[{"a": 1, "new": 0, "d": {"b": 2, "new": 0}}]`, false, true},
		{`[{"a": 1}, {"a": 2}]`, `[{"a": 2}, {"a": 1}]`, true, true},
		{`[{"a": 1}, {"a": 2}]`, `[{"a": 2}, {"a": 1}]`, false, false},
		{`[{"a": 1}]`, `[{"a": 1}, {"a": 1}]`, true, false},
		{`[{"a": 1, "b": null}]`, `[{"a": 1}]`, true, false},
		{`[{"a": 1.50}]`, `[{"a": 1.5}]`, true, false},
		{`[{"a": 1}]`, `[{"a": "1"}]`, true, false},
		{`[{"a": {}}]`, `[{"a": {"b": 1}}]`, true, false},
		{`[]`, `[{"a": 1}]`, true, false},
	} {
		var recorded, given []json.RawMessage
		must(t, json.Unmarshal([]byte(c.recorded), &recorded))
		must(t, json.Unmarshal([]byte(c.given), &given))
		if diff := compare(t, recorded, given, c.unordered); (diff == "") != c.same {
			t.Errorf("%+v: the difference is %q", c, diff)
		}
	}
}
