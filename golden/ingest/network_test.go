package ingest_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/examples"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

var installed = harness.Prepared(func(p *harness.Project) {
	p.Run("init", "--scan")
	p.Install()
})

// indexed returns a project that has indexed the transactions from Scan, in SQL alone and with no reject.
func indexed(t *testing.T, transactions ...harness.Transaction) *harness.Project {
	t.Helper()
	p := harness.New(t, installed)
	p.IngestScan(transactions...)
	p.Exec("CALL cindex.refresh()")
	p.Expect("SELECT * FROM cindex._rejects")
	for _, index := range p.Statuses() {
		if index.State != "live" {
			t.Errorf("%s is %s", index.Name, index.State)
		}
	}
	return p
}

// documented returns the query that the manual gives for an index.
func documented(t *testing.T, index string) string {
	t.Helper()
	manual := harness.ReadFile(t, filepath.Join(harness.Root(t), "docs", "network.md"))
	_, section, _ := strings.Cut(manual, "\n### "+index+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	_, block, found := strings.Cut(section, "```sql\n")
	if !found {
		t.Fatalf("docs/network.md has no query for %s", index)
	}
	query, _, _ := strings.Cut(block, ";")
	return query
}

func TestScanFiltersFitBesideTheOtherSets(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	if next := p.Run("init", "--scan").Stdout; !strings.Contains(next, "cindex ingest scan") {
		t.Errorf("the next steps leave out the ingest:\n%s", next)
	}
	plan := p.Plan()
	if len(plan.Warnings) > 0 {
		t.Errorf("warnings: %v", plan.Warnings)
	}
	for _, index := range plan.Explanations {
		documented(t, index.Name)
	}
	want := 0
	for _, set := range []fs.FS{examples.Single.Files(), examples.LedgerWide.Files(), examples.Network.Files(), examples.Tokens.Files(), examples.OrderBook.Files()} {
		files, err := fs.Glob(set, "*.toml")
		if err != nil {
			t.Fatal(err)
		}
		want += len(files)
	}
	p.Run("init", "--all", "--ledger-wide", "--tokens", "--order-book")
	if got := len(p.Plan().Indexes); got != want {
		t.Errorf("%d indexes from %d filters", got, want)
	}
}
