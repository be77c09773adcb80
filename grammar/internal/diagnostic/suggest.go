package diagnostic

import (
	"strings"

	"github.com/xrash/smetrics"
)

// DidYouMean suggests the candidate that word is most likely a misspelling of,
// or returns fallback if none is near.
func DidYouMean(word string, candidates []string, fallback string) string {
	// A substitution costs as much as a swap of two letters: a deletion and an insertion.
	best, bestDistance := "", 3+len(word)/5
	for _, candidate := range candidates {
		if len(word) > 2*len(candidate) {
			continue
		}
		distance := smetrics.WagnerFischer(strings.ToLower(word), strings.ToLower(candidate), 1, 1, 2)
		if distance < bestDistance && distance < len(word) {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return fallback
	}
	return "Did you mean `" + best + "`?"
}
