// Package upgrade_test upgrades projects and databases that released binaries made.
//
// Each folder releases/RELEASE/CASE holds a project, a dump of its database, and a transcript:
// steps to take from there, each with the answer that the release gave. The tests take the
// same steps with today's binary. They use only what the manual shows. All data is synthetic.
//
// `make upgrade-fixture` records the folders of a release, from the stories in story_test.go.
package upgrade_test

import (
	"flag"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var (
	release   = flag.String("release", "", "the folder in releases that -binary belongs to")
	binary    = flag.String("binary", "", "the absolute path of that release's cindex")
	everyFile = flag.Bool("every-file", false, "interrupt a long upgrade at each of its files")
	record    = flag.Bool("record", false, "make the release's folder anew, with -binary")
)

func TestMain(m *testing.M) { harness.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
