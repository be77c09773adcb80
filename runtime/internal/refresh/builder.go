package refresh

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

// The server ends the lock of a builder that has not been heard from for three intervals.
const (
	renewInterval = 5 * time.Second
	beginBuilding = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '15s'"
)

var errHeldUp = errors.New("the process that builds database indexes is waiting for an open transaction")

// asOnlyBuilder runs build while no other process builds database indexes, because one that is being built
// looks like one that failed. A transaction holds the lock, since a pooler does not keep a session. It uses
// the simple protocol and never waits in the database, so it keeps no snapshot for CONCURRENTLY to wait for.
func (r *run) asOnlyBuilder(ctx context.Context, build func(context.Context) error) error {
	conn, err := pg.Beside(ctx, r.pool)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	if err := lockBuilding(ctx, conn); err != nil {
		return err
	}
	built := make(chan error, 1)
	building, stop := context.WithCancel(ctx)
	defer stop()
	go func() { built <- build(building) }()
	for {
		select {
		case err := <-built:
			_, _ = conn.Exec(ctx, "ROLLBACK") // If this fails, closing the connection ends the lock.
			return err
		case <-time.After(renewInterval):
			if err := conn.Ping(ctx); err != nil {
				stop()
				<-built
				return err
			}
		}
	}
}

func lockBuilding(ctx context.Context, conn *pgx.Conn) error {
	for {
		if _, err := conn.Exec(ctx, beginBuilding); err != nil {
			return err
		}
		var locked, heldUp bool
		err := conn.QueryRow(ctx, "SELECT cindex_internal.try_lock_builder(), EXISTS (SELECT FROM cindex_internal.build_blockers)", pgx.QueryExecModeSimpleProtocol).
			Scan(&locked, &heldUp)
		if err != nil || locked {
			return err
		}
		if heldUp {
			return errHeldUp
		}
		if _, err := conn.Exec(ctx, "ROLLBACK"); err != nil {
			return err
		}
		if !pace.Wait(ctx, pollInterval) {
			return ctx.Err()
		}
	}
}
