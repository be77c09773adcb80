package verify

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const (
	waiterInterval = 200 * time.Millisecond
	waiterSQL      = `SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'relation' AND NOT granted AND $1::integer = ANY (pg_blocking_pids(pid)))`
)

var errGaveWay = errors.New("verify kept giving way to sessions that needed its tables, as PQS does for a new package; run it again")

// givingWay runs work in tx, and ends it if another session waits for a table that tx has read.
// PQS's writer does when it registers a template, and must not wait for a whole run.
func givingWay(ctx context.Context, pool *pgxpool.Pool, tx pgx.Tx, work func(context.Context) error) error {
	var pid int32
	if err := tx.QueryRow(ctx, "SELECT pg_backend_pid()").Scan(&pid); err != nil {
		return err
	}
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for pace.Wait(working, waiterInterval) {
			var waited bool
			if pool.QueryRow(working, waiterSQL, pid).Scan(&waited) == nil && waited {
				stop(errGaveWay)
			}
		}
	}()
	err := work(working)
	if err != nil && errors.Is(context.Cause(working), errGaveWay) {
		return errGaveWay
	}
	return err
}
