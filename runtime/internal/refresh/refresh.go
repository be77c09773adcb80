// Package refresh drives the catalog's routines, which decide and store each
// window. It adds what SQL cannot do alone: several windows at once, following,
// retrying, and gojq for the columns and records that have no SQL form.
package refresh

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

const (
	pollInterval = 100 * time.Millisecond
	// retryInterval is how often a follower tries a halted or waiting index again.
	retryInterval = 2 * time.Second

	firstPause, longestPause = 50 * time.Millisecond, 2 * time.Second
	// maxFailures is how many failures in a row end a run that does not follow: about a minute's worth.
	maxFailures = 45
)

// A run is one call of Run. Only its loop touches it; windows report through done.
type run struct {
	Options
	pool     *pgxpool.Pool
	fallback *fallback
	notes    notes
	retries  *pace.Backoff
	// targets and began are where each source stood, and when, as a run that does not follow started.
	targets map[string]int64
	began   *time.Time
	running []*window
	// inOrder marks the generations that run no window ahead for now.
	inOrder map[int32]bool
	done    chan *window
	// committed is called after windows have committed.
	committed func()
}

// Run brings the indexes to the latest offset of their sources, or keeps them
// there until ctx ends. Unless it follows, its error names each index that stopped.
func Run(ctx context.Context, pool *pgxpool.Pool, bindParameters func(context.Context) error, options Options) error {
	r := &run{Options: options.withDefaults(), pool: pool, fallback: &fallback{}, notes: notes{logger: options.Logger, follows: options.Follow}, done: make(chan *window)}
	began := time.Now()
	r.inOrder, r.retries = map[int32]bool{}, pace.NewBackoff(firstPause, longestPause)
	often := rate.Sometimes{Interval: progressInterval}
	r.committed = func() { often.Do(func() { r.reportProgress(ctx) }) }
	defer r.reportProgress(ctx)
	if err := r.begin(ctx, bindParameters); err != nil {
		return pg.Explain(err)
	}
	windows, cancel := context.WithCancel(ctx)
	var tasks sync.WaitGroup
	var err error
	if r.Follow {
		tasks.Go(func() { r.repeat(windows, "the scan for redactions", redactionInterval, r.eraseRedacted) })
		tasks.Go(func() { r.repeat(windows, "the comparison with the source", upkeepInterval, r.compare) })
		tasks.Go(func() { r.repeat(windows, "the upkeep of database indexes", upkeepInterval, r.indexServing) })
		tasks.Go(func() { r.repeat(windows, "the finishing of new versions", upkeepInterval, r.finishVersions) })
		tasks.Go(func() {
			r.repeat(windows, "the upkeep of views", upkeepInterval, func(ctx context.Context) error {
				_, err := r.tendViews(ctx)
				return err
			})
		})
		tasks.Go(func() { r.repeat(windows, "retention", upkeepInterval, r.retain) })
		err = r.loop(windows)
	} else {
		err = r.once(windows)
	}
	cancel()
	tasks.Wait()
	for range r.running {
		<-r.done
	}
	switch {
	case r.Follow && ctx.Err() != nil:
		return nil
	case err != nil:
		return pg.Explain(err)
	}
	r.notes.log(r.notes.current, nil)
	if err = r.notes.failure(); err == nil {
		r.Logger.Info("refreshed", "offsets", r.targets, "took", time.Since(began).Round(time.Millisecond))
	}
	return err
}

// begin prepares the run. A follower waits for a database that is down or read-only.
func (r *run) begin(ctx context.Context, bindParameters func(context.Context) error) error {
	prepare := func(ctx context.Context) error {
		if err := bindParameters(ctx); err != nil {
			return err
		}
		return r.prepare(ctx)
	}
	if !r.Follow {
		return prepare(ctx)
	}
	return pg.Outlast(ctx, r.Logger, prepare)
}

func (r *run) loop(ctx context.Context) error {
	for {
		due, err := r.plan(ctx)
		if err == nil {
			if len(due) == 0 && len(r.running) == 0 {
				r.retries.Reset()
				if !r.Follow {
					return nil
				}
			}
			if !r.start(ctx, due) {
				err = r.await(ctx)
			}
		}
		if err != nil {
			if err := r.recover(ctx, err); err != nil {
				return err
			}
		}
	}
}

// await waits for a window to end, or until it is time for a follower to look again.
func (r *run) await(ctx context.Context) error {
	var poll <-chan time.Time
	if r.Follow {
		wait := pollInterval
		if slices.ContainsFunc(r.running, func(w *window) bool { return w.Together }) {
			// The next look matters when that window ends.
			wait *= 5
		}
		poll = time.After(wait)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-poll:
		return nil
	case w := <-r.done:
		return r.ended(w)
	}
}

// recover waits before the next attempt, or returns the error that ends the run.
// A follower outlasts anything but an upgrade of the catalog, since PQS may be upgrading or re-reading.
func (r *run) recover(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := pg.CheckCatalog(ctx, r.pool); errors.Is(err, catalog.ErrVersion) {
		return err
	}
	if !r.Follow && (!pg.Passing(cause) || r.retries.Failures() >= maxFailures) {
		return cause
	}
	wait := r.retries.NextBackOff()
	r.Logger.Warn("refresh interrupted; trying again", "error", pg.Explain(cause), "after", wait.Round(time.Millisecond))
	pace.Wait(ctx, wait)
	return ctx.Err()
}
