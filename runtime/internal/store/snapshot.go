package store

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/cindex-project/cindex/runtime/internal/ledger"
)

// DiscardSnapshot removes what an interrupted WriteSnapshot left. A store with a transaction has nothing such.
func (w *Writer) DiscardSnapshot(ctx context.Context) error {
	return w.store.exclusively(ctx, func(tx pgx.Tx) error {
		head, err := w.headIn(ctx, tx)
		if err == nil && head.Offset == 0 && head.eventPK != 0 {
			_, err = tx.Exec(ctx, "TRUNCATE __contracts, __events")
		}
		return err
	})
}

// WriteSnapshot stores the contracts active at an offset as the seed of an empty store that
// the writer has claimed. It commits them in parts, as PQS does. Readers get none before the
// last commit, which holds the seed's transaction, the watermark and the checkpoint.
func (w *Writer) WriteSnapshot(ctx context.Context, offset int64, creates iter.Seq2[ledger.Event, error], checkpoint json.RawMessage) error {
	group, both := errgroup.WithContext(ctx)
	parts := make(chan []ledger.Event)
	group.Go(func() error {
		defer close(parts)
		return split(both, creates, parts)
	})
	group.Go(func() error {
		for part := range parts {
			if err := w.writePart(both, ledger.Transaction{Offset: offset, Events: part}); err != nil {
				return fmt.Errorf("store the active contracts at offset %d: %w", offset, err)
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	var contracts int
	err := w.store.exclusively(ctx, func(tx pgx.Tx) error {
		if _, err := w.headIn(ctx, tx); err != nil {
			return err
		}
		var last pgx.Batch
		last.Queue(`INSERT INTO __transactions (ix, "offset") VALUES ($1, $2)`, seedIx, offset)
		last.Queue("SELECT __publish_watermark()")
		last.Queue("SELECT count(*) FROM __events").QueryRow(func(row pgx.Row) error { return row.Scan(&contracts) })
		if err := tx.SendBatch(ctx, &last).Close(); err != nil {
			return err
		}
		return w.saveIn(ctx, tx, checkpoint)
	})
	if err != nil {
		return err
	}
	w.result = Result{Transactions: 1, Events: contracts, LatestOffset: offset}
	return w.finish(ctx)
}

func split(ctx context.Context, creates iter.Seq2[ledger.Event, error], parts chan<- []ledger.Event) error {
	var part []ledger.Event
	size := 0
	send := func() error {
		select {
		case parts <- part:
			part, size = nil, 0
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for create, err := range creates {
		if err != nil {
			return err
		}
		part = append(part, create)
		if size += (&ledger.Transaction{Events: part[len(part)-1:]}).Size(); size >= batchBytes {
			if err := send(); err != nil {
				return err
			}
		}
	}
	return send()
}

func (w *Writer) writePart(ctx context.Context, part ledger.Transaction) error {
	if err := w.Register(ctx, []ledger.Transaction{part}); err != nil {
		return err
	}
	return w.store.exclusively(ctx, func(tx pgx.Tx) error {
		head, err := w.headIn(ctx, tx)
		if err != nil {
			return err
		}
		batch, err := w.newRows(ctx, tx, head, []ledger.Transaction{part})
		if err != nil {
			return err
		}
		if err := batch.addEvents(seedIx, &part); err != nil {
			return err
		}
		return batch.copyInto(ctx, tx)
	})
}
