package runtime

import (
	"context"
	"fmt"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	"github.com/cindex-project/cindex/runtime/internal/webhook"
)

// Delivery is one event on its way to one webhook.
type Delivery = webhook.Delivery

// DeliveryAttempt is one request of a Delivery.
type DeliveryAttempt = webhook.Attempt

// DeliverySelection picks deliveries.
type DeliverySelection = webhook.Selection

// WebhookStatus is how the webhook of a subscription stands.
type WebhookStatus = webhook.Status

// Deliveries lists deliveries, newest first.
func (d *Database) Deliveries(ctx context.Context, selection DeliverySelection) ([]Delivery, error) {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return nil, err
	}
	return webhook.List(ctx, d.pool, query.Everything(), selection)
}

// Webhooks reports on each webhook that a server has started.
func (d *Database) Webhooks(ctx context.Context) ([]WebhookStatus, error) {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return nil, err
	}
	return webhook.Statuses(ctx, d.pool)
}

// RetryDelivery sends a dead letter again, or ends the wait of a delivery that has failed.
func (d *Database) RetryDelivery(ctx context.Context, id int64) error {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return err
	}
	if err := webhook.Retry(ctx, d.pool, query.Caller{Subject: d.sqlActor(), Operator: true}, id); err != nil {
		return fmt.Errorf("delivery %d: %w", id, err)
	}
	return nil
}

// DiscardDeliveries deletes dead letters, and returns how many. It deletes none if an id is not that of one.
func (d *Database) DiscardDeliveries(ctx context.Context, ids ...int64) (int, error) {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return 0, err
	}
	return webhook.Discard(ctx, d.pool, d.sqlActor(), ids)
}

// DiscardDeadLetters deletes all those of a subscription, and returns how many.
func (d *Database) DiscardDeadLetters(ctx context.Context, subscription string) (int, error) {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return 0, err
	}
	return webhook.DiscardAll(ctx, d.pool, d.sqlActor(), subscription)
}

// ReplayToWebhook queues a subscription's events from one offset through another once more, and returns how many.
func (d *Database) ReplayToWebhook(ctx context.Context, configured []Subscription, subscription string, from, through int64) (int, error) {
	events, err := d.offlineFeed(ctx, configured, "")
	if err != nil {
		return 0, err
	}
	caller := query.Caller{Subject: d.sqlActor(), Scope: query.Everything()}
	return webhook.Replay(ctx, d.pool, events, caller, webhook.Range{Subscription: subscription, From: from, Through: through})
}

// EnableWebhook resumes a webhook that its endpoint disabled or paused.
func (d *Database) EnableWebhook(ctx context.Context, subscription string) error {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return err
	}
	return webhook.Enable(ctx, d.pool, d.sqlActor(), subscription)
}

func (d *Database) sqlActor() string { return "sql:" + d.pool.Config().ConnConfig.User }

// openDispatcher gives deliveries a feed of their own, since the served one may read from a replica.
func (d *Database) openDispatcher(ctx context.Context, served *feed.Feed, options ServeOptions) (*webhook.Dispatcher, error) {
	events := feed.New(d.pool, feed.Options{Subscriptions: served.Subscriptions(), ParticipantID: options.ParticipantID, Logger: d.options.Logger})
	dispatcher, err := webhook.New(d.pool, events, options.WebhookAllow, d.options.Logger)
	if err != nil {
		return nil, err
	}
	return dispatcher, dispatcher.Open(ctx)
}
