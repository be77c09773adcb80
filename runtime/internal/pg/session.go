package pg

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

//go:embed session.sql
var sessionSQL string

// A session is what is known of the server's end of a connection.
type session struct {
	// pooled: a pooler stands in between, and may run each transaction in another session.
	pooled bool
}

// beginSession sets up a new connection. It leaves a pooler's sessions as they are, since others share them.
func beginSession(ctx context.Context, conn *pgx.Conn) (s session, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var isolation string
	err = conn.QueryRow(ctx, sessionSQL, pgx.QueryExecModeExec, int64(conn.PgConn().PID())).Scan(&s.pooled, &isolation, nil)
	if err == nil && s.pooled && isolation != "read committed" {
		role := pgx.Identifier{conn.Config().User}.Sanitize()
		err = fmt.Errorf("%w: run ALTER ROLE %s SET default_transaction_isolation = 'read committed', and have the pooler reconnect", errIsolation, role)
	}
	return s, err
}

var errIsolation = errors.New("behind a pooler cindex cannot choose the isolation level of its sessions")
