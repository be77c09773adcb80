package refresh

import (
	"context"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

// finish ends a run that does not follow. Erasing a record makes halted indexes due again,
// and upkeep can swap an index, so each is followed by another look at what is due.
func (r *run) finish(ctx context.Context) error {
	for _, task := range []func(context.Context) error{r.eraseRedacted, r.upkeep, r.retain} {
		for err := task(ctx); err != nil; err = task(ctx) {
			if err := r.recover(ctx, err); err != nil {
				return err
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
