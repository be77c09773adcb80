package participant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

// The list routes stand in for the streams where a proxy passes no WebSocket.

const (
	pageSize       = 100
	activePageSize = 500
	pollInterval   = 250 * time.Millisecond
	// pollsPerScope makes a poller find its parties again now and then, as a stream does when its token expires.
	pollsPerScope = 1200
)

var errTooMany = errors.New("the participant has more active contracts than its list route gives, and WebSockets do not reach it: " +
	`have the proxy pass the Upgrade header, raise the participant's http-list-max-elements-limit, or set start = "beginning"`)

// list reads the first updates after one offset and up to another.
func (r *reader) list(ctx context.Context, after, through int64, limit int) (page []message, err error) {
	for ; ; limit /= 2 {
		err := r.client.call(ctx, fmt.Sprint("/v2/updates?limit=", limit), updatesRequest(r.scope.format(), after, &through), &page)
		if tooLong := hasStatus(err, http.StatusRequestEntityTooLarge) || errors.Is(err, errTooLarge); !tooLong || limit == 1 {
			return page, err
		}
	}
}

// walk shows each update after one offset and up to another, until visit returns false.
func (r *reader) walk(ctx context.Context, after, through int64, limit int, visit func(*update) bool) error {
	for after < through {
		page, err := r.list(ctx, after, through, limit)
		before := after
		for i := range page {
			if u := page[i].transaction(); u != nil {
				if after = max(after, u.Offset); !visit(u) {
					return nil
				}
			} else if checkpoint := page[i].Update.OffsetCheckpoint; checkpoint != nil {
				after = max(after, checkpoint.Value.Offset)
			}
		}
		if err != nil || after == before {
			return err
		}
	}
	return nil
}

// poll follows the ledger until something fails.
func (f *follower) poll(ctx context.Context) error {
	for range pollsPerScope {
		end, err := f.ledgerEnd(ctx)
		if err == nil && end != f.saved.Offset {
			// No connection breaks here when the participant is restored.
			if err = f.checkNumbering(ctx, end); err == nil {
				f.steps++
			}
		}
		for err == nil && f.saved.Offset < end {
			err = f.takePage(ctx, end)
		}
		if err != nil {
			return err
		}
		if !pace.Wait(ctx, pollInterval) {
			return ctx.Err()
		}
	}
	return errRescope
}

func lacksRoute(err error) bool {
	return hasStatus(err, http.StatusNotFound) || hasStatus(err, http.StatusMethodNotAllowed)
}

// readPages reads the active contracts through the paged route of Canton 3.5, whose early releases take a GET with a body.
func (s *activeSet) readPages(ctx context.Context) error {
	const path = "/v2/state/active-contracts-page"
	request := maps.Clone(s.request)
	delete(request, "streamContinuationToken")
	for method, size := http.MethodPost, activePageSize; ; {
		request["maxPageSize"] = size
		var page struct {
			ActiveContracts []message
			NextPageToken   string
		}
		data, err := s.client.send(ctx, method, path, encode(request))
		switch {
		case lacksRoute(err) && method == http.MethodPost:
			method = http.MethodGet
			continue
		case lacksRoute(err):
			return s.readList(ctx)
		case errors.Is(err, errTooLarge) && size > 1 && request["pageToken"] == nil:
			size /= 2
			continue
		case err == nil:
			err = decode(path, data, &page)
		}
		if err := cmp.Or(err, s.takeAll(ctx, page.ActiveContracts)); err != nil || page.NextPageToken == "" {
			return err
		}
		request["pageToken"] = page.NextPageToken
	}
}

// readList reads them all in one answer. With a limit, the participant would cut a longer one silently.
func (s *activeSet) readList(ctx context.Context) error {
	var all []message
	err := s.client.call(ctx, "/v2/state/active-contracts", encode(s.request), &all)
	if hasStatus(err, http.StatusRequestEntityTooLarge) {
		return errTooMany
	}
	return cmp.Or(err, s.takeAll(ctx, all))
}

func (s *activeSet) takeAll(ctx context.Context, entries []message) error {
	for i := range entries {
		if err := s.take(ctx, &entries[i]); err != nil {
			return err
		}
	}
	return nil
}
