package webhook

import (
	"net/http"
	"testing"
	"time"
)

func TestDefaultsOutlastAnOutage(t *testing.T) {
	p, waited := policy{defaultMinBackoff, defaultMaxBackoff, defaultMaxAttempts}, 0.0
	for o := (outcome{State: pending}); o.State != dead; waited += o.Wait {
		if o = p.judge(lease{Failures: o.Failures}, Attempt{Status: http.StatusBadGateway}); o.Wait > defaultMaxBackoff.Seconds() {
			t.Fatalf("failure %d waits %v s", o.Failures, o.Wait)
		}
	}
	if waited < 9*3600 {
		t.Errorf("dead after %v s", waited)
	}
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"7": 7 * time.Second, "99999999999999999999999": time.Hour, "-1": 0, "soon": 0,
		"Tue, 01 Jan 2030 00:02:00 GMT": 2 * time.Minute, "Mon, 01 Jan 2029 00:00:00 GMT": 0,
	} {
		if got := retryAfter(header, now); got != want {
			t.Errorf("%q: %v, want %v", header, got, want)
		}
	}
}
