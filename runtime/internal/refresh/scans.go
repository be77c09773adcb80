package refresh

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// redactionInterval is the pause between a follower's scans for redactions.
const redactionInterval = time.Minute

// eraseRedacted erases what the sources have redacted.
func (r *run) eraseRedacted(ctx context.Context) error {
	var unseen *string
	if err := r.pool.QueryRow(ctx, "SELECT cindex_internal.begin_redaction_scan()::text").Scan(&unseen); err != nil {
		return err
	}
	if unseen != nil {
		if err := r.scan(ctx, "SELECT cindex_internal.find_redactions($1, $2)"); err != nil {
			return err
		}
		if _, err := r.pool.Exec(ctx, "SELECT cindex_internal.end_redaction_scan($1::text::xid8)", unseen); err != nil {
			return err
		}
	}
	return r.warnOfBases(ctx)
}

// compare finds the changes to a source's history that leave no other trace, when the catalog says that this is due.
func (r *run) compare(ctx context.Context) error {
	return r.scan(ctx, "SELECT cindex_internal.compare_history($1, $2)")
}

// scan runs a query over each source's history, in one short transaction for each stretch of it.
func (r *run) scan(ctx context.Context, query string) error {
	rows, _ := r.pool.Query(ctx, "SELECT name FROM cindex_internal.sources ORDER BY name")
	sources, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, source := range sources {
		for from := new(int64); from != nil && err == nil; {
			batch := withoutTimeLimit()
			batch.Queue(query, source, *from).QueryRow(func(row pgx.Row) error { return row.Scan(&from) })
			err = r.pool.SendBatch(ctx, batch).Close()
		}
	}
	return err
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
