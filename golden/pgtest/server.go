package pgtest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/cluster"
)

// TimeZone is the zone of every test database. It is 5:45 ahead of UTC.
const TimeZone = "Asia/Kathmandu"

// Settings are the server's parameters. TestMain may change or replace them.
var Settings = map[string]string{
	"timezone": TimeZone, "bytea_output": "escape",
	// The data has to survive a crash of the server, but not of the machine.
	"fsync": "off", "full_page_writes": "off",
}

// KeptDir is a folder in which the cluster lasts from run to run. TestMain may set it.
var KeptDir string

var (
	primary    *cluster.Cluster
	primaryDir string
	admin      *pgxpool.Pool
)

// start runs on first use, so tests without a database pay nothing.
var start = sync.OnceValue(func() (err error) {
	ctx := context.Background()
	if primaryDir, err = clusterDir(); err != nil {
		return err
	}
	if primary, err = cluster.Open(ctx, primaryDir); err != nil {
		return err
	}
	if err := primary.Start(ctx, Settings); err != nil {
		return err
	}
	if admin, err = pgxpool.New(ctx, primary.URL()+"&pool_max_conns=16"); err != nil {
		return err
	}
	return dropLeftovers(ctx)
})

func clusterDir() (string, error) {
	if KeptDir == "" {
		return os.MkdirTemp("", "cindex-postgres-")
	}
	dir, err := filepath.Abs(filepath.Join(KeptDir, "cluster"))
	return dir, errors.Join(err, os.MkdirAll(dir, 0o755))
}

// dropLeftovers drops the databases that an earlier run did not mean to keep.
func dropLeftovers(ctx context.Context) error {
	rows, _ := admin.Query(ctx, `SELECT 'DROP DATABASE ' || datname FROM pg_database WHERE datname ~ '^(test|template)_\d+$'`)
	drops, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, drop := range drops {
		_, failure := admin.Exec(ctx, drop)
		err = errors.Join(err, failure)
	}
	return err
}

func stop() (err error) {
	if admin != nil {
		if KeptDir != "" {
			// Stopping is a crash, and the next run should have nothing to replay.
			_, err = admin.Exec(context.Background(), "CHECKPOINT")
		}
		admin.Close()
	}
	if primary != nil {
		primary.Stop()
	}
	if KeptDir != "" {
		return err
	}
	return os.RemoveAll(primaryDir)
}

// Crash stops PostgreSQL as a crash would, and starts it again on the same port. It ends
// the sessions of every test, so the calling test must not be parallel.
func Crash(t testing.TB) {
	t.Helper()
	must(t, start())
	primary.Stop()
	admin.Reset()
	must(t, primary.Start(t.Context(), Settings))
}
