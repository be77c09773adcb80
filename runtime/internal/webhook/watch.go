package webhook

import (
	"context"
	"log/slog"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const watchEvery, remindEvery = 5 * time.Second, 10 * time.Minute

// Watch logs each webhook that is stuck, whichever server should deliver it, until ctx ends.
func Watch(ctx context.Context, db pg.Querier, logger *slog.Logger) {
	type warning struct {
		state status.WebhookState
		at    time.Time
	}
	warned := map[string]warning{}
	for pace.Wait(ctx, watchEvery) {
		webhooks, _ := status.Webhooks(ctx, db) // Whatever else uses the database logs that it is down.
		for _, w := range webhooks {
			switch last, known := warned[w.Subscription]; {
			case w.Stuck() && (w.State != last.state || time.Since(last.at) > remindEvery):
				logger.Warn("a webhook is stuck", "subscription", w.Subscription, "state", w.State, "lag_seconds", int(w.LagSeconds), "reason", w.Message)
				warned[w.Subscription] = warning{w.State, time.Now()}
			case !w.Stuck() && known:
				logger.Info("a webhook goes on", "subscription", w.Subscription)
				delete(warned, w.Subscription)
			}
		}
	}
}
