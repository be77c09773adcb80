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
func Differences(want, got []Object) (found []string) {
	wanted, made := countOrigins(want), countOrigins(got)
	for len(want) > 0 || len(got) > 0 {
		// A document that only one side has must not put all later ones out of step.
		missing := len(got) == 0 || len(want) > 0 && made[origin(want[0])] == 0
		surplus := len(want) == 0 || len(got) > 0 && wanted[origin(got[0])] == 0
		switch {
		case len(got) == 0, len(want) > 0 && missing && !surplus:
			found = append(found, fmt.Sprintf("%s: no record gave this document\n  - %s", want[0].Place, spell(want[0].Members)))
			want = want[1:]
		case len(want) == 0, surplus && !missing:
			found = append(found, fmt.Sprintf("%s: this record gave a document that is not expected\n  + %s", got[0].Place, spell(got[0].Members)))
			got = got[1:]
		default:
			if columns := columnDifferences(want[0].Members, got[0].Members); columns != "" {
				found = append(found, fmt.Sprintf("%s: the document of %s differs%s", want[0].Place, got[0].Place, columns))
			}
			want, got = want[1:], got[1:]
		}
	}
	return found
}

// origin identifies the record that a document comes from.
func origin(document Object) string {
	return spell([]any{document.Members["_offset"], document.Members["_node_id"], document.Members["_contract_id"], document.Members["_item"]})
}

func countOrigins(documents []Object) map[string]int {
	counts := map[string]int{}
	for _, document := range documents {
		counts[origin(document)]++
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
