package refresh

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
)

const (
	defaultWorkers   = 2
	progressInterval = 200 * time.Millisecond
)

// Options says what to refresh, and how.
type Options struct {
	// Names are the indexes to refresh. None means all.
	Names []string
	// Follow keeps the indexes current until the context ends.
	Follow bool
	// Workers is how many windows of a backfill run at once. Zero means 2.
	Workers int
	// Duty is the share of the time, from 0 to 1, that a backfill may keep the database busy. Below
	// 1 it runs one window at a time and rests in between. Zero means no limit.
	Duty float64
	// Window fixes the transactions in a window. Zero sizes each to take about half a second.
	Window int
	// Progress, if set, receives the status a few times a second while rows are being stored, and at the end.
	Progress func(status.Report)

	PQSSchema string
	Logger    *slog.Logger
}

func (o Options) withDefaults() Options {
	if len(o.Names) == 0 {
		o.Names = nil // The routines take NULL for all.
	}
	if o.Duty > 0 && o.Duty < 1 {
		o.Workers = 1
	}
	o.Workers, o.Window = cmp.Or(max(o.Workers, 0), defaultWorkers), max(o.Window, 0)
	return o
}

func (r *run) reportProgress(ctx context.Context) {
	if r.Progress == nil {
		return
	}
	// A status that cannot be read only costs one update of a progress bar.
	if report, err := status.Read(ctx, r.pool); err == nil {
		r.Progress(report)
	}
}
