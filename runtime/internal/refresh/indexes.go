package refresh

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/cindex-project/cindex/runtime/internal/pg"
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

// buildIndexes takes steps until none is left, for the generations that are paused or for the others.
func (r *run) buildIndexes(ctx context.Context, paused bool) error {
	for {
		var steps []indexStep
		batch := &pgx.Batch{}
		batch.Queue("SELECT set_config('statement_timeout', '0', true)")
		batch.Queue("SELECT * FROM cindex_internal.next_indexes($1, $2, $3)", r.Names, r.Follow, paused).Query(func(rows pgx.Rows) (err error) {
			steps, err = pgx.CollectRows(rows, pgx.RowToStructByPos[indexStep])
			return err
		})
		err := r.pool.SendBatch(ctx, batch).Close()
		switch {
		case err != nil:
			return err
		case len(steps) == 0:
			return pg.ExecUnlimited(ctx, r.pool, "SELECT cindex_internal.swap_ready()")
		case r.Follow:
			err = r.takeStep(ctx, steps[0])
		default:
			err = r.shareSteps(ctx, steps)
		}
		if err != nil {
			return err
		}
	}
}

// shareSteps gives the steps to the workers.
func (r *run) shareSteps(ctx context.Context, steps []indexStep) error {
	queue := make(chan indexStep, len(steps))
	for _, step := range steps {
		queue <- step
	}
	close(queue)
	var workers errgroup.Group
	for range min(r.Workers, int(r.pool.Stat().MaxConns())) {
		workers.Go(func() error {
			for step := range queue {
				if err := r.takeStep(ctx, step); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

func (r *run) takeStep(ctx context.Context, step indexStep) error {
	began := time.Now()
	err := pg.ExecUnlimited(ctx, r.pool, step.Statement)
	r.rest(ctx, began)
	switch pg.Code(err) {
	case tooLong:
		_, err = r.pool.Exec(ctx, "SELECT cindex_internal.skip_index($1, $2)", step.Generation, step.Name)
	case nameTaken, nameConflict:
		// Another process has built it.
		return nil
	case tableGone:
		// The generation or the rollup was dropped after the steps were listed.
		return nil
	}
	return err
}
