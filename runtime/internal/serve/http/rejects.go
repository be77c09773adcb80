package http

import (
	"context"
	"net/http"

	"github.com/cindex-project/cindex/runtime/internal/serve/access"
)

func (a *api) rejects(ctx context.Context, r *http.Request) ([]byte, error) {
	given, err := parameters(r, "index", "after", "limit")
	if err != nil {
		return nil, err
	}
	limit, err := positive(given, "limit", defaultListed, maxListed)
	if err != nil {
		return nil, err
	}
	page, err := a.reader.Rejects(ctx, access.From(ctx).Scope, given.Get("index"), given.Get("after"), int(limit))
	if err != nil {
		return nil, err
	}
	return page.JSON(), nil
}
