package pg

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"
)

// The keys of what a connection carries.
const (
	sessionKey = "session"
	unfitKey   = "unfit"
)

// A connector sets up the connections of one pool, and has them replaced when they have outlived their use.
type connector struct {
	// pooled is set once a connection has met a pooler.
	pooled atomic.Bool
	pool   atomic.Pointer[pgxpool.Pool]
	resets rate.Sometimes
}

func newPool(ctx context.Context, config *pgxpool.Config) (*pgxpool.Pool, error) {
	c := &connector{resets: rate.Sometimes{Interval: time.Second}}
	config.ConnConfig.DialFunc, config.ConnConfig.BuildFrontend = dialSockets(config.ConnConfig.DialFunc), watchedFrontend
	keep := config.ConnConfig.OnPgError
	config.ConnConfig.OnPgError = func(conn *pgconn.PgConn, failure *pgconn.PgError) bool {
		if failure.Code != readOnly {
			return keep(conn, failure)
		}
		// A session stays read-only after the database's default has changed back, or after a failover has left its server behind.
		c.reset()
		return false
	}
	config.BeforeConnect, config.AfterConnect = c.before, c.after
	config.PrepareConn = func(_ context.Context, conn *pgx.Conn) (bool, error) {
		return conn.PgConn().CustomData()[unfitKey] != true, nil
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	c.pool.Store(pool)
	return pool, err
}

// reset replaces all connections, since what has happened to one has most likely happened to the others.
func (c *connector) reset() {
	if pool := c.pool.Load(); pool != nil {
		c.resets.Do(pool.Reset)
	}
}

func (c *connector) watch(ctx context.Context, socket *socket, s session) {
	if socket.awaitSilence(s.atWork) {
		c.reset()
		socket.abandon()
		s.terminate(ctx)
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
	go c.watch(context.WithoutCancel(ctx), socketOf(conn.PgConn().Conn()), s)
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
