package cases_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// A batch is the cases that read one ledger, and so share a database.
type batch struct {
	ledger string
	cases  []string
}

// run checks the rows after a backfill, and again after following the ledger one transaction at a time.
func (b *batch) run(t *testing.T) {
	if len(b.cases) == 0 {
		return
	}
	b.check(t, "after a backfill", b.ledger)
	if transactions := strings.Split(strings.TrimSpace(b.ledger), "\n"); len(transactions) > 1 {
		b.check(t, "after following", transactions...)
	}
}

func (b *batch) check(t *testing.T, when string, deliveries ...string) {
	p := harness.New(t)
	p.Params["ISSUER"] = "bank" // The one parameter that a case may take.
	var halts []string
	for _, folder := range b.cases {
		for _, path := range filterFiles(t, folder) {
			p.WriteFile(filepath.Join("filters", strings.ReplaceAll(path, "/", ".")), harness.ReadFile(t, path))
		}
		if text, exists := read(t, folder, "halt.txt"); exists {
			halts = append(halts, strings.TrimSpace(text))
		}
	}
	p.Install()
	var err error
	for _, lines := range deliveries {
		must(t, err) // Only the last refresh may halt.
		p.IngestLines(lines)
		err = p.TryRefresh(runtime.RefreshOptions{})
	}
	if len(halts) == 0 {
		must(t, err)
	}
	for _, halt := range halts {
		if err == nil || !strings.Contains(err.Error(), halt) {
			t.Errorf("%s, the refresh gave %v, want an error with %q", when, err, halt)
		}
	}
	for _, folder := range b.cases {
		for _, query := range queries(t, folder) {
			if got, err := p.TryRows(query.sql); err != nil || !slices.Equal(got, query.rows) {
				t.Errorf("%s, %s\n> %s\nwant\n%s\ngot, with error %v\n%s", folder, when, query.sql, strings.Join(query.rows, "\n"), err, strings.Join(got, "\n"))
			}
		}
	}
}

type query struct {
	sql  string
	rows []string
}

func queries(t *testing.T, folder string) (all []query) {
	text, _ := read(t, folder, "rows.txt")
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		switch sql, isQuery := strings.CutPrefix(line, "> "); {
		case isQuery:
			all = append(all, query{sql: sql})
		case line == "" || strings.HasPrefix(line, "#"):
		case len(all) == 0:
			t.Fatalf("%s: rows.txt has the row %q before any query", folder, line)
		default:
			all[len(all)-1].rows = append(all[len(all)-1].rows, line)
		}
	}
	if len(all) == 0 {
		t.Fatalf("%s: rows.txt has no query", folder)
	}
	return all
}
