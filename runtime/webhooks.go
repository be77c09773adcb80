package runtime

import (
	"context"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/refresh"
	"github.com/cindex-project/cindex/runtime/internal/webhook"
)

// AnnounceWebhooks has retention wait for the configured webhooks that start from the beginning, if no server
// has stored them yet. With Lazy it waits for a database that is down.
func (d *Database) AnnounceWebhooks(ctx context.Context, configured []Subscription) error {
	if !slices.ContainsFunc(configured, Subscription.NeedsHistory) {
		return nil
	}
	announce := func(ctx context.Context) error {
		err := pg.CheckCatalog(ctx, d.pool)
		for _, s := range configured {
			if err == nil && s.NeedsHistory() {
				err = s.Announce(ctx, d.pool)
			}
		}
		return err
	}
	if d.options.Lazy {
		return pg.Outlast(ctx, d.options.Logger, announce)
	}
	return announce(ctx)
}

// CheckRefresh returns the error with which Refresh would refuse to begin, so that a server can fail before it stores its subscriptions.
func (d *Database) CheckRefresh(ctx context.Context) error {
	return refresh.Check(ctx, d.pool, d.BindParameters, RefreshOptions{PQSSchema: d.options.PQSSchema})
}

// WatchWebhooks logs each webhook that is stuck, until ctx ends.
func (d *Database) WatchWebhooks(ctx context.Context) { webhook.Watch(ctx, d.pool, d.options.Logger) }
