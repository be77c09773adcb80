package webhook

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const (
	// maxHeld is how many deliveries of one endpoint a server has in memory.
	maxHeld = 512

	leaseTime = 3 * time.Second
	// freshFor is how soon after it was taken a delivery must be sent. Later it is given back: another
	// server may have room, a redaction may have come, or this one may have been frozen and lost the lease.
	freshFor = 2 * time.Second
	poll     = 200 * time.Millisecond
	// gather is how long an outcome waits for others to share its commit.
	gather = 20 * time.Millisecond

	// After this many failures in a row the endpoint gets only one round of requests a second.
	failuresOfOutage = 2 * maxOpen
)

// worker sends the queued deliveries of one webhook. Only run's goroutine touches the fields below the gap.
type worker struct {
	*hook
	server   string
	throttle *throttle
	outcomes chan outcome
	// stoppedAt is when the endpoint last asked for no more requests, in Unix nanoseconds.
	stoppedAt atomic.Int64
	failing   atomic.Int64
	sending   sync.WaitGroup

	held            map[int64]struct{}
	unsettled       []outcome
	renewed, probed time.Time
}

func newWorker(h *hook, server string) *worker {
	return &worker{hook: h, server: server, throttle: newThrottle(h.sender.client.Timeout), outcomes: make(chan outcome, maxHeld), held: map[int64]struct{}{}}
}

func (w *worker) run(ctx context.Context) {
	for ctx.Err() == nil {
		if err := w.step(ctx); err != nil {
			w.logError(ctx, "cannot work on the queue", err)
			pace.Wait(ctx, poll)
		}
		w.await(ctx)
	}
	w.releaseLeases(context.WithoutCancel(ctx))
}

func (w *worker) step(ctx context.Context) error {
	if err := w.settle(ctx); err != nil {
		return err
	}
	if len(w.held) > 0 && time.Since(w.renewed) > leaseTime/4 {
		w.renewed = time.Now()
		if _, err := w.db.Exec(ctx, statement("renew"), w.ids(), w.server, leaseTime); err != nil {
			return err
		}
	}
	return w.take(ctx)
}

// ids is never nil, which would be NULL.
func (w *worker) ids() []int64 { return slices.AppendSeq([]int64{}, maps.Keys(w.held)) }

// await returns when there may be something to settle or to take.
func (w *worker) await(ctx context.Context) {
	limit := time.After(poll)
	for {
		select {
		case o := <-w.outcomes:
			if w.unsettled = append(w.unsettled, o); len(w.unsettled) == len(w.held) || len(w.unsettled) >= maxHeld/2 {
				return
			}
			if len(w.unsettled) == 1 {
				limit = time.After(gather)
			}
		case <-w.queued:
			return
		case <-limit:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (w *worker) settle(ctx context.Context) error {
	if len(w.unsettled) == 0 {
		return nil
	}
	if _, err := w.db.Exec(ctx, "SELECT cindex_internal.settle_deliveries($1, $2, $3)", w.name, w.server, w.unsettled); err != nil {
		return err
	}
	for _, o := range w.unsettled {
		delete(w.held, o.ID)
		if o.Gone || o.State == dead {
			w.logger.Warn("a delivery failed for good", "delivery", o.ID, "answer", o.Attempt.String(), "webhook_disabled", o.Gone)
		}
	}
	w.unsettled = w.unsettled[:0]
	return nil
}

func (w *worker) take(ctx context.Context) error {
	room, probe := maxHeld-len(w.held), w.failing.Load() >= failuresOfOutage
	if probe {
		if time.Since(w.probed) < time.Second {
			return nil
		}
		room, w.probed = maxOpen-len(w.held), time.Now()
	}
	if room <= 0 {
		return nil
	}
	at := time.Now()
	rows, _ := w.db.Query(ctx, "SELECT * FROM cindex_internal.take_deliveries($1, $2, $3, $4, $5, $6, $7) ORDER BY 1",
		w.name, w.settings, w.server, room, leaseTime, w.ids(), probe)
	leases, err := pgx.CollectRows(rows, pgx.RowToStructByPos[lease])
	if err != nil || len(leases) == 0 {
		return err
	}
	for _, l := range leases {
		w.held[l.ID] = struct{}{}
	}
	w.sending.Go(func() { w.sendAll(ctx, leases, at) })
	return nil
}

// sendAll gives exactly one outcome for each lease.
func (w *worker) sendAll(ctx context.Context, leases []lease, taken time.Time) {
	bodies, err := w.bodies(ctx, leases)
	if w.progress.read(err); err != nil {
		w.logError(ctx, "cannot read the queued events", err)
	}
	// The time that reading took is not held against them, or a slow database would stop all deliveries.
	fresh, cancel := context.WithTimeout(ctx, max(freshFor-time.Since(taken), poll))
	defer cancel()
	for _, l := range leases {
		switch body, found := bodies[l.EventID]; {
		case err != nil:
			w.outcomes <- l.unsent(pending, time.Second)
		case !found:
			w.outcomes <- l.unsent(withdrawn, 0)
		case !w.acquireSlot(fresh, taken):
			w.outcomes <- l.unsent(pending, 0)
		default:
			f := w.throttle.begin()
			w.sending.Go(func() {
				o := w.send(ctx, l, body)
				w.throttle.end(f, *o.Attempt, l.Failures == 0)
				w.outcomes <- o
			})
		}
	}
}

// acquireSlot waits for a slot, and reports whether a request may start.
func (w *worker) acquireSlot(fresh context.Context, taken time.Time) bool {
	if !w.throttle.acquire(fresh) {
		return false
	}
	if fresh.Err() != nil || taken.UnixNano() < w.stoppedAt.Load() {
		w.throttle.release()
		return false
	}
	return true
}

func (w *worker) send(ctx context.Context, l lease, body []byte) outcome {
	attempt := w.sender.send(ctx, l.EventID, body)
	if attempt.Status == 0 && ctx.Err() != nil {
		o := l.unsent(pending, 0)
		attempt.Error, o.Attempt = "the server stopped, and may have sent the request", &attempt
		return o
	}
	o := w.policy.outcomeOf(l, attempt)
	if attempt.succeeded() {
		w.failing.Store(0)
	} else if w.failing.Add(1) == failuresOfOutage {
		w.logger.Warn("the endpoint keeps failing: slowing down until it answers", "answer", attempt.String())
		w.stoppedAt.Store(time.Now().UnixNano())
	}
	if o.Gone || o.Pause > 0 {
		w.stoppedAt.Store(time.Now().UnixNano())
	}
	return o
}

// releaseLeases spares other servers the wait for this one's leases to end.
func (w *worker) releaseLeases(ctx context.Context) {
	w.sending.Wait()
	for len(w.outcomes) > 0 {
		w.unsettled = append(w.unsettled, <-w.outcomes)
	}
	ctx, cancel := context.WithTimeout(ctx, leaseTime)
	defer cancel()
	if err := w.settle(ctx); err != nil {
		w.logger.Warn("stopping with deliveries unrecorded: they will be sent again", "error", err)
	}
	w.sender.client.CloseIdleConnections()
}
