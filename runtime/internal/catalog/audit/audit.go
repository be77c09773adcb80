// Package audit writes and reads the audit log: who changed access or deliveries, and who was refused.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

// Entry is a line of the audit log. The database gives it ID and At.
type Entry struct {
	ID     int64     `json:"id"`
	At     time.Time `json:"at"`
	Actor  string    `json:"actor"`
	Action string    `json:"action"`
	Target string    `json:"target"`
	Detail string    `json:"detail"`
}

// SQLActor is the actor of a change that no token asked for: the database role that the pool connects as.
func SQLActor(pool *pgxpool.Pool) string { return "sql:" + pool.Config().ConnConfig.User }

// Record adds an entry to the audit log. Give it the transaction of the change that it describes.
func Record(ctx context.Context, db pg.Querier, entry Entry) error {
	_, err := db.Exec(ctx, "INSERT INTO cindex_internal.audit (actor, action, target, detail) VALUES ($1, $2, $3, $4)",
		storable(entry.Actor), entry.Action, storable(entry.Target), storable(entry.Detail))
	return err
}

func storable(text string) string {
	return fmt.Sprintf("%.500s", strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD"))
}

// List returns up to limit entries, newest first. Unless before is zero, their ids are below it.
func List(ctx context.Context, db pg.Querier, before int64, limit int) ([]Entry, error) {
	rows, _ := db.Query(ctx, "SELECT id, at, actor, action, target, detail FROM cindex_internal.audit WHERE id < $1 ORDER BY id DESC LIMIT $2",
		cmp.Or(before, math.MaxInt64), limit)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (Entry, error) {
		entry, err := pgx.RowToStructByPos[Entry](row)
		entry.At = entry.At.UTC()
		return entry, err
	})
}
