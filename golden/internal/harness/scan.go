package harness

import (
	"strings"

	"github.com/cindex-project/cindex/runtime"
)

// IngestScan appends transactions to the Scan store, as if every name were kept
// from the start. Call it after Install.
func (p *Project) IngestScan(transactions ...Transaction) {
	p.t.Helper()
	p.IngestScanLines(Lines(p.t, transactions...))
}

// IngestScanLines is IngestScan for the text of a ledger file.
func (p *Project) IngestScanLines(lines string) {
	p.t.Helper()
	store, err := runtime.OpenStore(p.t.Context(), p.URL, runtime.StoreOptions{Schema: "cindex_scan"})
	must(p.t, err)
	defer store.Close()
	p.Exec("INSERT INTO cindex_internal.scan_kept VALUES (false, '*', 0), (true, '*', 0) ON CONFLICT DO NOTHING")
	_, err = store.IngestFile(p.t.Context(), strings.NewReader(lines), runtime.IngestOptions{})
	must(p.t, err)
}
