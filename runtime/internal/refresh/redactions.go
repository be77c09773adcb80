package refresh

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// redactionInterval is the pause between a follower's scans for redactions.
const redactionInterval = time.Minute

// eraseRedacted erases what the sources have redacted, in one short transaction for each stretch of history.
func (r *run) eraseRedacted(ctx context.Context) error {
	rows, _ := r.pool.Query(ctx, "SELECT name FROM cindex_internal.sources ORDER BY name")
	sources, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, source := range sources {
		for from := new(int64); from != nil && err == nil; {
			err = r.pool.QueryRow(ctx, "SELECT cindex_internal.find_redactions($1, $2, $3)", source, *from, r.began).Scan(&from)
		}
	}
	if err != nil {
		return err
	}
	return r.warnOfBases(ctx)
}

// warnOfBases logs what no scan can erase, each time, until an operator has dealt with it.
func (r *run) warnOfBases(ctx context.Context) error {
	var name, message string
	rows, _ := r.pool.Query(ctx, "SELECT name, message FROM cindex_internal.redacted_bases()")
	_, err := pgx.ForEachRow(rows, []any{&name, &message}, func() error {
		r.Logger.Warn(message, "index", name)
		return nil
	})
	return err
}
