package harness

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/runtime"
)

func (kind storeKind) open(ctx context.Context, url string) (*runtime.Store, error) {
	options := runtime.StoreOptions{Schema: Schema}
	if kind.dialect34 {
		options.Dialect = "3.4"
	}
	return runtime.OpenStore(ctx, url, options)
}

func (p *Project) openStore() (*runtime.Store, error) {
	store, err := p.kind.open(p.t.Context(), p.Owner.URL)
	if err == nil {
		p.t.Cleanup(store.Close)
	}
	return store, err
}

// Store returns the local store, opened as its owner.
func (p *Project) Store() *runtime.Store {
	p.t.Helper()
	store, err := p.store()
	must(p.t, err)
	return store
}

// GrantReading lets cindex's role read a store that was created after New, or whose
// functions and view were created again.
func (p *Project) GrantReading() {
	p.t.Helper()
	p.Owner.Exec(grantReading)
}

// Ingest appends transactions to the store.
func (p *Project) Ingest(transactions ...Transaction) {
	p.t.Helper()
	p.IngestLines(Lines(p.t, transactions...))
}

// IngestRecording appends a recorded ledger, such as "iou".
func (p *Project) IngestRecording(name string) {
	p.t.Helper()
	p.IngestLines(ReadFile(p.t, RecordingPath(p.t, name)))
}

// IngestLines appends the text of a ledger file.
func (p *Project) IngestLines(lines string) {
	p.t.Helper()
	must(p.t, p.TryIngestLines(lines))
}

// TryIngestLines is IngestLines that returns the error.
func (p *Project) TryIngestLines(lines string) error {
	store, err := p.store()
	if err == nil {
		_, err = store.IngestFile(p.t.Context(), strings.NewReader(lines), runtime.IngestOptions{})
	}
	return err
}

// Lines returns transactions as the text of a ledger file.
func Lines(t testing.TB, transactions ...Transaction) string {
	t.Helper()
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	for _, transaction := range transactions {
		must(t, encoder.Encode(transaction))
	}
	return lines.String()
}
