package access

import (
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/time/rate"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

const (
	keptRefusals      = 10_000
	refusalsPerSecond = 5
	refusalBurst      = 100
	recordTimeout     = 2 * time.Second
)

//go:embed sql/trim.sql
var trimSQL string

// Entry is a line of the audit log. The database gives it ID and At.
type Entry struct {
	ID     int64     `json:"id"`
	At     time.Time `json:"at"`
	Actor  string    `json:"actor"`
	Action string    `json:"action"`
	Target string    `json:"target"`
	Detail string    `json:"detail"`
}

// SQLActor is the actor of a change that no token asked for: the database role that tx connected as.
func SQLActor(tx pgx.Tx) string { return "sql:" + tx.Conn().Config().User }

// Record adds an entry to the audit log. Give it the transaction of the change that it describes.
func Record(ctx context.Context, db pg.Querier, entry Entry) error {
	_, err := db.Exec(ctx, "INSERT INTO cindex_internal.audit (actor, action, target, detail) VALUES ($1, $2, $3, $4)",
		storable(entry.Actor), entry.Action, storable(entry.Target), storable(entry.Detail))
	return err
}

func storable(text string) string {
	return fmt.Sprintf("%.500s", strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD"))
}

// Audit returns the newest entries whose id is below before, newest first.
func Audit(ctx context.Context, db pg.Querier, before int64, limit int) ([]Entry, error) {
	rows, _ := db.Query(ctx, "SELECT id, at, actor, action, target, detail FROM cindex_internal.audit WHERE id < $1 ORDER BY id DESC LIMIT $2", before, limit)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (Entry, error) {
		entry, err := pgx.RowToStructByPos[Entry](row)
		entry.At = entry.At.UTC()
		return entry, err
	})
}

// Refusals records refused requests, at a bounded rate and in bounded space.
type Refusals struct {
	db     pg.Querier
	logger *slog.Logger
	// Callers with no valid token have a ration of their own, so that they cannot drown out the others.
	known, unknown ration
}

type ration struct {
	limiter *rate.Limiter
	skipped atomic.Int64
}

// NewRefusals writes to db, or to logger when db takes no write, as a replica does not.
func NewRefusals(db pg.Querier, logger *slog.Logger) *Refusals {
	r := &Refusals{db: db, logger: logger}
	r.known.limiter, r.unknown.limiter = rate.NewLimiter(refusalsPerSecond, refusalBurst), rate.NewLimiter(refusalsPerSecond, refusalBurst)
	return r
}

// Add records that subject, which may be empty, was refused target. No argument may hold a token.
func (r *Refusals) Add(ctx context.Context, subject, target, reason string) {
	share := &r.known
	if subject == "" {
		share = &r.unknown
	}
	if !share.limiter.Allow() {
		share.skipped.Add(1)
		return
	}
	if skipped := share.skipped.Swap(0); skipped > 0 {
		reason += fmt.Sprintf("; %d earlier refusals were not recorded", skipped)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	err := Record(ctx, r.db, Entry{Actor: subject, Action: "refused", Target: target, Detail: reason})
	if err == nil {
		_, err = r.db.Exec(ctx, trimSQL, subject == "", keptRefusals)
	}
	if err != nil {
		r.logger.Warn("refused a request", "actor", subject, "target", target, "detail", reason, "audit_error", err)
	}
}
