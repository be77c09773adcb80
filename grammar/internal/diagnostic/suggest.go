package diagnostic

import (
	"strings"

	"github.com/xrash/smetrics"
)

// DidYouMean suggests the candidate that word is most likely a misspelling of,
// or returns fallback if none is near.
func DidYouMean(word string, candidates []string, fallback string) string {
	best, found := Nearest(word, candidates)
	if !found {
		return fallback
	}
	return "Did you mean `" + best + "`?"
}

// Nearest returns the candidate that word is most likely a misspelling of, if one is near.
func Nearest(word string, candidates []string) (string, bool) {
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
	return best, best != ""
}
