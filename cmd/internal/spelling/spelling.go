// Package spelling suggests the name that a mistyped one was meant to be.
package spelling

import (
	"fmt"
	"strings"

	"github.com/xrash/smetrics"
)

// Hint returns "; did you mean `x`?" for the known name nearest to word, or ""
// when none is near.
func Hint(word string, known []string) string {
	hint, best := "", max(2, len(word)/3)+1
	for _, name := range known {
		if len(word) > 2*len(name) {
			continue
		}
		if edits := smetrics.WagnerFischer(strings.ToLower(word), name, 1, 1, 1); edits < best {
			hint, best = fmt.Sprintf("; did you mean `%s`?", name), edits
		}
	}
	return hint
}
