package runtime

import (
	"cmp"
	"context"
	"io"

	"github.com/cindex-project/cindex/runtime/internal/ledger"
	"github.com/cindex-project/cindex/runtime/internal/store"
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
	// Seed stores the active contracts that the first transaction creates as
	// PQS's seed, at ix 0. The store must be empty.
	Seed bool
	// HoldWatermark writes the rows and leaves the watermark where it is.
	HoldWatermark bool
	// Follow keeps reading as the file grows, until the context ends.
	Follow bool
}

// IngestResult counts what was stored, also when an error ended the run.
type IngestResult struct {
	// Skipped counts the transactions that the store already held.
	Transactions, Events, Skipped int
	// LatestOffset is that of the store's last transaction, published or not.
	LatestOffset int64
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
	writer := s.store.NewWriter(store.WriteOptions{Seed: options.Seed, HoldWatermark: options.HoldWatermark})
	result, err := writer.Write(ctx, ledger.Read(r, cmp.Or(options.Name, "recording")))
	return IngestResult(result), unlessStopped(ctx, options.Follow, err)
}

// PublishWatermark moves the watermark to the last stored transaction.
func (s *Store) PublishWatermark(ctx context.Context) error { return s.store.PublishWatermark(ctx) }

// RecreateFunctions drops every function and view without CASCADE, as a PQS
// upgrade does, and creates them again. Grants on the view transactions go with it.
func (s *Store) RecreateFunctions(ctx context.Context) error { return s.store.RecreateFunctions(ctx) }

// unlessStopped drops the error of a follower whose context ended: that is how it is meant to stop.
func unlessStopped(ctx context.Context, follow bool, err error) error {
	if follow && ctx.Err() != nil {
		return nil
	}
	return err
}
