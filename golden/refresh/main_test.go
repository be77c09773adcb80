// Package refresh_test checks how indexes come to hold what the ledger holds. A file's prefix is its topic:
//
//	faults      refreshes that are killed, crashed, doubled or obstructed
//	history     changes to PQS's history or to a filter, which golden/model mixes at random
//	ledgers     whole ledgers, with the example filters
//	operations  the operator's commands and the metrics
//	rollups     rollups, retention, database indexes and as_of functions
//	verify      verify and doctor, on sound and on damaged indexes
//	window      how windows stop, skip, wait and fall back
package refresh_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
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

func resume(t *testing.T, p *harness.Project, resolution runtime.Resolution) {
	t.Helper()
	must(t, p.Database().Resume(t.Context(), nil, resolution))
	p.Refresh()
}
