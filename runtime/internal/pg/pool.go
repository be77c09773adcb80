package pg

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	defaultConns   = 16
	connectTimeout = 10 * time.Second
)

// LazyPool connects to url when it is first used, directly or through a pooler. Sessions run at READ COMMITTED.
func LazyPool(ctx context.Context, url string) (*pgxpool.Pool, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultConns
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if _, named := config.ConnConfig.RuntimeParams["application_name"]; !named {
		config.ConnConfig.RuntimeParams["application_name"] = "cindex"
	}
	// The driver needs these two, whatever the database or the role has set. Poolers pass them on.
	config.ConnConfig.RuntimeParams["DateStyle"], config.ConnConfig.RuntimeParams["standard_conforming_strings"] = "ISO", "on"
	return newPool(ctx, config)
}

// Pool is LazyPool that fails if it cannot connect now.
func Pool(ctx context.Context, url string) (*pgxpool.Pool, error) {
	pool, err := LazyPool(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := pool.Ping(ctx); err != nil {
		pool.Close()
		return nil, fmt.Errorf("cannot reach the PQS database: %w", err)
	}
	return pool, nil
}

// Connect opens one connection, as those of a Pool are opened. The caller closes it.
func Connect(ctx context.Context, url string) (*pgx.Conn, error) {
	pool, err := Pool(ctx, url)
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	return conn.Hijack(), nil
}

// Beside opens a connection like those of pool, which does not count against its limit. The caller closes it.
func Beside(ctx context.Context, pool *pgxpool.Pool) (*pgx.Conn, error) {
	config := pool.Config()
	if err := config.BeforeConnect(ctx, config.ConnConfig); err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, err
	}
	if err := config.AfterConnect(ctx, conn); err != nil {
		_ = conn.Close(ctx)
		return nil, err
	}
	return conn, nil
}
