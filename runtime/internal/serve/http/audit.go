package http

import (
	"context"
	"encoding/json"
	"math"
	"net/http"

	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
)

func (a *api) audit(ctx context.Context, r *http.Request) ([]byte, error) {
	given, err := parameters(r, "before", "limit")
	if err != nil {
		return nil, err
	}
	before, err := positive(given, "before", math.MaxInt64, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	limit, err := positive(given, "limit", defaultListed, maxListed)
	if err != nil {
		return nil, err
	}
	entries, err := audit.List(ctx, a.primary, before, int(limit))
	if err != nil {
		return nil, err
	}
	return json.Marshal(object{"entries": entries})
}
