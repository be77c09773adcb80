package authoring_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s:]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func prose(t *testing.T, page string) string { return fenced.ReplaceAllString(readPage(t, page), "") }

// anchors names a page's headings as GitHub does.
func anchors(t *testing.T, page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func pages(t *testing.T) []string {
	t.Helper()
	found, err := fs.Glob(os.DirFS(harness.Root(t)), "docs/*.md")
	if err != nil || len(found) == 0 {
		t.Fatalf("no pages in docs/: %v", err)
	}
	return found
}

func TestLinksResolve(t *testing.T) {
	t.Parallel()
	for _, page := range append(pages(t), "README.md", "CONTRIBUTING.md", "CHANGELOG.md") {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := fs.Stat(os.DirFS(harness.Root(t)), target); err != nil {
				t.Errorf("%s links to %s: %v", page, match[1], err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, match[1])
			}
		}
	}
}

func TestEveryPageIsListed(t *testing.T) {
	t.Parallel()
	readme, site := readPage(t, "README.md"), readPage(t, "docs/site/mkdocs.yml")
	for _, page := range pages(t) {
		if !strings.Contains(readme, "("+page+")") || !strings.Contains(site, path.Base(page)) {
			t.Errorf("%s must be in the README and in docs/site/mkdocs.yml", page)
		}
	}
}
