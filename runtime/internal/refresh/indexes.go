package refresh

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

// The SQLSTATEs that building a database index can end in.
const (
	tooLong      = "54000"
	nameTaken    = "42P07"
	nameConflict = "23505"
	tableGone    = "42P01"
)

// An indexStep creates or drops one database index.
type indexStep struct {
	Generation      int32
	Name, Statement string
}

// buildIndexes holds a session lock, because an index that another process is building looks like one that failed.
// It never waits for the lock in the database, where that builder's CONCURRENTLY would wait for it in turn.
func (r *run) buildIndexes(ctx context.Context, conn *pgxpool.Conn) error {
	defer func() {
		// Closing the connection ends the lock too, and loses the plans that it has kept.
		if _, err := conn.Exec(ctx, "SELECT pg_advisory_unlock_all()"); err != nil {
			_ = conn.Conn().Close(ctx)
		}
	}()
	for locked := false; !locked; {
		if err := conn.QueryRow(ctx, "SELECT pg_try_advisory_lock(1667853924, 2)").Scan(&locked); err != nil {
			return err
		}
		if !locked && !pace.Wait(ctx, pollInterval) {
			return ctx.Err()
		}
	}
	for {
		rows, _ := conn.Query(ctx, "SELECT * FROM cindex_internal.next_indexes($1, $2)", r.Names, r.Follow)
		steps, err := pgx.CollectRows(rows, pgx.RowToStructByPos[indexStep])
		switch {
		case err != nil:
			return err
		case len(steps) == 0:
			_, err = conn.Exec(ctx, "SELECT cindex_internal.swap_ready()")
			return err
		case r.Follow:
			err = r.takeStep(ctx, conn, steps[0])
		default:
			err = r.shareSteps(ctx, conn, steps)
		}
		if err != nil {
			return err
		}
	}
}

// shareSteps gives the steps to the workers, of which the first has conn.
func (r *run) shareSteps(ctx context.Context, conn pg.Querier, steps []indexStep) error {
	queue := make(chan indexStep, len(steps))
	for _, step := range steps {
		queue <- step
	}
	close(queue)
	var workers errgroup.Group
	for range min(r.Workers, int(r.pool.Stat().MaxConns())) {
		own := conn
		workers.Go(func() error {
			for step := range queue {
				if err := r.takeStep(ctx, own, step); err != nil {
					return err
				}
			}
			return nil
		})
		conn = r.pool
	}
	return workers.Wait()
}

func (r *run) takeStep(ctx context.Context, conn pg.Querier, step indexStep) error {
	began := time.Now()
	_, err := conn.Exec(ctx, step.Statement)
	r.rest(ctx, began)
	switch pg.Code(err) {
	case tooLong:
		_, err = conn.Exec(ctx, "SELECT cindex_internal.skip_index($1, $2)", step.Generation, step.Name)
	case nameTaken, nameConflict:
		// The statement of a killed process's worker outlived its lock, and has built it.
		return nil
	case tableGone:
		// The generation or the rollup was dropped after the steps were listed.
		return nil
	}
	return err
}
