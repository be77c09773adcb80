package pg

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

var (
	//go:embed session.sql
	sessionSQL string
	//go:embed at_work.sql
	atWorkSQL string
)

const terminateSQL = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
	WHERE pid = $1::bigint AND backend_start <= $2::timestamptz AND pg_postmaster_start_time() = $3::timestamptz`

// A session is what is known of the server's end of a connection.
type session struct {
	// pooled: a pooler stands in between, and may run each transaction in another session.
	pooled bool
	pid    int64
	// These tell the session from a later one with the same process id, and from one on another server.
	begunBy, serverStart time.Time
	config               *pgx.ConnConfig
}

// beginSession sets up a new connection. It leaves a pooler's sessions as they are, since others share them.
func beginSession(ctx context.Context, conn *pgx.Conn) (s session, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var isolation string
	s.pid, s.config = int64(conn.PgConn().PID()), conn.Config()
	err = conn.QueryRow(ctx, sessionSQL, pgx.QueryExecModeExec, s.pid).Scan(&s.pooled, &isolation, &s.serverStart, &s.begunBy, nil)
	if err == nil && s.pooled && isolation != "read committed" {
		role := pgx.Identifier{s.config.User}.Sanitize()
		err = fmt.Errorf("%w: run ALTER ROLE %s SET default_transaction_isolation = 'read committed', and have the pooler reconnect", errIsolation, role)
	}
	return s, err
}

var errIsolation = errors.New("behind a pooler cindex cannot choose the isolation level of its sessions")

// atWork is false if the session is gone or waits for its client, or if the server cannot be reached.
// A server that refuses to say, as for too many connections, is at least alive.
func (s session) atWork(ctx context.Context) (working bool) {
	err := s.fromOutside(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, atWorkSQL, pgx.QueryExecModeExec, s.pid, s.begunBy, s.serverStart, s.pooled).Scan(&working)
	})
	return working || Code(err) != ""
}

// terminate frees the locks of a session that has lost its client, if the server can be reached.
func (s session) terminate(ctx context.Context) {
	if s.pooled {
		return
	}
	_ = s.fromOutside(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, terminateSQL, pgx.QueryExecModeExec, s.pid, s.begunBy, s.serverStart)
		return err
	})
}

func (s session) fromOutside(ctx context.Context, ask func(context.Context, *pgx.Conn) error) error {
	ctx, cancel := context.WithTimeout(ctx, max(s.config.ConnectTimeout, connectTimeout))
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, s.config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return ask(ctx, conn)
}
