package refresh

import (
	"context"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

// once is a run that does not follow. The scans come before any window, since what they find can call for a new version.
// Upkeep can swap an index, so it is followed by another look at what is due.
func (r *run) once(ctx context.Context) error {
	look := func(ctx context.Context) error {
		_, err := r.plan(ctx)
		return err
	}
	for _, stage := range [][]func(context.Context) error{{look, r.eraseRedacted, r.compare}, {r.compare, r.upkeep}, {r.retain, r.upkeep}} {
		for _, step := range stage {
			for err := step(ctx); err != nil; err = step(ctx) {
				if err := r.recover(ctx, err); err != nil {
					return err
				}
			}
		}
		if err := r.loop(ctx); err != nil {
			return err
		}
	}
	return nil
}

// repeat runs a task beside a follower's loop, so that a long one delays no window.
func (r *run) repeat(ctx context.Context, what string, interval time.Duration, task func(context.Context) error) {
	retries := pace.NewBackoff(firstPause, longestPause)
	for wait := time.Duration(0); pace.Wait(ctx, wait); {
		if err := task(ctx); err == nil || ctx.Err() != nil {
			retries.Reset()
			wait = interval
		} else {
			wait = retries.NextBackOff()
			r.Logger.Warn(what+" was interrupted; trying again", "error", pg.Explain(err))
		}
	}
}
