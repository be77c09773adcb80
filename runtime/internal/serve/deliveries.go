package serve

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/webhook"
)

// writableInterval is how often a server on a read-only database looks whether that has changed.
const writableInterval = 2 * time.Second

// deliveries is the part of a server that writes: it stores the subscriptions, and delivers their webhooks.
type deliveries struct {
	pool          *pgxpool.Pool
	subscriptions []feed.Subscription
	dispatcher    *webhook.Dispatcher
	logger        *slog.Logger
	// opened is false until the database has taken the writes.
	opened bool
}

// prepare checks the catalog and the subscriptions, and opens the deliveries if it can.
func (d *deliveries) prepare(ctx context.Context, parameters feed.Parameters, options Options) (err error) {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return err
	}
	if d.subscriptions, err = feed.Resolve(ctx, d.pool, options.Subscriptions, parameters); err != nil {
		return err
	}
	if err := feed.CheckSecrets(d.subscriptions); err != nil {
		return err
	}
	// Deliveries have a feed of their own, since the served one may read from a replica.
	if d.dispatcher, err = webhook.New(d.pool, d.feed(d.pool, options), options.WebhookAllow, d.logger); err != nil {
		return err
	}
	return d.open(ctx)
}

func (d *deliveries) feed(pool *pgxpool.Pool, options Options) *feed.Feed {
	return feed.New(pool, feed.Options{Subscriptions: d.subscriptions, ParticipantID: options.ParticipantID, Logger: d.logger})
}

// open does nothing on a read-only database. A server that has no subscriptions leaves the stored ones alone.
func (d *deliveries) open(ctx context.Context) error {
	if d.subscriptions == nil {
		d.opened = true
		return nil
	}
	writable, err := pg.Writable(ctx, d.pool)
	if !writable {
		return err
	}
	if err = feed.Register(ctx, d.pool, d.subscriptions); err == nil {
		err = d.dispatcher.Open(ctx)
	}
	d.opened = err == nil
	return err
}

// run delivers until ctx ends, from when the database takes writes.
func (d *deliveries) run(ctx context.Context, changed func() <-chan struct{}) {
	if !d.opened {
		d.logger.Warn("this server delivers no webhooks and stores no subscriptions while its database is read-only")
	}
	for !d.opened && pace.Wait(ctx, writableInterval) {
		if err := d.open(ctx); err == nil && d.opened {
			d.logger.Info("the database takes writes, so this server starts delivering")
		} else if err != nil && ctx.Err() == nil {
			d.logger.Warn("cannot store the subscriptions; trying again", "error", err)
		}
	}
	if d.opened {
		d.dispatcher.Run(ctx, changed)
	}
}
