package runtime

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
	"github.com/cindex-project/cindex/runtime/internal/ingest/participant"
	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
	"github.com/cindex-project/cindex/runtime/internal/ingest/synthetic"
)

// StoreOptions says which local store to open.
type StoreOptions struct {
	// Schema is by default the one existing store's, else public.
	Schema string
	// Dialect is the PQS release to imitate, "3.5" or "3.4". It is by default
	// the existing store's, else "3.5".
	Dialect string
}

// Store is a local store: a schema that offers PQS's public SQL functions.
// Pruning, reset and redaction are among those functions.
type Store struct{ store *store.Store }

// IngestOptions tunes the loading of a recording.
type IngestOptions struct {
	// Name is the file's name in messages.
	Name string
	// Follow keeps reading as the file grows, until the context ends.
	Follow bool
}

// SyntheticOptions says how much of a synthetic ledger to write, and how fast.
type SyntheticOptions struct {
	// Seed decides the contents, together with what the store already holds.
	Seed uint64
	// Transactions or Records is the size. Records counts events, and is
	// rounded up to a whole transaction.
	Transactions, Records int
	// Rate is in transactions a second, each effective when it is written.
	// 0 writes them at once.
	Rate float64
	// Follow writes the size, if any, at once, and then goes on at Rate (by
	// default 10) until the context ends.
	Follow bool
	// Span spreads a bulk load's effective times over this long, ending now.
	// With 0 they are reproducible, and start on 1 January 2026.
	Span time.Duration
}

// OpenStore connects to a local store, and creates it and its schema if they
// are missing. It refuses a real PQS.
func OpenStore(ctx context.Context, url string, options StoreOptions) (*Store, error) {
	opened, err := store.Open(ctx, url, store.Options(options))
	if err != nil {
		return nil, err
	}
	return &Store{opened}, nil
}

// Close releases the store's connections.
func (s *Store) Close() { s.store.Close() }

// IngestFile appends a recording, one JSON transaction a line, and skips the
// transactions that are already stored. It stores every line before a bad one.
func (s *Store) IngestFile(ctx context.Context, r io.Reader, options IngestOptions) (IngestResult, error) {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	if options.Follow {
		r = ledger.Follow(reading, r)
	}
	writer := s.store.NewWriter(store.WriteOptions{})
	result, err := writer.Write(ctx, ledger.Read(r, cmp.Or(options.Name, "recording")))
	return result, unlessStopped(ctx, options.Follow, err)
}

// IngestLedger fills the store from a participant, or continues where an earlier call stopped.
func (s *Store) IngestLedger(ctx context.Context, options LedgerOptions) (IngestResult, error) {
	return participant.Ingest(ctx, s.store, options)
}

// IngestSynthetic writes an invented, Splice-like ledger, or continues one.
func (s *Store) IngestSynthetic(ctx context.Context, options SyntheticOptions) (IngestResult, error) {
	result, err := synthetic.Ingest(ctx, s.store, synthetic.Options(options))
	return result, unlessStopped(ctx, options.Follow, err)
}

// unlessStopped drops the error of a follower whose context ended: that is how it is meant to stop.
func unlessStopped(ctx context.Context, follow bool, err error) error {
	if follow && ctx.Err() != nil {
		return nil
	}
	return err
}
