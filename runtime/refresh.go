package runtime

import (
	"cmp"
	"context"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/refresh"
)

const (
	defaultWorkers   = 2
	progressInterval = 200 * time.Millisecond
)

// Status is the state of every index. It marshals as `cindex status --json` prints it.
type Status = status.Report

// IndexStatus is the state of one index.
type IndexStatus = status.Index

// MissingRange is a range of offsets that an index may lack.
type MissingRange = status.Range

// RefreshOptions says what to refresh, and how.
type RefreshOptions struct {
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
	// Progress, if set, receives the status a few times a second while rows are being stored.
	Progress func(Status)
}

// Refresh brings indexes to the latest offset of PQS. Each window commits its rows
// and its cursor together, so it may be interrupted, or run twice at once, at any
// time. The error names each index that stopped; the others are brought up to date
// all the same. A follower logs such things instead, and returns nil when ctx ends.
func (d *Database) Refresh(ctx context.Context, options RefreshOptions) error {
	if len(options.Names) == 0 {
		options.Names = nil
	}
	if err := d.bindParameters(ctx); err != nil {
		return err
	}
	if options.Duty > 0 && options.Duty < 1 {
		options.Workers = 1
	}
	var reported time.Time
	progress := func() {
		if options.Progress == nil || time.Since(reported) < progressInterval {
			return
		}
		reported = time.Now()
		// A status that cannot be read only costs one update of a progress bar.
		if report, err := d.Status(ctx); err == nil {
			options.Progress(report)
		}
	}
	err := refresh.Run(ctx, d.pool, refresh.Options{
		Names: options.Names, Follow: options.Follow, Workers: cmp.Or(max(options.Workers, 0), defaultWorkers),
		Duty: options.Duty, Window: max(options.Window, 0), PQSSchema: d.options.PQSSchema, Logger: d.options.Logger, Progress: progress,
	})
	reported = time.Time{}
	progress()
	return err
}

// Status reports how each index stands.
func (d *Database) Status(ctx context.Context) (Status, error) {
	report, err := status.Read(ctx, d.pool)
	return report, pg.Explain(err)
}
