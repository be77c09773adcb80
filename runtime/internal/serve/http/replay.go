package http

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
	"github.com/cindex-project/cindex/runtime/internal/webhook"
)

// replayRequest is the body of POST /v1/events/replay.
type replayRequest struct {
	Subscription string `json:"subscription"`
	From         *int64 `json:"from_offset"`
	Through      *int64 `json:"to_offset"`
	To           string `json:"to"`
	After        string `json:"after"`
	Limit        int    `json:"limit"`
}

func readReplay(r *http.Request) (request replayRequest, err error) {
	body, err := readBody(r)
	if err != nil {
		return request, err
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF"))))
	decoder.DisallowUnknownFields()
	switch {
	case decoder.Decode(&request) != nil || decoder.More() || request.Subscription == "" || request.From == nil || request.Through == nil:
		err = invalidRequest(`a replay is {"subscription": NAME, "from_offset": N, "to_offset": N}, and may have "to", "after" and "limit"`)
	case *request.From < 0 || *request.From > *request.Through:
		err = invalidRequest("from_offset must be from 0 to to_offset")
	case request.To != "" && request.To != "caller" && request.To != "webhook":
		err = invalidRequest(`"to" must be "caller" or "webhook"`)
	case request.To == "webhook" && (request.After != "" || request.Limit != 0):
		err = invalidRequest(`a replay to the webhook takes no "after" or "limit"`)
	}
	return request, err
}

func (a *api) replay(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), query.Timeout)
	defer cancel()
	request, err := readReplay(r)
	caller := access.From(ctx)
	if a.gate != nil && caller.Expires.IsZero() {
		a.refuse(w, r, caller, newProblem(http.StatusUnauthorized, "token_required", "a replay needs a token"))
		return
	}
	var body []byte
	status := http.StatusOK
	switch {
	case err != nil:
	case request.To == "webhook":
		status = http.StatusAccepted
		body, err = a.replayToWebhook(ctx, caller, request)
	default:
		body, err = a.replayToCaller(ctx, caller, request)
	}
	if err != nil {
		a.problemFor(r, err).write(w)
		return
	}
	send(w, status, "application/json", body)
}

func (r replayRequest) selection() feed.Selection {
	return feed.Selection{Subscriptions: []string{r.Subscription}, From: r.From, To: r.Through}
}

func (a *api) replayToCaller(ctx context.Context, caller query.Caller, request replayRequest) ([]byte, error) {
	body, err := a.eventPage(ctx, request.selection(), request.After, cmp.Or(request.Limit, feed.MaxLimit))
	if err != nil {
		return nil, err
	}
	detail := fmt.Sprintf("offsets %d to %d, to the caller", *request.From, *request.Through)
	return body, audit.Record(ctx, a.primary, audit.Entry{Actor: caller.Subject, Action: "replay", Target: request.Subscription, Detail: detail})
}

func (a *api) replayToWebhook(ctx context.Context, caller query.Caller, request replayRequest) ([]byte, error) {
	queued, err := webhook.Replay(ctx, a.primary, a.feed, caller, webhook.Range{Subscription: request.Subscription, From: *request.From, Through: *request.Through})
	if err != nil {
		return nil, deliveryProblem(err)
	}
	return json.Marshal(object{"queued": queued})
}
