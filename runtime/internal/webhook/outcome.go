package webhook

import (
	"net/http"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

// The states of a delivery.
const (
	pending   = "pending"
	delivered = "delivered"
	dead      = "dead"
	// withdrawn means that a redaction or a reset took the event away before it was sent.
	withdrawn = "withdrawn"
)

const (
	defaultTimeout     = 15 * time.Second
	defaultMinBackoff  = time.Second
	defaultMaxAttempts = 50
	defaultMaxBackoff  = 30 * time.Minute
)

// lease is a delivery that this server has taken.
type lease struct {
	ID       int64
	EventID  string
	Failures int
}

// outcome is what came of a lease, as settle_deliveries reads it.
type outcome struct {
	ID       int64   `json:"id"`
	State    string  `json:"state"`
	Failures int     `json:"failures"`
	Wait     float64 `json:"wait"`
	// Pause is how many seconds the whole webhook waits.
	Pause   float64  `json:"pause,omitempty"`
	Gone    bool     `json:"gone,omitempty"`
	Attempt *Attempt `json:"attempt,omitempty"`
}

// unsent ends a lease with no request made.
func (l lease) unsent(state string, wait time.Duration) outcome {
	return outcome{ID: l.ID, State: state, Failures: l.Failures, Wait: wait.Seconds()}
}

// policy says when a failed delivery is tried again.
type policy struct {
	minBackoff, maxBackoff time.Duration
	maxAttempts            int
}

func (p policy) outcomeOf(l lease, attempt Attempt) outcome {
	o := outcome{ID: l.ID, State: pending, Failures: l.Failures, Attempt: &attempt}
	switch {
	case attempt.succeeded():
		o.State = delivered
	case attempt.Status == http.StatusGone:
		o.Gone = true
	default:
		o.Failures++
		o.Wait = max(p.wait(o.Failures), attempt.retryAfter).Seconds()
		if attempt.Status == http.StatusTooManyRequests {
			o.Pause = attempt.retryAfter.Seconds()
		}
		if o.Failures >= p.maxAttempts {
			o.State = dead
		}
	}
	return o
}

// wait is the pause after so many failures. The count is stored with the delivery, so any server can go on from it.
func (p policy) wait(failures int) (pause time.Duration) {
	const maxDoublings = 64 // No Duration can double more often.
	pauses := pace.NewBackoff(p.minBackoff, p.maxBackoff)
	for range min(failures, maxDoublings) {
		pause = pauses.NextBackOff()
	}
	return pause
}
