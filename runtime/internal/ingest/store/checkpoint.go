package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// Checkpoint is where a source continues.
type Checkpoint struct {
	// Value is the last one committed. It is nil in a store that the source has not written to.
	Value json.RawMessage
	// Rewound means that a reset has since removed transactions, so Value is ahead of the store's Head.
	Rewound bool
}

// Checkpoint reads the source's checkpoint. It fails if another source filled the store.
// After Claim no other writer can move it.
func (w *Writer) Checkpoint(ctx context.Context) (saved Checkpoint, err error) {
	err = w.store.inSchema(ctx, func(tx pgx.Tx) error {
		saved, err = w.checkpointIn(ctx, tx)
		return err
	})
	return saved, err
}

func (w *Writer) checkpointIn(ctx context.Context, tx pgx.Tx) (saved Checkpoint, err error) {
	var source string
	var filled bool
	if err := tx.QueryRow(ctx, checkpointSQL).Scan(&source, (*[]byte)(&saved.Value), &saved.Rewound, &filled); err != nil {
		return saved, err
	}
	if filled && source != w.options.Source {
		const local = "a file or a synthetic ledger"
		return saved, fmt.Errorf("the store in schema %q was filled from %s, and cannot continue from %s: ingest into another database",
			w.store.schema, cmp.Or(source, local), cmp.Or(w.options.Source, local))
	}
	return saved, nil
}

// SaveCheckpoint commits a checkpoint with no events. Nil changes nothing.
// While Write runs, put a ledger.Progress in its stream instead.
func (w *Writer) SaveCheckpoint(ctx context.Context, value json.RawMessage) error {
	if value == nil {
		return nil
	}
	if err := w.Claim(ctx); err != nil {
		return err
	}
	return w.store.exclusively(ctx, func(tx pgx.Tx) error {
		if _, err := w.headIn(ctx, tx); err != nil {
			return err
		}
		return w.saveIn(ctx, tx, value)
	})
}

// headIn fails if this is no longer the store's writer.
func (w *Writer) headIn(ctx context.Context, tx pgx.Tx) (Head, error) {
	head, err := scanHead(tx.QueryRow(ctx, headSQL))
	if err == nil && head.writerID != w.id {
		err = errSuperseded
	}
	return head, err
}

func (w *Writer) saveIn(ctx context.Context, tx pgx.Tx, value json.RawMessage) error {
	if value == nil {
		return nil
	}
	_, err := tx.Exec(ctx, "INSERT INTO __cindex_source VALUES ($1, $2) ON CONFLICT (source) DO UPDATE SET checkpoint = $2, rewound = false",
		w.options.Source, []byte(value))
	return err
}
