package access

import (
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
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

// Refusals records refused requests, at a bounded rate and in bounded space.
type Refusals struct {
	db     pg.Querier
	logger *slog.Logger
	// Callers with no valid token have a quota of their own, so that they cannot drown out the others.
	known, unknown quota
}

type quota struct {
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
	err := audit.Record(ctx, r.db, audit.Entry{Actor: subject, Action: "refused", Target: target, Detail: reason})
	if err == nil {
		_, err = r.db.Exec(ctx, trimSQL, subject == "", keptRefusals)
	}
	if err != nil {
		r.logger.Warn("refused a request", "actor", subject, "target", target, "detail", reason, "audit_error", err)
	}
}
