// Package authoring_test checks what the author of a filter uses. A file's prefix is its topic:
//
//	cli          the commands, run as a user would
//	conformance  the filter language, through compile, migrate and refresh
//	dar          the DAR commands, on built packages and on those in CINDEX_DARS
//	manual       the commands, links and reference of the README and docs/
//	migrations   migration folders, with the real tern
//	pull         types, preview and run, which only read PQS
package authoring_test

import (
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
