package refresh

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/connect"
	"github.com/cindex-project/cindex/runtime/internal/pace"
)

const (
	// upkeepInterval is the pause between a follower's looks at database indexes and retention.
	upkeepInterval = time.Second
	// tooLong is the SQLSTATE of a value that does not fit a database index.
	tooLong = "54000"
)

// upkeep builds the database indexes of generations that have caught up, lets them take over, and applies retention.
func (r *run) upkeep(ctx context.Context) error {
	var err error
	// Taking over pruned rows can cost a generation some of its database indexes again.
	for wanted := true; wanted && err == nil; {
		err = r.pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM cindex_internal.awaiting_indexes($1))", r.Names).Scan(&wanted)
		if wanted && err == nil {
			err = r.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error { return r.buildIndexes(ctx, conn) })
		}
	}
	for more := true; more && err == nil; {
		err = r.pool.QueryRow(ctx, "SELECT cindex_internal.retain($1)", r.Names).Scan(&more)
	}
	return err
}

// buildIndexes holds a session lock, because an index that another process is building looks like one that failed.
// It never waits for the lock in the database, where that builder's CONCURRENTLY would wait for it in turn.
func (r *run) buildIndexes(ctx context.Context, conn *pgxpool.Conn) error {
	// Closing the connection ends the lock, however this returns.
	defer func() { _ = conn.Conn().Close(ctx) }()
	for locked := false; !locked; {
		if err := conn.QueryRow(ctx, "SELECT pg_try_advisory_lock(1667853924, 2)").Scan(&locked); err != nil {
			return err
		}
		if !locked && !pace.Wait(ctx, pollInterval) {
			return ctx.Err()
		}
	}
	for {
		var generation *int32
		var name, statement *string
		err := conn.QueryRow(ctx, "SELECT * FROM cindex_internal.next_index($1, $2)", r.Names, r.Follow).Scan(&generation, &name, &statement)
		if err != nil {
			return err
		}
		if statement == nil {
			_, err = conn.Exec(ctx, "SELECT cindex_internal.swap_ready()")
			return err
		}
		began := time.Now()
		_, err = conn.Exec(ctx, *statement)
		r.rest(ctx, began)
		if connect.Code(err) == tooLong {
			_, err = conn.Exec(ctx, "SELECT cindex_internal.forgo_index($1, $2)", generation, name)
		}
		if err != nil {
			return err
		}
	}
}
