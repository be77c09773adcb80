package store

import (
	"context"
	_ "embed"
	"encoding/json"

	"github.com/jackc/pgx/v5"
)

//go:embed sql/empty.sql
var emptySQL string

// Empty removes every transaction, so that the source can deliver them again from
// a checkpoint. The statement also commits with that. The writer must have claimed the store.
func (w *Writer) Empty(ctx context.Context, checkpoint json.RawMessage, also string) error {
	return w.store.exclusively(ctx, func(tx pgx.Tx) error {
		if _, err := w.headIn(ctx, tx); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, emptySQL+also); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, "INSERT INTO __watermark (instance_id) VALUES ($1)", w.id); err != nil {
			return err
		}
		return w.saveIn(ctx, tx, checkpoint)
	})
}
