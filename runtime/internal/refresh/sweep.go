package refresh

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/connect"
)

// sweepInterval is the pause between a follower's scans for redactions.
const sweepInterval = time.Minute

// sweep erases what the sources have redacted, in one short transaction for each stretch of history.
func (r *run) sweep(ctx context.Context) error {
	rows, _ := r.pool.Query(ctx, "SELECT name FROM cindex_internal.sources ORDER BY name")
	sources, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, source := range sources {
		for from := new(int64); from != nil && err == nil; {
			err = r.pool.QueryRow(ctx, "SELECT cindex_internal.sweep($1, $2)", source, *from).Scan(&from)
		}
	}
	return err
}

// sweepAndFinish ends a run that does not follow. Erasing a record makes halted indexes due again.
func (r *run) sweepAndFinish(ctx context.Context) error {
	for err := r.sweep(ctx); err != nil; err = r.sweep(ctx) {
		if err := r.recover(ctx, err); err != nil {
			return err
		}
	}
	if r.notes.failure() == nil {
		return nil
	}
	return r.loop(ctx)
}

// keepSweeping runs beside a follower's loop, so that a long scan delays no window.
func (r *run) keepSweeping(ctx context.Context) {
	var retries backoff
	for pause := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if err := r.sweep(ctx); err == nil || ctx.Err() != nil {
			retries.reset()
			pause = sweepInterval
		} else {
			pause = retries.next()
			r.Logger.Warn("the scan for redactions was interrupted; trying again", "error", connect.Explain(err))
		}
	}
}
