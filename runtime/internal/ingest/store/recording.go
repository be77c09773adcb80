package store

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// A recording is the lines of a file, of which one has been read ahead.
type recording struct {
	rest    <-chan parsed
	stopped func() error
	parsed
	more bool
}

type parsed struct {
	line ledger.Transaction
	err  error
}

func openRecording(ctx context.Context, stream ledger.Stream) *recording {
	rest := make(chan parsed)
	go func() {
		defer close(rest)
		for line, err := range stream {
			select {
			case rest <- parsed{line, err}:
			case <-ctx.Done():
				return
			}
		}
	}()
	r := &recording{rest: rest, stopped: ctx.Err}
	r.advance()
	return r
}

func (r *recording) advance() { r.parsed, r.more = <-r.rest }

// seed yields the contracts of the leading lines that make up one.
func (r *recording) seed(yield func(ledger.Event, error) bool) {
	for offset := r.line.Offset; r.err == nil && r.line.Seed && r.line.Offset == offset; r.advance() {
		for _, create := range r.line.Events {
			if !yield(create, nil) {
				return
			}
		}
	}
	// A bad line may be one of the seed's, which counts only if it is whole.
	if err := cmp.Or(r.err, r.stopped()); err != nil {
		yield(ledger.Event{}, err)
	}
}

func (r *recording) transactions(yield func(ledger.Transaction, error) bool) {
	for ; r.more; r.advance() {
		if r.err == nil && r.line.Seed {
			r.err = fmt.Errorf("%s: a seed must come first in its file, and have one offset", r.line.Origin)
		} else if r.err == nil && r.line.Pruned {
			r.err = fmt.Errorf("%s: pruned transactions must come before all others", r.line.Origin)
		}
		if !yield(r.line, r.err) || r.err != nil {
			return
		}
	}
}

// writeSeed stores a recording's seed in an empty store. One that has come as far has those contracts already.
func (w *Writer) writeSeed(ctx context.Context, lines *recording) error {
	if lines.err != nil || !lines.line.Seed {
		return nil
	}
	head, err := w.store.Head(ctx)
	switch {
	case err != nil:
		return err
	case head.Offset >= lines.line.Offset:
		lines.seed(func(ledger.Event, error) bool { return true })
		w.result.Skipped++
		return lines.err
	case head.Offset > 0:
		return fmt.Errorf("%s: this file begins after offset %d, and the store ends at %d; load it into an empty database", lines.line.Origin, lines.line.Offset, head.Offset)
	}
	if err := w.Claim(ctx); err != nil {
		return err
	}
	if err := w.DiscardSnapshot(ctx); err != nil {
		return err
	}
	return w.WriteSnapshot(ctx, lines.line.Offset, lines.seed, nil)
}

// writePruned stores a recording's pruned transactions, and marks the store as pruned that far.
func (w *Writer) writePruned(ctx context.Context, lines *recording) error {
	if lines.err != nil || !lines.line.Pruned {
		return nil
	}
	var through int64
	// Readers see none of them before the mark.
	held := w.options.HoldWatermark
	w.options.HoldWatermark = true
	_, err := w.Write(ctx, func(yield func(ledger.Transaction, error) bool) {
		for ; lines.err == nil && lines.line.Pruned && yield(lines.line, nil); lines.advance() {
			through = lines.line.Offset
		}
	})
	if w.options.HoldWatermark = held; err != nil {
		return err
	}
	return w.store.exclusively(ctx, func(tx pgx.Tx) error {
		if w.result.Transactions == 0 && w.result.LatestOffset > through {
			return nil // The store had these and more, perhaps whole.
		}
		_, err := tx.Exec(ctx, "UPDATE __pruning_metadata SET pruned_offset = greatest(pruned_offset, $1)", through)
		return err
	})
}
