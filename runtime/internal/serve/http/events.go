package http

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
)

func (a *api) events(ctx context.Context, r *http.Request) ([]byte, error) {
	selection, given, err := historyParameters(r)
	if err != nil {
		return nil, err
	}
	limit, err := positive(given, "limit", defaultListed, feed.MaxLimit)
	if err != nil {
		return nil, err
	}
	return a.eventPage(ctx, selection, given.Get("after"), int(limit))
}

func (a *api) eventPage(ctx context.Context, selection feed.Selection, after string, limit int) ([]byte, error) {
	scope := access.From(ctx).Scope
	cursor, err := a.feed.Locate(ctx, selection, after)
	if err != nil {
		return nil, err
	}
	page, err := a.feed.Read(ctx, scope, selection, cursor, limit)
	return page.JSON(), err
}

// historyParameters reads a selection.
func historyParameters(r *http.Request) (selection feed.Selection, given url.Values, err error) {
	lists := []string{"subscription", "index", "kind", "party"}
	if given, err = parametersWithLists(r, lists, "from_offset", "to_offset", "after", "limit"); err != nil {
		return selection, nil, err
	}
	selection = feed.Selection{Subscriptions: given["subscription"], Indexes: given["index"], Kinds: feed.Kinds(given["kind"]), Parties: given["party"]}
	if selection.From, err = offsetParameter(given, "from_offset"); err == nil {
		selection.To, err = offsetParameter(given, "to_offset")
	}
	return selection, given, err
}

func (a *api) subscriptions(ctx context.Context, r *http.Request) ([]byte, error) {
	if _, err := parameters(r); err != nil {
		return nil, err
	}
	caller := access.From(ctx)
	listed, err := a.feed.List(ctx, caller.Scope, caller.Operator)
	if err != nil {
		return nil, err
	}
	webhooks, err := status.Webhooks(ctx, a.primary)
	if err != nil {
		return nil, err
	}
	described := []describedSubscription{}
	for _, s := range slices.DeleteFunc(listed, func(s feed.Listed) bool { return s.Ended }) {
		one := describedSubscription{Listed: s}
		if i := slices.IndexFunc(webhooks, func(w status.Webhook) bool { return w.Subscription == s.Name }); i >= 0 {
			if one.State = webhooks[i].State; caller.Operator {
				one.Message, one.Dead = webhooks[i].Message, &webhooks[i].Dead
			}
		}
		described = append(described, one)
	}
	return json.Marshal(object{"subscriptions": described})
}

// describedSubscription has the message and the count only for an operator, since they tell of others' events.
type describedSubscription struct {
	feed.Listed
	State   status.WebhookState `json:"webhook_state,omitempty"`
	Message string              `json:"webhook_message,omitempty"`
	Dead    *int64              `json:"dead_letters,omitempty"`
}
