package store

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// DiscardSnapshot removes what an interrupted WriteSnapshot or WriteArrivals left.
func (w *Writer) DiscardSnapshot(ctx context.Context) error {
	return w.store.exclusively(ctx, func(tx pgx.Tx) error {
		head, err := w.headIn(ctx, tx)
		switch {
		case err != nil || head.eventPK == 0:
		case head.Offset == 0:
			_, err = tx.Exec(ctx, "TRUNCATE __contracts, __events")
		default:
			_, err = tx.Exec(ctx, `WITH events AS (DELETE FROM __events WHERE tx_ix > $1), ends AS (DELETE FROM __tmp_archived_contracts WHERE archived_at_ix > $1)
				DELETE FROM __contracts WHERE created_at_ix > $1`, head.ix)
		}
		return err
	})
}

// WriteSnapshot stores the contracts active at an offset as the seed of an empty store that
// the writer has claimed. It commits them in parts, as PQS does. Readers get none before the
// last commit, which holds the seed's transaction, the watermark and the checkpoint.
func (w *Writer) WriteSnapshot(ctx context.Context, offset int64, creates iter.Seq2[ledger.Event, error], checkpoint json.RawMessage) error {
	last, err := w.writeParts(ctx, seedIx, offset, creates)
	if err != nil {
		return err
	}
	return w.publishParts(ctx, seedIx, last, `INSERT INTO __transactions (ix, "offset") VALUES ($1, $2)`, checkpoint)
}

// WriteArrivals is WriteSnapshot for a store that has begun, at an offset past its Head. The
// contracts and views that the store lacks become one transaction there.
func (w *Writer) WriteArrivals(ctx context.Context, offset int64, creates iter.Seq2[ledger.Event, error], checkpoint json.RawMessage) error {
	head, err := w.store.Head(ctx)
	if err != nil {
		return err
	}
	if head.Offset >= offset {
		return errSuperseded
	}
	numbered := func(yield func(ledger.Event, error) bool) {
		var node int32
		for create, err := range creates {
			create.Late = true
			if create.NodeID, node = node, node+1; !yield(create, err) {
				return
			}
		}
	}
	last, err := w.writeParts(ctx, head.ix+1, offset, numbered)
	if err != nil {
		return err
	}
	return w.publishParts(ctx, head.ix+1, last, arrivalsSQL, checkpoint)
}

// writeParts commits the creates that only add rows. It returns those that replace a witnessed
// one, since readers see that row and DiscardSnapshot could not bring it back.
func (w *Writer) writeParts(ctx context.Context, ix, offset int64, creates iter.Seq2[ledger.Event, error]) (ledger.Transaction, error) {
	last := ledger.Transaction{Offset: offset}
	group, both := errgroup.WithContext(ctx)
	parts := make(chan []ledger.Event)
	group.Go(func() error {
		defer close(parts)
		return split(both, creates, parts)
	})
	group.Go(func() error {
		for part := range parts {
			replacing, err := w.writePart(both, ix, ledger.Transaction{Offset: offset, Events: part})
			if err != nil {
				return fmt.Errorf("store the active contracts at offset %d: %w", offset, err)
			}
			last.Events = append(last.Events, replacing...)
		}
		return nil
	})
	err := group.Wait()
	return last, err
}

// publishParts adds the last part and shows them all to readers. The insert takes ix and offset, and may add their transaction.
func (w *Writer) publishParts(ctx context.Context, ix int64, part ledger.Transaction, insert string, checkpoint json.RawMessage) error {
	var transactions, contracts int
	err := w.store.exclusively(ctx, func(tx pgx.Tx) error {
		batch, err := w.partRows(ctx, tx, part)
		if err != nil {
			return err
		}
		if err := batch.copyPart(ctx, tx, ix, part); err != nil {
			return err
		}
		var last pgx.Batch
		last.Queue(insert, ix, part.Offset)
		last.Queue("SELECT __publish_watermark()")
		last.Queue("SELECT count(*), (SELECT count(*) FROM __events WHERE tx_ix = $1) FROM __transactions WHERE ix = $1", ix).
			QueryRow(func(row pgx.Row) error { return row.Scan(&transactions, &contracts) })
		if err := tx.SendBatch(ctx, &last).Close(); err != nil {
			return err
		}
		return w.saveIn(ctx, tx, checkpoint)
	})
	if err != nil || transactions == 0 {
		return err
	}
	w.result.Transactions++
	w.result.Events += contracts
	w.result.LatestOffset = part.Offset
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

func (w *Writer) writePart(ctx context.Context, ix int64, part ledger.Transaction) (replacing []ledger.Event, err error) {
	if err := w.Register(ctx, []ledger.Transaction{part}); err != nil {
		return nil, err
	}
	err = w.store.exclusively(ctx, func(tx pgx.Tx) error {
		batch, err := w.partRows(ctx, tx, part)
		if err != nil {
			return err
		}
		adding := ledger.Transaction{Offset: part.Offset}
		adding.Events, replacing = batch.byWitnessed(part.Events)
		return batch.copyPart(ctx, tx, ix, adding)
	})
	return replacing, err
}

func (w *Writer) partRows(ctx context.Context, tx pgx.Tx, part ledger.Transaction) (*rows, error) {
	head, err := w.headIn(ctx, tx)
	if err != nil {
		return nil, err
	}
	return w.newRows(ctx, tx, head, []ledger.Transaction{part})
}

func (r *rows) copyPart(ctx context.Context, tx pgx.Tx, ix int64, part ledger.Transaction) error {
	if err := r.addEvents(ix, &part); err != nil {
		return err
	}
	return r.copyInto(ctx, tx)
}
