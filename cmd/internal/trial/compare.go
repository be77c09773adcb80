package trial

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
)

// Differences describes how the documents differ from the expected ones, one
// paragraph for each. The order of documents counts; that of keys does not.
func (r Result) Differences(want []Object) (found []string) {
	got, origin := r.Documents, r.origin
	wanted, made := r.countOrigins(want), r.countOrigins(got)
	lacking, surplusText, other := "no record gave this document", "this record gave a document that is not expected", "the document of %s differs"
	if r.Name != "" {
		lacking, surplusText, other = r.Name+" lacks this row", "this row is not expected", "row %s differs"
	}
	for len(want) > 0 || len(got) > 0 {
		// A document that only one side has must not put all later ones out of step.
		missing := len(got) == 0 || len(want) > 0 && made[origin(want[0])] == 0
		surplus := len(want) == 0 || len(got) > 0 && wanted[origin(got[0])] == 0
		switch {
		case len(got) == 0, len(want) > 0 && missing && !surplus:
			found = append(found, fmt.Sprintf("%s: %s\n  - %s", want[0].Place, lacking, spell(want[0].Members)))
			want = want[1:]
		case len(want) == 0, surplus && !missing:
			found = append(found, fmt.Sprintf("%s: %s\n  + %s", got[0].Place, surplusText, spell(got[0].Members)))
			got = got[1:]
		default:
			if columns := columnDifferences(want[0].Members, got[0].Members); columns != "" {
				found = append(found, fmt.Sprintf("%s: "+other+"%s", want[0].Place, r.subject(got[0]), columns))
			}
			want, got = want[1:], got[1:]
		}
	}
	return found
}

// origin identifies the record that a document comes from, or a row by its key.
func (r Result) origin(document Object) string {
	key := r.Key
	if _, isContract := document.Members["_live"]; isContract && key == nil {
		key = []string{"_contract_id", "_item"}
	} else if key == nil {
		key = []string{"_offset", "_node_id", "_contract_id", "_item"}
	}
	values := map[string]any{}
	for _, name := range key {
		if value, has := document.Members[name]; has {
			values[name] = value
		}
	}
	return spell(values)
}

func (r Result) subject(document Object) string {
	if r.Name == "" {
		return document.Place
	}
	return r.origin(document)
}

func (r Result) countOrigins(documents []Object) map[string]int {
	counts := map[string]int{}
	for _, document := range documents {
		counts[r.origin(document)]++
	}
	return counts
}

func columnDifferences(want, got map[string]any) string {
	both := maps.Clone(want)
	maps.Copy(both, got)
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(both)) {
		expected, isExpected := want[name]
		actual, isPresent := got[name]
		if isExpected == isPresent && equal(expected, actual) {
			continue
		}
		if isExpected {
			fmt.Fprintf(&text, "\n  - %s: %s", spell(name), spell(expected))
		}
		if isPresent {
			fmt.Fprintf(&text, "\n  + %s: %s", spell(name), spell(actual))
		}
	}
	return text.String()
}

// equal compares as jsonb does: numbers by their exact value, objects in any order.
func equal(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case json.Number:
		b, ok := b.(json.Number)
		return ok && (a == b || sameNumber(a, b))
	}
	return a == b
}

func sameNumber(a, b json.Number) bool {
	x, xOK := new(big.Rat).SetString(string(a))
	y, yOK := new(big.Rat).SetString(string(b))
	return xOK && yOK && x.Cmp(y) == 0
}

// spell gives a decoded value as compact JSON.
func spell(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // What was decoded from JSON always encodes.
	return strings.TrimSuffix(text.String(), "\n")
}
