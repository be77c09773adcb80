// Package views_test checks SQL views, and the events of views and rollups. A file's prefix is its topic:
//
//	change   new versions of a view or of its inputs, removal and upgrades
//	cost     what a change reads
//	events   the log, live streams and webhooks
//	example  the order book in examples/
//	faces    HTTP, GraphQL and the commands
//	model    random histories, under which each view must equal its plain query
//	stops    mistakes that a migration refuses, and what stops a view
package views_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mentions reports each part that the printed subject lacks.
func mentions(t testing.TB, subject any, parts ...string) {
	t.Helper()
	text := fmt.Sprint(subject)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
