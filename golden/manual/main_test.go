// Package manual_test holds the README and docs/ to the product: it runs their
// commands, follows their links and compares the reference with --help.
package manual_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// block is a fenced block of a page.
type block struct{ language, text string }

func read(t *testing.T, page string) string {
	t.Helper()
	return harness.ReadFile(t, filepath.Join(harness.Root(t), page))
}

func blocks(t *testing.T, page string) (found []block) {
	t.Helper()
	for _, match := range fenced.FindAllStringSubmatch(read(t, page), -1) {
		found = append(found, block{match[1], match[2]})
	}
	return found
}
