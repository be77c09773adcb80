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
	// concurrency is how many requests a server has open to one endpoint.
	concurrency = 32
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
	failuresOfOutage = 2 * concurrency
)

// courier sends the queued deliveries of one webhook. Only run's goroutine touches the fields below the gap.
type courier struct {
	*hook
	server   string
	slots    chan struct{}
	outcomes chan outcome
	// stoppedAt is when the endpoint last asked for no more requests, in Unix nanoseconds.
	stoppedAt atomic.Int64
	failing   atomic.Int64
	sending   sync.WaitGroup

	held            map[int64]struct{}
	unsettled       []outcome
	renewed, probed time.Time
}

func newCourier(h *hook, server string) *courier {
	return &courier{hook: h, server: server, slots: make(chan struct{}, concurrency), outcomes: make(chan outcome, maxHeld), held: map[int64]struct{}{}}
}

func (c *courier) run(ctx context.Context) {
	for ctx.Err() == nil {
		if err := c.step(ctx); err != nil {
			c.complain(ctx, "cannot work on the queue", err)
			pace.Wait(ctx, poll)
		}
		c.await(ctx)
	}
	c.handBack(context.WithoutCancel(ctx))
}

func (c *courier) step(ctx context.Context) error {
	if err := c.settle(ctx); err != nil {
		return err
	}
	if len(c.held) > 0 && time.Since(c.renewed) > leaseTime/4 {
		c.renewed = time.Now()
		if _, err := c.db.Exec(ctx, statement("renew"), c.ids(), c.server, leaseTime); err != nil {
			return err
		}
	}
	return c.take(ctx)
}

// ids is never nil, which would be NULL.
func (c *courier) ids() []int64 { return slices.AppendSeq([]int64{}, maps.Keys(c.held)) }

// await returns when there may be something to settle or to take.
func (c *courier) await(ctx context.Context) {
	limit := time.After(poll)
	for {
		select {
		case o := <-c.outcomes:
			if c.unsettled = append(c.unsettled, o); len(c.unsettled) == len(c.held) || len(c.unsettled) >= maxHeld/2 {
				return
			}
			if len(c.unsettled) == 1 {
				limit = time.After(gather)
			}
		case <-c.queued:
			return
		case <-limit:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (c *courier) settle(ctx context.Context) error {
	if len(c.unsettled) == 0 {
		return nil
	}
	if _, err := c.db.Exec(ctx, "SELECT cindex_internal.settle_deliveries($1, $2, $3)", c.name, c.server, c.unsettled); err != nil {
		return err
	}
	for _, o := range c.unsettled {
		delete(c.held, o.ID)
		if o.Gone || o.State == dead {
			c.logger.Warn("a delivery failed for good", "delivery", o.ID, "answer", o.Attempt.String(), "webhook_disabled", o.Gone)
		}
	}
	c.unsettled = c.unsettled[:0]
	return nil
}

func (c *courier) take(ctx context.Context) error {
	room, probe := maxHeld-len(c.held), c.failing.Load() >= failuresOfOutage
	if probe {
		if time.Since(c.probed) < time.Second {
			return nil
		}
		room, c.probed = concurrency-len(c.held), time.Now()
	}
	if room <= 0 {
		return nil
	}
	at := time.Now()
	rows, _ := c.db.Query(ctx, "SELECT * FROM cindex_internal.take_deliveries($1, $2, $3, $4, $5, $6, $7) ORDER BY 1",
		c.name, c.settings, c.server, room, leaseTime, c.ids(), probe)
	leases, err := pgx.CollectRows(rows, pgx.RowToStructByPos[lease])
	if err != nil || len(leases) == 0 {
		return err
	}
	for _, l := range leases {
		c.held[l.ID] = struct{}{}
	}
	c.sending.Go(func() { c.sendAll(ctx, leases, at) })
	return nil
}

// sendAll gives exactly one outcome for each lease.
func (c *courier) sendAll(ctx context.Context, leases []lease, taken time.Time) {
	bodies, err := c.bodies(ctx, leases)
	if err != nil {
		c.complain(ctx, "cannot read the queued events", err)
	}
	// The time that reading took is not held against them, or a slow database would stop all deliveries.
	fresh, cancel := context.WithTimeout(ctx, max(freshFor-time.Since(taken), poll))
	defer cancel()
	for _, l := range leases {
		switch body, found := bodies[l.EventID]; {
		case err != nil:
			c.outcomes <- l.unsent(pending, time.Second)
		case !found:
			c.outcomes <- l.unsent(withdrawn, 0)
		case !c.enter(fresh, taken):
			c.outcomes <- l.unsent(pending, 0)
		default:
			c.sending.Go(func() {
				c.outcomes <- c.send(ctx, l, body)
				<-c.slots
			})
		}
	}
}

// enter waits for a slot, and reports whether a request may start.
func (c *courier) enter(fresh context.Context, taken time.Time) bool {
	select {
	case <-fresh.Done():
		return false
	case c.slots <- struct{}{}:
	}
	if fresh.Err() != nil || taken.UnixNano() < c.stoppedAt.Load() {
		<-c.slots
		return false
	}
	return true
}

func (c *courier) send(ctx context.Context, l lease, body []byte) outcome {
	attempt := c.sender.send(ctx, l.EventID, body)
	if attempt.Status == 0 && ctx.Err() != nil {
		o := l.unsent(pending, 0)
		attempt.Error, o.Attempt = "the server stopped, and may have sent the request", &attempt
		return o
	}
	o := c.policy.judge(l, attempt)
	if attempt.succeeded() {
		c.failing.Store(0)
	} else if c.failing.Add(1) == failuresOfOutage {
		c.logger.Warn("the endpoint keeps failing: slowing down until it answers", "answer", attempt.String())
		c.stoppedAt.Store(time.Now().UnixNano())
	}
	if o.Gone || o.Pause {
		c.stoppedAt.Store(time.Now().UnixNano())
	}
	return o
}

// handBack spares other servers the wait for this one's leases to end.
func (c *courier) handBack(ctx context.Context) {
	c.sending.Wait()
	for len(c.outcomes) > 0 {
		c.unsettled = append(c.unsettled, <-c.outcomes)
	}
	ctx, cancel := context.WithTimeout(ctx, leaseTime)
	defer cancel()
	if err := c.settle(ctx); err != nil {
		c.logger.Warn("stopping with deliveries unrecorded: they will be sent again", "error", err)
	}
	c.sender.client.CloseIdleConnections()
}
