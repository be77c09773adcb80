package doctor

import (
	"context"
	"fmt"

	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
)

func (e *examination) webhooks(ctx context.Context) {
	webhooks, err := status.Webhooks(ctx, e.pool)
	if e.failed("webhooks", err) {
		return
	}
	for _, w := range webhooks {
		result, text := ok, fmt.Sprintf("%s; lag %d offsets, %.0f s", w.State, w.Lag, w.LagSeconds)
		// A deployment passes through a time with no server.
		awaitsServer := w.State == status.Unserved && (!w.Started || w.Lag == 0 && w.Pending == 0)
		if w.Stuck() && !awaitsServer {
			result = failure
		} else if w.Message != "" || w.LagSeconds > toleratedLagSeconds {
			result = warning
		}
		if w.Message != "" {
			text += ": " + w.Message
		}
		e.note("webhook "+w.Subscription, result, text)
	}
}
