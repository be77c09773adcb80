// Package cases_test runs the golden cases, one for each folder. README.md says
// what a folder holds.
package cases_test

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/grammar"
)

var update = flag.Bool("update", false, "rewrite expected.sql, errors.txt and warnings.txt; never rows.txt")

func TestMain(m *testing.M) { harness.Main(m) }

func TestCases(t *testing.T) {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() {
			t.Run(entry.Name(), func(t *testing.T) {
				t.Parallel()
				runCase(t, entry.Name())
			})
		}
	}
}

func runCase(t *testing.T, folder string) {
	plan, err := compile(folder)
	if _, statErr := os.Stat(filepath.Join(folder, "rows.txt")); (err == nil) != (statErr == nil) {
		t.Fatalf("a case must compile if it has rows.txt, and only then; compiling gave: %v", err)
	}
	var sql, warnings, failure strings.Builder
	if err != nil {
		failure.WriteString(err.Error() + "\n")
	} else {
		for _, index := range plan.Indexes {
			sql.WriteString(index.SQL)
		}
		for _, warning := range plan.Warnings {
			warnings.WriteString(warning.String() + "\n")
		}
	}
	compareFile(t, filepath.Join(folder, "expected.sql"), sql.String())
	compareFile(t, filepath.Join(folder, "warnings.txt"), warnings.String())
	compareFile(t, filepath.Join(folder, "errors.txt"), failure.String())
	if err == nil {
		execute(t, folder)
	}
}

func compile(folder string) (*compiler.Plan, error) {
	filters, err := grammar.Load(folder)
	if err != nil {
		return nil, err
	}
	return compiler.Compile(filters)
}

// compareFile holds a text against its golden file. Empty text has no file.
func compareFile(t *testing.T, path, got string) {
	t.Helper()
	want, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	switch {
	case string(want) == got:
		return
	case !*update:
		t.Errorf("%s differs; if that is intended, run `go test ./golden/cases -update` (-want +got):\n%s", path, cmp.Diff(string(want), got))
		return
	case got == "":
		err = os.Remove(path)
	default:
		err = os.WriteFile(path, []byte(got), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// execute checks the rows twice: after a backfill, and after following the
// ledger one transaction at a time.
func execute(t *testing.T, folder string) {
	ledger := harness.ReadFile(t, filepath.Join(folder, "ledger.jsonl"))
	deliveries := map[string][]string{
		"backfill": {ledger},
		"live":     strings.Split(strings.TrimSpace(ledger), "\n"),
	}
	for name, parts := range deliveries {
		t.Run(name, func(t *testing.T) {
			p := harness.New(t)
			p.Filters = folder
			p.Params["ISSUER"] = "bank" // The one parameter that a case may take.
			p.Install()
			for _, part := range parts {
				p.IngestLines(part)
				p.Refresh()
			}
			checkRows(t, p, harness.ReadFile(t, filepath.Join(folder, "rows.txt")))
		})
	}
}

func checkRows(t *testing.T, p *harness.Project, text string) {
	var blocks [][]string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if query, isQuery := strings.CutPrefix(line, "> "); isQuery {
			blocks = append(blocks, []string{query})
		} else if line != "" && !strings.HasPrefix(line, "#") {
			if len(blocks) == 0 {
				t.Fatalf("rows.txt has the row %q before any query", line)
			}
			blocks[len(blocks)-1] = append(blocks[len(blocks)-1], line)
		}
	}
	if len(blocks) == 0 {
		t.Fatal("rows.txt has no query")
	}
	for _, block := range blocks {
		p.Expect(block[0], block[1:]...)
	}
}
