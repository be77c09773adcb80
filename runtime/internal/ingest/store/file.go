package store

import (
	"cmp"
	"context"
	"io"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

// FileOptions tunes the loading of a recording.
type FileOptions struct {
	// Name is the file's name in messages.
	Name string
	// Size is its length, if that is known.
	Size int64
	// Follow keeps reading as the file grows, until the context ends.
	Follow bool
}

// IngestFile appends a recording, one JSON transaction a line, and skips the
// transactions that are already stored. It stores every line before a bad one.
func (s *Store) IngestFile(ctx context.Context, r io.Reader, options FileOptions) (Result, error) {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	if options.Size > 0 {
		r = io.TeeReader(r, &meter{ctx: ctx, size: options.Size})
	}
	if options.Follow {
		r = ledger.Follow(reading, r)
	}
	lines, w := openRecording(reading, ledger.Read(r, cmp.Or(options.Name, "recording"))), s.NewWriter(WriteOptions{})
	err := w.writeSeed(ctx, lines)
	if err == nil {
		err = w.writePruned(ctx, lines)
	}
	if err == nil {
		_, err = w.Write(ctx, lines.transactions)
	}
	return w.result, ledger.UnlessStopped(ctx, options.Follow, err)
}

// meter reports how much of a file has been read.
type meter struct {
	ctx        context.Context
	read, size int64
}

func (m *meter) Write(data []byte) (int, error) {
	m.read += int64(len(data))
	pace.Report(m.ctx, "MB", m.read/1e6, pace.Share(0, m.read, m.size))
	return len(data), nil
}
