package webhook

import (
	"net/http"
	"testing"
	"time"
)

func TestDefaultsOutlastAnOutage(t *testing.T) {
	for _, attempt := range []Attempt{
		{Status: http.StatusBadGateway},
		{Status: http.StatusTooManyRequests, retryAfter: time.Second},
		{Status: http.StatusServiceUnavailable, retryAfter: time.Second},
	} {
		p, waited := policy{defaultMinBackoff, defaultMaxBackoff, defaultMaxAttempts}, 0.0
		for o := p.outcomeOf(lease{}, attempt); o.State != dead; o = p.outcomeOf(lease{Failures: o.Failures}, attempt) {
			if waited += o.Wait; o.Wait > defaultMaxBackoff.Seconds() || o.Pause > 1 {
				t.Fatalf("%s: failure %d waits %v s, and pauses the webhook for %v s", attempt, o.Failures, o.Wait, o.Pause)
			}
		}
		if waited < 9*3600 {
			t.Errorf("%s: dead after %v s", attempt, waited)
		}
	}
}
