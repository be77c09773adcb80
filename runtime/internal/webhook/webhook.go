// Package webhook delivers the feed's events to HTTP endpoints: the durable queue
// that servers share, signing, retries, and the rules on where a request may go.
package webhook

import (
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"

	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

//go:embed sql
var statements embed.FS

func statement(name string) string {
	text, _ := statements.ReadFile("sql/" + name + ".sql") // The names are constants.
	return string(text)
}

// Dispatcher is one server's share of the deliveries.
type Dispatcher struct{ hooks []*hook }

// hook is the webhook of one subscription. Hooks share nothing but the pool, so that none can hold up another.
type hook struct {
	name         string
	subscription feed.Subscription
	settings     []byte
	db           *pgxpool.Pool
	feed         *feed.Feed
	sender       *sender
	policy       policy
	logger       *slog.Logger
	errorLog     rate.Sometimes
	progress     progress
	// queued wakes the worker.
	queued chan struct{}
	// superseded is what inForce last logged. Only fill's goroutine touches it.
	superseded bool
}

// New checks the destinations and secrets of the feed's subscriptions. The feed must read
// from primary: on a replica that lags, a queued event would look as if it had been withdrawn.
func New(primary *pgxpool.Pool, events *feed.Feed, allow []string, logger *slog.Logger) (*Dispatcher, error) {
	g, err := newGuard(allow)
	if err != nil {
		return nil, err
	}
	d := &Dispatcher{}
	for _, s := range events.Subscriptions() {
		if s.Webhook == nil {
			continue
		}
		h := &hook{
			name: s.Name, subscription: s, settings: s.Settings(), db: primary, feed: events, policy: policyOf(s.Webhook),
			logger: logger.With("subscription", s.Name), errorLog: rate.Sometimes{Interval: 10 * time.Second}, queued: make(chan struct{}, 1),
		}
		keys := secretsOf(s.Webhook)
		if err = keys.reload(); err == nil {
			h.sender, err = newSender(g, s.Webhook.URL, keys, cmp.Or(s.Webhook.Timeout, defaultTimeout))
		}
		if err != nil {
			return nil, fmt.Errorf("the webhook of subscription %s: %w", s.Name, err)
		}
		d.hooks = append(d.hooks, h)
	}
	return d, nil
}

func policyOf(w *feed.Webhook) policy {
	first := cmp.Or(w.MinBackoff, defaultMinBackoff)
	longest := cmp.Or(w.MaxBackoff, max(first, defaultMaxBackoff))
	return policy{minBackoff: min(first, longest), maxBackoff: longest, maxAttempts: cmp.Or(w.MaxAttempts, defaultMaxAttempts)}
}

func secretsOf(w *feed.Webhook) *secrets {
	return &secrets{read: func() (string, error) {
		current, err := w.Secret.Read()
		if err != nil || w.Previous.IsZero() {
			return current, err
		}
		previous, err := w.Previous.Read()
		return current + " " + previous, err
	}}
}

// Open follows the storing of some subscriptions. It fixes the starting point of each webhook that the database has not seen.
func (d *Dispatcher) Open(ctx context.Context, stored []feed.Subscription) error {
	for _, h := range d.hooks {
		if !slices.ContainsFunc(stored, func(s feed.Subscription) bool { return s.Name == h.name }) {
			continue
		}
		if err := h.open(ctx); err != nil {
			return fmt.Errorf("starting the webhook of subscription %s: %w", h.name, err)
		}
	}
	return nil
}

func (h *hook) open(ctx context.Context) (err error) {
	var start feed.Cursor
	if h.subscription.Start == feed.FromNow {
		if start, err = h.feed.Head(ctx, h.selection()); err != nil {
			return err
		}
	}
	_, err = h.db.Exec(ctx, statement("open"), h.name, start.String())
	return err
}

// Run delivers until ctx ends. It outlasts any failure. Changed wakes it when there may be new events.
func (d *Dispatcher) Run(ctx context.Context, changed func() <-chan struct{}) {
	var running sync.WaitGroup
	server := rand.Text()
	for _, h := range d.hooks {
		running.Go(func() { h.fill(ctx, changed) })
		running.Go(func() { h.maintain(ctx) })
		running.Go(func() { newWorker(h, server).run(ctx) })
	}
	running.Wait()
}

// inForce logs each change of its answer. The database would refuse this server's work anyway.
func (h *hook) inForce(ctx context.Context) (bool, error) {
	inForce, err := h.subscription.InForce(ctx, h.db)
	if err != nil || inForce != h.superseded {
		return inForce, err
	}
	if h.superseded = !inForce; h.superseded {
		h.logger.Warn("this server stops delivering a subscription that was changed or ended elsewhere: restart it with the new configuration")
	} else {
		h.logger.Info("this server delivers the subscription again, since its settings are back")
	}
	return inForce, nil
}

func (h *hook) selection() feed.Selection {
	return feed.Selection{Subscriptions: []string{h.name}, Stored: true}
}

// bodies reads the events as they are now, by id.
func (h *hook) bodies(ctx context.Context, leases []lease) (map[string][]byte, error) {
	ids := make([]string, len(leases))
	for i, l := range leases {
		ids[i] = l.EventID
	}
	ctx, cancel := context.WithTimeout(ctx, query.Timeout)
	defer cancel()
	events, err := h.feed.Get(ctx, query.Everything(), h.selection(), ids)
	bodies := make(map[string][]byte, len(events))
	for _, event := range events {
		bodies[event.ID] = event.JSON()
	}
	return bodies, err
}

func (h *hook) logError(ctx context.Context, message string, err error) {
	if ctx.Err() == nil {
		h.errorLog.Do(func() { h.logger.Error(message, "error", err) })
	}
}
