package refresh

import (
	"context"
	"maps"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// A window is one transaction's work: taking some generations to an offset.
type window struct {
	Source   string
	Batch    []int32
	ToOffset int64
	CaughtUp bool
	Together bool
	// AheadOf is set when the window begins where one that is still running will end.
	AheadOf *int64

	err error
}

// prepare records where PQS is, so that CALL cindex.refresh() and the status view find it too.
func (r *run) prepare(ctx context.Context) error {
	if err := pg.CheckCatalog(ctx, r.pool); err != nil {
		return err
	}
	return r.pool.QueryRow(ctx, `
		SELECT cindex_internal.check_names($1), cindex_internal.with_tied($1), cindex_internal.use_schema('pqs', nullif($2, '')),
			(SELECT coalesce(jsonb_object_agg(name, resets), '{}') FROM cindex_internal.sources)`,
		r.Names, r.PQSSchema).Scan(nil, &r.Names, nil, &r.notes.seenResets)
}

// withoutTimeLimit starts a transaction for work that cannot be made smaller, as a window can: a rewind, a swap or a scan.
func withoutTimeLimit() *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue("SELECT set_config('statement_timeout', '0', true)")
	return batch
}

// plan checks the sources, and returns the windows that are due.
func (r *run) plan(ctx context.Context) ([]*window, error) {
	var targets map[string]int64
	var now time.Time
	sources := withoutTimeLimit()
	sources.Queue("SELECT cindex_internal.check_sources($1), now()", catalog.Version).QueryRow(func(row pgx.Row) error { return row.Scan(&targets, &now) })
	sources.Queue("SELECT name, resets, rewound_to FROM cindex_internal.sources WHERE resets > 0 ORDER BY name").Query(r.notes.resets)
	if err := r.pool.SendBatch(ctx, sources).Close(); err != nil {
		return nil, err
	}
	retryBefore := now.Add(-retryInterval)
	if !r.Follow {
		if r.began == nil {
			r.began = &now
		}
		// The targets of the first check hold, so that a run ends although the ledger does not.
		maps.Copy(targets, r.targets)
		r.targets, retryBefore = targets, *r.began
	}

	var due []*window
	batch := &pgx.Batch{}
	batch.Queue("SELECT * FROM cindex_internal.due_windows($1, $2, nullif($3, 0), $4, true, $5)", targets, r.Names, r.Window, retryBefore, r.pending()).
		Query(func(rows pgx.Rows) (err error) {
			due, err = pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[window])
			return err
		})
	batch.Queue("SELECT * FROM cindex_internal.notes($1)", r.Names).Query(r.notes.update)
	err := r.pool.SendBatch(ctx, batch).Close()
	return due, err
}

// store commits a window. Records that need gojq are answered in between, inside the same transaction.
func (r *run) store(ctx context.Context, w *window) error {
	return pgx.BeginFunc(ctx, r.pool, func(tx pgx.Tx) error {
		for asking, aheadOf := w.Batch, w.AheadOf; len(asking) > 0; aheadOf = nil {
			err := tx.QueryRow(ctx, "SELECT cindex_internal.advance($1, $2, $3, $4, $5, true, $6)", catalog.Version, w.Source, asking, w.ToOffset, w.CaughtUp, aheadOf).
				Scan(&asking)
			if err != nil {
				return err
			}
			for _, generation := range asking {
				if err := r.fallback.answer(ctx, tx, generation); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
