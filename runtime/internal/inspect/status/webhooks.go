package status

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
)

//go:embed webhooks.sql
var webhooksSQL string

// WebhookState says whether a webhook's events go out.
type WebhookState string

// The states of a webhook.
const (
	Enabled WebhookState = "enabled"
	// Paused follows a 429, and Disabled a 410.
	Paused   WebhookState = "paused"
	Disabled WebhookState = "disabled"
	// Failing means that a delivery keeps failing.
	Failing WebhookState = "failing"
	// Stalled means that its server cannot read the events.
	Stalled WebhookState = "stalled"
	// Unserved means that no running server has its stored settings.
	Unserved WebhookState = "unserved"
)

// WebhookStates lists them all.
var WebhookStates = []WebhookState{Enabled, Paused, Disabled, Failing, Stalled, Unserved}

// Webhook is how the webhook of a subscription stands.
type Webhook struct {
	Subscription   string       `json:"subscription"`
	State          WebhookState `json:"state"`
	Pending        int64        `json:"pending"`
	Dead           int64        `json:"dead"`
	Delivered      int64        `json:"delivered"`
	FailedAttempts int64        `json:"failed_attempts"`
	// Lag is how many offsets its index is ahead of what was delivered, and LagSeconds for how long it has been behind.
	Lag        int64   `json:"lag"`
	LagSeconds float64 `json:"lag_seconds"`
	// Message says why it is in its state, or that it has dead letters, and what to do.
	Message string `json:"message,omitempty"`
	// Started is false until a server has opened its queue.
	Started bool `json:"-"`
}

// Stuck reports whether someone must act before its events go out.
func (w Webhook) Stuck() bool { return w.State != Enabled && w.State != Paused }

// webhookRow is a row of webhooks.sql.
type webhookRow struct {
	Subscription                             string
	Pending, Dead, Delivered, FailedAttempts int64
	PendingSeconds                           float64
	FirstPending                             *int64
	Cursor                                   *string
	FromNow                                  bool
	SinceCaughtUp                            float64
	Heads                                    map[string]feed.Progress
	Served, Disabled, Paused                 bool
	Obstacle                                 *string
	Failing                                  *struct {
		ID, Failures int64
		Answer       string
	}
}

// Webhooks returns each webhook that the database knows of, by name.
func Webhooks(ctx context.Context, db pg.Querier) ([]Webhook, error) {
	rows, _ := db.Query(ctx, webhooksSQL) // CollectRows reports the error.
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (Webhook, error) {
		r, err := pgx.RowToStructByPos[webhookRow](row)
		w := Webhook{Subscription: r.Subscription, Pending: r.Pending, Dead: r.Dead, Delivered: r.Delivered, FailedAttempts: r.FailedAttempts, Started: r.Cursor != nil}
		w.Lag, w.LagSeconds = r.lag()
		w.State, w.Message = r.state()
		return w, err
	})
}

func (r webhookRow) lag() (offsets int64, seconds float64) {
	var cursor feed.Cursor
	if r.Cursor != nil {
		cursor, _ = feed.ParseCursor(*r.Cursor) // One that does not parse stalls the webhook, and counts as the beginning.
	} else if r.FromNow {
		return 0, 0
	}
	seconds = r.PendingSeconds
	queued := cursor.Progress(r.Subscription)
	for name, head := range r.Heads {
		through := max(queued[name].Through, 0)
		if through < head.Through || queued[name].Corrected < head.Corrected || r.Obstacle != nil {
			seconds = max(seconds, r.SinceCaughtUp)
		}
		if r.FirstPending != nil {
			through = min(through, max(*r.FirstPending-1, 0))
		}
		offsets = max(offsets, head.Through-through)
	}
	return offsets, seconds
}

func (r webhookRow) state() (WebhookState, string) {
	switch {
	case r.Disabled:
		return Disabled, fmt.Sprintf("its receiver answered 410: mend that, and run `cindex deliveries enable %s`", r.Subscription)
	case !r.Served && r.Cursor == nil:
		return Unserved, "no server has started it, and retention waits for it: run `cindex serve` with it, or `cindex subscriptions --store` without it"
	case !r.Served:
		return Unserved, "no running server has its stored settings: start one, or run `cindex subscriptions --store` with the configuration of those that run"
	case r.Obstacle != nil:
		return Stalled, "its events cannot be read: " + *r.Obstacle
	case r.Failing != nil:
		return Failing, fmt.Sprintf("delivery %d keeps failing (%s; failures: %d), and holds up those that must follow it: mend the receiver, or run `cindex deliveries give-up %[1]d`",
			r.Failing.ID, r.Failing.Answer, r.Failing.Failures)
	case r.Paused:
		return Paused, "its receiver answered 429, and asked for a pause"
	case r.Dead > 0:
		return Enabled, "it has dead letters, which retention waits for: retry or discard those of `cindex deliveries list --state dead`"
	}
	return Enabled, ""
}
