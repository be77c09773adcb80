package pg

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const firstPause, longestPause = 100 * time.Millisecond, 2 * time.Second

// Outlast repeats work for as long as it fails in a way that may pass, and logs each such failure.
func Outlast(ctx context.Context, logger *slog.Logger, work func(context.Context) error) error {
	return pace.NewBackoff(firstPause, longestPause).Retry(ctx, func() (bool, error) {
		err := work(ctx)
		return Passing(err), err
	}, func(err error, pause time.Duration) {
		logger.Warn("waiting for the database", "error", err, "after", pause.Round(time.Millisecond))
	})
}

// Writable reports whether the database takes writes. It asks in a new session, since an old one can have kept its setting.
func Writable(ctx context.Context, pool *pgxpool.Pool) (writable bool, err error) {
	conn, err := Beside(ctx, pool)
	if err != nil {
		return false, err
	}
	defer func() { _ = conn.Close(ctx) }()
	err = conn.QueryRow(ctx, "SELECT NOT current_setting('transaction_read_only')::boolean").Scan(&writable)
	return writable, err
}
