package metrics

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/pg"
)

var (
	webhookState   = describe("webhook_state", "1 for the state that the webhook is in.", "subscription", "state")
	webhookPending = describe("webhook_pending_deliveries", "Deliveries in the queue.", "subscription")
	webhookDead    = describe("webhook_dead_letters", "Deliveries that ran out of attempts.", "subscription")
	webhookLag     = describe("webhook_lag_seconds", "How long the webhook has been behind its index.", "subscription")
	webhookOffsets = describe("webhook_lag_offsets", "How many offsets the index is ahead of what was delivered.", "subscription")
	webhookSent    = describe("webhook_deliveries_total", "Deliveries that the receiver accepted.", "subscription")
	webhookFailed  = describe("webhook_failed_attempts_total", "Requests that the receiver did not accept.", "subscription")
)

func (c *catalog) webhooks(out samples) {
	statuses, err, _ := c.reads.Do("webhooks", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
		defer cancel()
		return status.Webhooks(ctx, c.db)
	})
	if err != nil {
		c.logger.Warn("a scrape could not read the webhooks", "error", pg.Explain(err))
		return
	}
	for _, s := range statuses.([]status.Webhook) {
		oneOf(out, webhookState, s.Subscription, status.WebhookStates, s.State)
		out.gauge(webhookPending, float64(s.Pending), s.Subscription)
		out.gauge(webhookDead, float64(s.Dead), s.Subscription)
		out.gauge(webhookLag, s.LagSeconds, s.Subscription)
		out.gauge(webhookOffsets, float64(s.Lag), s.Subscription)
		out <- prometheus.MustNewConstMetric(webhookSent, prometheus.CounterValue, float64(s.Delivered), s.Subscription)
		out <- prometheus.MustNewConstMetric(webhookFailed, prometheus.CounterValue, float64(s.FailedAttempts), s.Subscription)
	}
}
