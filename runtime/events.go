package runtime

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// EventOptions chooses events. A nil list leaves its part open.
type EventOptions struct {
	// Configured are all the subscriptions, and Subscriptions the names of those to read.
	Configured                             []Subscription
	Subscriptions, Indexes, Kinds, Parties []string
	ParticipantID                          string
	// From and To are the first and the last offset.
	From, To *int64
	// After is a cursor, an event's id, or empty for the beginning.
	After string
	// Limit is the most events to give, or 0 for all.
	Limit int
}

// Events calls each with the JSON envelope of every chosen event that the indexes hold, in order.
func (d *Database) Events(ctx context.Context, options EventOptions, each func(envelope []byte) error) error {
	events, err := d.offlineFeed(ctx, options.Configured, options.ParticipantID)
	if err != nil {
		return err
	}
	selection := feed.Selection{
		Subscriptions: options.Subscriptions, Indexes: options.Indexes, Kinds: feed.Kinds(options.Kinds), Parties: options.Parties, From: options.From, To: options.To,
	}
	page, given := feed.Page{More: true}, 0
	page.Next, err = events.Locate(ctx, selection, options.After)
	for err == nil && page.More && (options.Limit == 0 || given < options.Limit) {
		limit := feed.MaxLimit
		if options.Limit > 0 {
			limit = min(limit, options.Limit-given)
		}
		page, err = events.Read(ctx, query.Everything(), selection, page.Next, limit)
		for i := 0; err == nil && i < len(page.Events); i++ {
			err = each(page.Events[i].JSON())
		}
		given += len(page.Events)
	}
	return err
}

// offlineFeed is the feed for a command: it needs no secret, and stores nothing.
func (d *Database) offlineFeed(ctx context.Context, configured []Subscription, participant string) (*feed.Feed, error) {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return nil, err
	}
	subscriptions, err := d.resolveSubscriptions(ctx, configured)
	return feed.New(d.pool, feed.Options{Subscriptions: subscriptions, ParticipantID: participant, Logger: d.options.Logger}), err
}

// openFeed checks the server's subscriptions and stores them. A server that has none leaves the stored ones alone.
func (d *Database) openFeed(ctx context.Context, pool *pgxpool.Pool, options ServeOptions) (*feed.Feed, error) {
	subscriptions, err := d.resolveSubscriptions(ctx, options.Subscriptions)
	if err == nil {
		err = checkSecrets(subscriptions)
	}
	if err == nil && subscriptions != nil {
		err = feed.Register(ctx, d.pool, subscriptions)
	}
	if pg.Code(err) == "25006" {
		err = nil // A read-only server still serves the feed. One on the primary stores the subscriptions.
	}
	return feed.New(pool, feed.Options{Subscriptions: subscriptions, ParticipantID: options.ParticipantID, Logger: d.options.Logger}), err
}
