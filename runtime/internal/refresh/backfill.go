package refresh

import (
	"context"
	"slices"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// pending maps each backfill that may run another window to the offset that its running ones will reach.
func (r *run) pending() map[int32]int64 {
	offsets := map[int32]int64{}
	for _, w := range r.running {
		if id := w.Batch[0]; !w.Together && !r.inOrder[id] {
			offsets[id] = max(offsets[id], w.ToOffset)
		}
	}
	return offsets
}

// start runs the due windows that there is room for. Indexes that have caught up have a place
// of their own, so that a backfill never delays them. True: a worker is left for a window ahead.
func (r *run) start(ctx context.Context, due []*window) (again bool) {
	for _, w := range due {
		rivals := 0
		for _, other := range r.running {
			if w.AheadOf == nil {
				w.Batch = slices.DeleteFunc(w.Batch, func(id int32) bool { return slices.Contains(other.Batch, id) })
			}
			if other.Together == w.Together && (!w.Together || other.Source == w.Source) {
				rivals++
			}
		}
		if len(w.Batch) == 0 || rivals >= r.Workers || (w.Together && rivals > 0) {
			continue
		}
		r.running = append(r.running, w)
		if !w.Together {
			again = rivals+1 < r.Workers
		}
		go func() {
			began := time.Now()
			if w.err = r.store(ctx, w); !w.Together {
				r.rest(ctx, began)
			}
			r.done <- w
		}()
	}
	return again
}

// rest pauses for long enough that the work since began was the share Duty of the time.
func (r *run) rest(ctx context.Context, began time.Time) {
	if r.Duty > 0 && r.Duty < 1 {
		pace.Wait(ctx, time.Duration(float64(time.Since(began))*(1/r.Duty-1)))
	}
}

// ended returns the error of a window. One that was out of order has only wasted its
// work, and its index goes on in order until a window succeeds.
func (r *run) ended(w *window) error {
	r.running = slices.DeleteFunc(r.running, func(other *window) bool { return other == w })
	if r.inOrder[w.Batch[0]] = pg.Code(w.err) == catalog.OutOfOrder; r.inOrder[w.Batch[0]] {
		return nil
	}
	if w.err == nil {
		r.retries.Reset()
		r.committed()
	}
	return w.err
}
