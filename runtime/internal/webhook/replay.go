package webhook

import (
	"cmp"
	"context"
	"errors"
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
	events, err := r.read(ctx, f, caller.Scope)
	if err = cmp.Or(err, s.CheckURL()); err != nil {
		return 0, err
	}
	if s.Webhook == nil {
		return 0, ErrNoWebhook
	}
	return len(events), pgx.BeginFunc(ctx, primary, func(tx pgx.Tx) error {
		var stored string
		err := tx.QueryRow(ctx, "SELECT queued_through FROM cindex_internal.webhooks WHERE subscription = $1 FOR UPDATE", r.Subscription).Scan(&stored)
		if errors.Is(err, pgx.ErrNoRows) {
			return ErrNoWebhook
		} else if err != nil {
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
		return r.queue(ctx, tx, f, stored, events)
	})
}

// queue leaves out the events that the webhook has yet to come to, and will send then.
func (r Range) queue(ctx context.Context, tx pgx.Tx, f *feed.Feed, stored string, events []replayed) error {
	cursor, err := feed.ParseCursor(stored)
	if err != nil {
		return err
	}
	cursor, ready, err := f.Replayed(ctx, feed.Selection{Subscriptions: []string{r.Subscription}, Stored: true}, cursor, r.From)
	if !ready {
		return cmp.Or(err, ErrCorrectionsDue)
	}
	references := []reference{} // Nil would be stored as null.
	for _, e := range events {
		if cursor.Passed(e.event) {
			references = append(references, e.reference)
		}
	}
	return enqueue(ctx, tx, r.Subscription, nil, nil, new(cursor.String()), references)
}

// replayed is an event, less its document.
type replayed struct {
	event feed.Event
	reference
}

func (r Range) read(ctx context.Context, f *feed.Feed, scope query.Scope) (events []replayed, err error) {
	s, _ := f.Subscription(r.Subscription)
	selection := feed.Selection{Subscriptions: []string{r.Subscription}, From: &r.From, To: &r.Through}
	for page := (feed.Page{More: true}); page.More; {
		if page, err = f.Read(ctx, scope, selection, page.Next, feed.MaxLimit); err != nil {
			return nil, err
		}
		references, err := referencesTo(page.Events, s.OrderBy)
		if err != nil {
			return nil, err
		}
		for i, event := range page.Events {
			event.Document = nil
			events = append(events, replayed{event, references[i]})
		}
		if len(events) > maxQueued {
			detail := fmt.Sprintf("a replay to a webhook takes at most %d events: end this one before offset %d", maxQueued, events[maxQueued].Offset)
			return nil, &query.Refusal{Reason: query.LimitExceeded, Detail: detail}
		}
	}
	return events, nil
}
