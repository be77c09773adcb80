package webhook

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// Range is a subscription's events from one offset through another.
type Range struct {
	Subscription  string
	From, Through int64
}

// Replay queues the events of a range that the caller may see, all or none, and returns how many.
// Each goes behind the pending ones that it keeps order with.
func Replay(ctx context.Context, primary *pgxpool.Pool, f *feed.Feed, caller query.Caller, r Range) (int, error) {
	s, _ := f.Subscription(r.Subscription)
	events, err := r.read(ctx, f, caller.Scope, s.OrderBy)
	if err = cmp.Or(err, s.CheckURL()); err != nil {
		return 0, err
	}
	if s.Webhook == nil {
		return 0, ErrNoWebhook
	}
	return len(events), pgx.BeginFunc(ctx, primary, func(tx pgx.Tx) error {
		if _, err := readBacklog(ctx, tx, r.Subscription); err != nil {
			return err
		}
		if inForce, err := s.InForce(ctx, tx); !inForce {
			return cmp.Or(err, ErrNotInForce)
		}
		var queued int
		const count = "SELECT count(*) FROM cindex_internal.deliveries WHERE subscription = $1 AND state = 'pending'"
		if err := tx.QueryRow(ctx, count, r.Subscription).Scan(&queued); err != nil {
			return err
		}
		if queued+len(events) > 2*maxQueued {
			return ErrQueueFull
		}
		detail := fmt.Sprintf("offsets %d to %d, %d events to the webhook", r.From, r.Through, len(events))
		if err := audit.Record(ctx, tx, audit.Entry{Actor: caller.Subject, Action: "replay", Target: r.Subscription, Detail: detail}); err != nil {
			return err
		}
		return enqueue(ctx, tx, r.Subscription, nil, nil, nil, events)
	})
}

func (r Range) read(ctx context.Context, f *feed.Feed, scope query.Scope, orderBy string) (events []reference, err error) {
	events = []reference{} // Nil would be stored as null.
	selection := feed.Selection{Subscriptions: []string{r.Subscription}, From: &r.From, To: &r.Through}
	for page := (feed.Page{More: true}); page.More; {
		if page, err = f.Read(ctx, scope, selection, page.Next, feed.MaxLimit); err != nil {
			return nil, err
		}
		references, err := referencesTo(page.Events, orderBy)
		if err != nil {
			return nil, err
		}
		if events = append(events, references...); len(events) > maxQueued {
			detail := fmt.Sprintf("a replay to a webhook takes at most %d events: end this one before offset %d", maxQueued, events[maxQueued].Offset)
			return nil, &query.Refusal{Reason: query.LimitExceeded, Detail: detail}
		}
	}
	return events, nil
}
