package authoring_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// block is a fenced block of a page.
type block struct{ language, text string }

func readPage(t *testing.T, page string) string {
	t.Helper()
	return harness.ReadFile(t, filepath.Join(harness.Root(t), page))
}

func blocks(t *testing.T, page string) (found []block) {
	t.Helper()
	for _, match := range fenced.FindAllStringSubmatch(readPage(t, page), -1) {
		found = append(found, block{match[1], match[2]})
	}
	return found
}
