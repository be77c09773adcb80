package httpapi

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/cindex-project/cindex/runtime/internal/access"
	"github.com/cindex-project/cindex/runtime/internal/query"
)

const (
	defaultListed = 100
	maxListed     = 1000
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
	entries, err := access.Audit(ctx, a.primary, before, int(limit))
	if err != nil {
		return nil, err
	}
	return json.Marshal(object{"entries": entries})
}

func invalidRequest(format string, args ...any) *problem {
	return newProblem(http.StatusBadRequest, string(query.InvalidRequest), fmt.Sprintf(format, args...))
}

// parameters refuses what it would otherwise have to ignore.
func parameters(r *http.Request, known ...string) (url.Values, error) {
	given, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, invalidRequest("the URL's parameters are not percent-encoded")
	}
	for name, values := range given {
		if !slices.Contains(known, name) || len(values) > 1 {
			return nil, invalidRequest("the URL parameter %.100q is unknown or repeated: this route takes %q", name, known)
		}
	}
	return given, nil
}

func positive(given url.Values, name string, absent, most int64) (int64, error) {
	if !given.Has(name) {
		return absent, nil
	}
	n, err := strconv.ParseInt(given.Get(name), 10, 64)
	if err != nil || n < 1 || n > most {
		return 0, invalidRequest("%s must be a whole number from 1 to %d", name, most)
	}
	return n, nil
}
