package feed

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// Listed is what a caller may know of a subscription.
type Listed struct {
	Name string `json:"name"`
	// Revision counts the stored changes to it. It is 0 until one is stored.
	Revision      int      `json:"revision"`
	Indexes       []string `json:"indexes"`
	Parties       []string `json:"parties"`
	Kinds         []Kind   `json:"event_kinds"`
	Start         Start    `json:"start,omitempty"`
	Webhook       bool     `json:"webhook"`
	WebhookOrigin string   `json:"webhook_origin,omitempty"`
	// Ended is set if a configuration that lacks it was stored since.
	Ended bool `json:"-"`
}

// Concerns reports whether the subscription is for every party or for one of the scope's.
func (s Subscription) Concerns(scope query.Scope) bool {
	return s.Parties == nil || len(scope.Named(s.Parties)) > 0
}

// List returns the subscriptions that concern a scope, with only its parties. An operator is told all.
func (f *Feed) List(ctx context.Context, scope query.Scope, operator bool) ([]Listed, error) {
	if operator {
		scope = query.Everything()
	}
	all := []Listed{}
	for _, s := range f.Subscriptions() {
		if !s.Concerns(scope) {
			continue
		}
		one := Listed{Name: s.Name, Indexes: s.Indexes, Kinds: s.Kinds, Start: s.Start, Webhook: s.Webhook != nil}
		if s.Parties != nil {
			one.Parties = scope.Named(s.Parties)
		}
		if operator && one.Webhook {
			one.WebhookOrigin = s.Webhook.Origin()
		}
		err := f.pool.QueryRow(ctx, "SELECT revision, settings IS NULL FROM cindex_internal.subscriptions WHERE name = $1", s.Name).Scan(&one.Revision, &one.Ended)
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}
