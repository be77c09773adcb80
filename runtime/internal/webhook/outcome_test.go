package webhook

import (
	"net/http"
	"testing"
)

func TestDefaultsOutlastAnOutage(t *testing.T) {
	p, waited := policy{defaultMinBackoff, defaultMaxBackoff, defaultMaxAttempts}, 0.0
	for o := (outcome{State: pending}); o.State != dead; waited += o.Wait {
		if o = p.outcomeOf(lease{Failures: o.Failures}, Attempt{Status: http.StatusBadGateway}); o.Wait > defaultMaxBackoff.Seconds() {
			t.Fatalf("failure %d waits %v s", o.Failures, o.Wait)
		}
	}
	if waited < 9*3600 {
		t.Errorf("dead after %v s", waited)
	}
}
