package pg

import (
	"context"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// The keys of what a connection carries.
const (
	sessionKey = "session"
	unfitKey   = "unfit"
)

// A connector sets up the connections of one pool.
type connector struct {
	// pooled is set once a connection has met a pooler.
	pooled atomic.Bool
}

func (c *connector) attach(config *pgxpool.Config) {
	config.BeforeConnect, config.AfterConnect = c.before, c.after
	config.PrepareConn = func(_ context.Context, conn *pgx.Conn) (bool, error) {
		return conn.PgConn().CustomData()[unfitKey] != true, nil
	}
}

// before keeps a connection through a pooler from naming its statements, which live in one session.
func (c *connector) before(_ context.Context, config *pgx.ConnConfig) error {
	if c.pooled.Load() && config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return nil
}

// after marks a connection that was opened before the pooler was known of. The pool replaces it unused.
func (c *connector) after(ctx context.Context, conn *pgx.Conn) error {
	s, err := beginSession(ctx, conn)
	if err != nil {
		return err
	}
	data := conn.PgConn().CustomData()
	if data[sessionKey] = s; s.pooled {
		c.pooled.Store(true)
		data[unfitKey] = conn.Config().DefaultQueryExecMode == pgx.QueryExecModeCacheStatement
	}
	return nil
}

// Pooled reports whether conn leads through a pooler, so that nothing lasts beyond a transaction.
func Pooled(conn *pgx.Conn) bool {
	s, _ := conn.PgConn().CustomData()[sessionKey].(session)
	return s.pooled
}
