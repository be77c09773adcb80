package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// A batch closes at whichever of these comes first.
const (
	batchTransactions = 2000
	batchBytes        = 8 << 20
	batchDelay        = 100 * time.Millisecond
)

// batch is consecutive transactions, and the error that ended the stream after them.
type batch struct {
	transactions []ledger.Transaction
	// progress is a checkpoint that came after the last of them.
	progress json.RawMessage
	err      error
}

type arrival struct {
	tx  ledger.Transaction
	err error
}

// batches reads the stream one batch ahead of the caller, until ctx ends.
func batches(ctx context.Context, stream ledger.Stream) <-chan batch {
	arrivals, out := make(chan arrival), make(chan batch)
	go readInOrder(ctx, stream, arrivals)
	go func() {
		defer close(out)
		for more := true; more; {
			more = gather(ctx, arrivals, out)
		}
	}()
	return out
}

func readInOrder(ctx context.Context, stream ledger.Stream, arrivals chan<- arrival) {
	defer close(arrivals)
	var previous int64
	for tx, err := range stream {
		if err == nil && tx.Offset <= previous && !tx.IsProgress() {
			err = fmt.Errorf("%s: offset %d comes after offset %d; offsets must increase", tx.Origin, tx.Offset, previous)
		}
		previous = max(previous, tx.Offset)
		select {
		case arrivals <- arrival{tx, err}:
		case <-ctx.Done():
			return
		}
		if err != nil {
			return
		}
	}
}

// gather sends one batch, which keeps growing while the writer is busy. It
// reports whether more can follow.
func gather(ctx context.Context, arrivals <-chan arrival, out chan<- batch) bool {
	var pending batch
	var due <-chan time.Time
	var ready chan<- batch
	for size, more := 0, true; ; {
		select {
		case next, open := <-arrivals:
			pending.err, more = next.err, open && next.err == nil
			if more && next.tx.IsProgress() {
				pending.progress = next.tx.Checkpoint
			} else if more {
				pending.transactions, pending.progress = append(pending.transactions, next.tx), nil
				size += next.tx.Size()
			}
			if !more || len(pending.transactions) >= batchTransactions || size >= batchBytes {
				arrivals, ready = nil, out
			} else if due == nil {
				due = time.After(batchDelay)
			}
		case <-due:
			ready = out
		case ready <- pending:
			return more
		case <-ctx.Done():
			return false
		}
	}
}
