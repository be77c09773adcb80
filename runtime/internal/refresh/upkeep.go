package refresh

import (
	"context"
	"time"
)

// upkeepInterval is the pause between a follower's looks at database indexes and retention.
const upkeepInterval = time.Second

// upkeep builds the database indexes of generations that have caught up, and lets them take over.
func (r *run) upkeep(ctx context.Context) error {
	var err error
	// Taking over pruned rows can cost a generation some of its database indexes again.
	for wanted := true; wanted && err == nil; {
		err = r.pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM cindex_internal.awaiting_indexes($1))", r.Names).Scan(&wanted)
		if wanted && err == nil {
			err = r.asOnlyBuilder(ctx, r.buildIndexes)
		}
	}
	if err == nil {
		// No window waits for this, so it can wait longer for parties' readers than a swap does.
		_, err = r.pool.Exec(ctx, "SELECT cindex_internal.update_party_views('3s')")
	}
	return err
}

// retain applies retention. It is a task of its own, since a build can wait for other sessions.
func (r *run) retain(ctx context.Context) (err error) {
	if r.Follow {
		err = r.scanBeforeBases(ctx)
	}
	for more := true; more && err == nil; {
		err = r.pool.QueryRow(ctx, "SELECT cindex_internal.retain($1)", r.Names).Scan(&more)
	}
	return err
}
