// Package runtime is everything that cindex does against a database once the
// migrations are installed: refreshing indexes, reporting on them and serving
// them. It also owns the local store that stands in for PQS. It reads only the
// catalog, never a filter file.
package runtime

import (
	"context"
	"log/slog"
	"maps"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

// Options says how to reach the PQS database.
type Options struct {
	// URL is a PostgreSQL connection string. When it is empty the PG* variables apply.
	URL string
	// PQSSchema is the schema that PQS lives in. When it is empty the database must have exactly one.
	PQSSchema string
	// Params are the configured values of the filters' parameters. Refresh stores
	// those that have no value yet, and fails if one differs from the stored one.
	Params map[string]string
	// Logger receives structured logs. Nil discards them.
	Logger *slog.Logger
}

// Database is a pool of connections to a PQS database. It is safe for concurrent use.
type Database struct {
	pool    *pgxpool.Pool
	options Options
}

// Open connects to the database. It needs no migration to be installed.
func Open(ctx context.Context, options Options) (*Database, error) {
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	options.Params = maps.Clone(options.Params)
	pool, err := pg.Pool(ctx, options.URL)
	if err != nil {
		return nil, err
	}
	return &Database{pool: pool, options: options}, nil
}

// Close waits for work in progress and closes the connections.
func (d *Database) Close() { d.pool.Close() }
