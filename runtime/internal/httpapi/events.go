package httpapi

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/access"
	"github.com/cindex-project/cindex/runtime/internal/feed"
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

// historyParameters reads a selection. A list is a repeated parameter, or has commas.
func historyParameters(r *http.Request) (selection feed.Selection, given url.Values, err error) {
	if given, err = url.ParseQuery(r.URL.RawQuery); err != nil {
		return selection, nil, invalidRequest("the URL's parameters are not percent-encoded")
	}
	lists, single := []string{"subscription", "index", "kind", "party"}, []string{"from_offset", "to_offset", "after", "limit"}
	for name, values := range given {
		if slices.Contains(lists, name) {
			given[name] = strings.Split(strings.Join(values, ","), ",")
		} else if !slices.Contains(single, name) || len(values) > 1 {
			return selection, nil, invalidRequest("the URL parameter %.100q is unknown or repeated: this route takes %q", name, slices.Concat(lists, single))
		}
	}
	selection = feed.Selection{Subscriptions: given["subscription"], Indexes: given["index"], Kinds: feed.Kinds(given["kind"]), Parties: given["party"]}
	if selection.From, err = offsetParameter(given, "from_offset"); err == nil {
		selection.To, err = offsetParameter(given, "to_offset")
	}
	return selection, given, err
}

func offsetParameter(given url.Values, name string) (*int64, error) {
	if !given.Has(name) {
		return nil, nil
	}
	offset, err := strconv.ParseInt(given.Get(name), 10, 64)
	if err != nil || offset < 0 {
		return nil, invalidRequest("%s must be an offset: a whole number from 0", name)
	}
	return &offset, nil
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
	return json.Marshal(object{"subscriptions": listed})
}
