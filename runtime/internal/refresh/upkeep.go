package refresh

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// upkeepInterval is the pause between a follower's looks at database indexes and retention.
const upkeepInterval = time.Second

// upkeep builds all database indexes that are due, and fills views, for a run that does not follow. Each can wait for the other.
func (r *run) upkeep(ctx context.Context) (err error) {
	for again := true; again && err == nil; {
		if err = r.finishVersions(ctx); err == nil {
			err = r.indexServing(ctx)
		}
		if err == nil {
			again, err = r.tendViews(ctx)
		}
	}
	return err
}

// tendViews takes the steps that are due for views and logs, and reports whether there were any.
func (r *run) tendViews(ctx context.Context) (stepped bool, err error) {
	for {
		var more bool
		began, batch := time.Now(), withoutTimeLimit()
		batch.Queue("SELECT cindex_internal.tend_views($1, coalesce($2, now() - $3::interval))", r.Names, r.began, retryInterval).
			QueryRow(func(row pgx.Row) error { return row.Scan(&more) })
		if err := r.pool.SendBatch(ctx, batch).Close(); err != nil || !more {
			return stepped, err
		}
		stepped = true
		r.rest(ctx, began)
	}
}

// finishVersions builds the database indexes that new versions wait for, and lets them take over.
// It takes no lock and builds nothing concurrently, so no other session's snapshot holds it up.
func (r *run) finishVersions(ctx context.Context) error {
	if err := r.whileAwaited(ctx, true, func(ctx context.Context) error { return r.buildIndexes(ctx, true) }); err != nil {
		return err
	}
	// No window waits for this, so it can wait longer for parties' readers than a swap does.
	_, err := r.pool.Exec(ctx, "SELECT cindex_internal.update_party_views('3s')")
	return err
}

// indexServing builds the database indexes of tables that take windows. It does not queue behind a builder that another session holds up.
func (r *run) indexServing(ctx context.Context) error {
	err := r.whileAwaited(ctx, false, func(ctx context.Context) error {
		return r.asOnlyBuilder(ctx, func(ctx context.Context) error { return r.buildIndexes(ctx, false) })
	})
	if errors.Is(err, errHeldUp) {
		return nil
	}
	return err
}

// whileAwaited repeats build, since taking over pruned rows can cost a generation some of its database indexes again.
func (r *run) whileAwaited(ctx context.Context, paused bool, build func(context.Context) error) (err error) {
	for wanted := true; wanted && err == nil; {
		err = r.pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM cindex_internal.awaiting_indexes($1, $2))", r.Names, paused).Scan(&wanted)
		if wanted && err == nil {
			err = build(ctx)
		}
	}
	return err
}

// retain applies retention. It is a task of its own, since a build can wait for other sessions.
func (r *run) retain(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		err = r.pool.QueryRow(ctx, "SELECT cindex_internal.retain($1)", r.Names).Scan(&more)
	}
	return err
}
