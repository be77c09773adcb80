package http

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
	"github.com/cindex-project/cindex/runtime/internal/webhook"
)

func (a *api) deliveries(ctx context.Context, r *http.Request) ([]byte, error) {
	given, err := parameters(r, "subscription", "state", "before", "limit")
	if err != nil {
		return nil, err
	}
	selection := webhook.Selection{Subscription: given.Get("subscription"), State: given.Get("state")}
	if !utf8.ValidString(selection.Subscription) || strings.ContainsRune(selection.Subscription, 0) {
		return nil, invalidRequest("subscription must be the name of one")
	}
	if selection.Before, err = positive(given, "before", 0, math.MaxInt64); err != nil {
		return nil, err
	}
	limit, err := positive(given, "limit", defaultListed, maxListed)
	if err != nil {
		return nil, err
	}
	selection.Limit = int(limit)
	deliveries, err := webhook.List(ctx, a.primary, webhook.ScopeOf(access.From(ctx)), selection)
	if err != nil {
		return nil, deliveryProblem(err)
	}
	return json.Marshal(object{"deliveries": deliveries})
}

func (a *api) retryDelivery(w http.ResponseWriter, r *http.Request) {
	caller := access.From(r.Context())
	if !caller.Operator && caller.Expires.IsZero() {
		a.refuse(w, r, caller, newProblem(http.StatusUnauthorized, "token_required", "a retry needs a token"))
		return
	}
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil || id < 1 {
		invalidRequest("a delivery's id is a whole number, as GET /v1/deliveries gives it").write(w)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), query.Timeout)
	defer cancel()
	if err := webhook.Retry(ctx, a.primary, caller, id); err != nil {
		a.problemFor(r, deliveryProblem(err)).write(w)
		return
	}
	send(w, http.StatusAccepted, "application/json", fmt.Appendf(nil, `{"id":%d,"state":"pending"}`+"\n", id))
}

// deliveryProblem passes on any error that is not a refusal.
func deliveryProblem(err error) error {
	switch {
	case errors.Is(err, webhook.ErrUnknownState):
		return invalidRequest("%s", err)
	case errors.Is(err, webhook.ErrNoDelivery):
		return newProblem(http.StatusNotFound, "not_found", err.Error())
	case errors.Is(err, webhook.ErrNotRetriable):
		return newProblem(http.StatusConflict, "not_retriable", err.Error())
	case errors.Is(err, webhook.ErrNoWebhook):
		return newProblem(http.StatusConflict, "no_webhook", err.Error())
	case errors.Is(err, webhook.ErrNotInForce):
		return newProblem(http.StatusConflict, "subscription_changed", err.Error())
	case errors.Is(err, webhook.ErrCorrectionsDue):
		return newProblem(http.StatusConflict, "corrections_due", err.Error())
	case errors.Is(err, webhook.ErrQueueFull):
		return newProblem(http.StatusTooManyRequests, "queue_full", err.Error())
	}
	return err
}
