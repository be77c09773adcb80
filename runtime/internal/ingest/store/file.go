package store

import (
	"cmp"
	"context"
	"io"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// FileOptions tunes the loading of a recording.
type FileOptions struct {
	// Name is the file's name in messages.
	Name string
	// Follow keeps reading as the file grows, until the context ends.
	Follow bool
}

// IngestFile appends a recording, one JSON transaction a line, and skips the
// transactions that are already stored. It stores every line before a bad one.
func (s *Store) IngestFile(ctx context.Context, r io.Reader, options FileOptions) (Result, error) {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	if options.Follow {
		r = ledger.Follow(reading, r)
	}
	result, err := s.NewWriter(WriteOptions{}).Write(ctx, ledger.Read(r, cmp.Or(options.Name, "recording")))
	return result, ledger.UnlessStopped(ctx, options.Follow, err)
}
