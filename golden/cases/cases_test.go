// Package cases_test runs the golden cases, one for each folder that holds a filter.
// README.md says what a folder holds.
package cases_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestCases(t *testing.T) { visit(t, ".", nil) }

// visit runs the cases in and below a folder. Those with rows join the batch of the nearest ledger.
func visit(t *testing.T, folder string, nearest *batch) {
	ledger, ownsLedger := read(t, folder, "ledger.jsonl")
	if ownsLedger {
		t.Parallel()
		nearest = &batch{ledger: ledger}
	}
	_, hasRows := read(t, folder, "rows.txt")
	if hasRows || len(filterFiles(t, folder)) > 0 {
		checkCompiling(t, folder, hasRows)
	}
	if hasRows && !t.Failed() {
		if nearest == nil {
			t.Fatal("there is no ledger.jsonl beside or above rows.txt")
		}
		nearest.cases = append(nearest.cases, folder)
	}
	entries, err := os.ReadDir(folder)
	must(t, err)
	for _, entry := range entries {
		if entry.IsDir() {
			t.Run(entry.Name(), func(t *testing.T) { visit(t, filepath.Join(folder, entry.Name()), nearest) })
		}
	}
	if ownsLedger {
		nearest.run(t)
	}
}

func filterFiles(t *testing.T, folder string) []string {
	paths, err := filepath.Glob(filepath.Join(folder, "*.toml"))
	must(t, err)
	return paths
}

func read(t *testing.T, folder, name string) (text string, exists bool) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", false
	}
	must(t, err)
	return string(data), true
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
