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

// scanBeforeBases scans once for each new generation whose rollups will have bases. A redaction that
// is first found afterwards is taken for one that they count, although the record was never stored.
func (r *run) scanBeforeBases(ctx context.Context) error {
	var newest int32
	err := r.pool.QueryRow(ctx, `
		SELECT coalesce(max(id), 0) FROM cindex_internal.generations AS g
		WHERE id > $1 AND phase <> 'retired' AND cindex_internal.keeps_bases(g)`, r.scannedFor).Scan(&newest)
	if err != nil || newest == 0 {
		return err
	}
	if err = r.eraseRedacted(ctx); err == nil {
		r.scannedFor = newest
	}
	return err
}
