package serve

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"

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
	check         func(context.Context) error
	claim         *feed.Claim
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
	return feed.New(pool, feed.Options{Subscriptions: d.subscriptions, ParticipantID: options.ParticipantID, Logger: d.logger, Primary: d.pool})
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
	if d.check != nil {
		if err := d.check(ctx); err != nil {
			return pg.Explain(err)
		}
	}
	if d.claim, err = feed.NewClaim(ctx, d.pool, d.subscriptions); err == nil {
		err = d.dispatcher.Open(ctx, d.subscriptions)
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
	if !d.opened || d.claim == nil {
		return
	}
	var running sync.WaitGroup
	running.Go(func() { d.keepClaim(ctx) })
	running.Go(func() { webhook.Watch(ctx, d.pool, d.logger) })
	d.dispatcher.Run(ctx, changed)
	running.Wait()
}

// keepClaim shows that this server runs, and takes back the subscriptions that one which has gone had changed.
func (d *deliveries) keepClaim(ctx context.Context) {
	errorLog := rate.Sometimes{Interval: time.Minute}
	for pace.Wait(ctx, feed.RenewEvery) {
		restored, err := d.claim.Renew(ctx)
		for _, s := range restored {
			d.logger.Warn("the server that changed a subscription has gone, so this one stores its own settings again", "subscription", s.Name)
		}
		if err == nil {
			err = d.dispatcher.Open(ctx, restored)
		}
		if err != nil && ctx.Err() == nil {
			errorLog.Do(func() { d.logger.Warn("cannot keep the subscriptions stored; trying again", "error", err) })
		}
	}
}
