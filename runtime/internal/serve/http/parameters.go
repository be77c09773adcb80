package http

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

const (
	defaultListed = 100
	maxListed     = 1000
)

func invalidRequest(format string, args ...any) *problem {
	return newProblem(http.StatusBadRequest, string(query.InvalidRequest), fmt.Sprintf(format, args...))
}

// parameters refuses what it would otherwise have to ignore.
func parameters(r *http.Request, known ...string) (url.Values, error) {
	return parametersWithLists(r, nil, known...)
}

// parametersWithLists also takes lists. A list is a repeated parameter, or has commas.
func parametersWithLists(r *http.Request, lists []string, single ...string) (url.Values, error) {
	given, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, invalidRequest("the URL's parameters are not percent-encoded")
	}
	for name, values := range given {
		if slices.Contains(lists, name) {
			given[name] = strings.Split(strings.Join(values, ","), ",")
		} else if !slices.Contains(single, name) || len(values) > 1 {
			return nil, invalidRequest("the URL parameter %.100q is unknown or repeated: this route takes %q", name, slices.Concat(lists, single))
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
