package http

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// problem is an RFC 9457 error. Its type is about:blank, and code tells problems of one status apart.
type problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Code   string `json:"code"`
}

func newProblem(status int, code, detail string) *problem {
	return &problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail, Code: code}
}

func (p *problem) Error() string { return p.Detail }

func (p *problem) write(w http.ResponseWriter) {
	if p.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	body, _ := json.Marshal(p) // Strings and an integer always encode.
	send(w, p.Status, "application/problem+json", append(body, '\n'))
}

func statusOf(reason query.Reason) int {
	switch reason {
	case query.UnknownIndex, feed.UnknownSubscription:
		return http.StatusNotFound
	case query.StaleCursor, feed.HistoryRemoved, feed.PositionLost:
		return http.StatusGone
	case query.UnanswerableOffset, query.ViewFailed:
		return http.StatusUnprocessableEntity
	case query.OffsetNotReached, query.IndexNotCurrent:
		return http.StatusServiceUnavailable
	case query.TimedOut:
		return http.StatusGatewayTimeout
	}
	return http.StatusBadRequest
}

// problemFor keeps the database's own words for the log, since they can quote what the caller may not see.
func (a *api) problemFor(r *http.Request, err error) *problem {
	if known, ok := errors.AsType[*problem](err); ok {
		return known
	}
	if refusal, ok := errors.AsType[*query.Refusal](err); ok {
		return newProblem(statusOf(refusal.Reason), string(refusal.Reason), refusal.Detail)
	}
	if r.Context().Err() == nil {
		a.logger.Error("request failed", "path", r.URL.Path, "error", err)
	}
	if pg.Passing(err) || errors.Is(err, pg.ErrNotInstalled) {
		return newProblem(http.StatusServiceUnavailable, "unavailable", "the database cannot answer now: try again, or see the server's log")
	}
	return newProblem(http.StatusInternalServerError, "internal", "the request failed: the server's log has the cause")
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	if header.Get("ETag") == "" {
		header.Set("Cache-Control", "no-store")
	}
	header.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // It fails only when the caller has gone.
}
