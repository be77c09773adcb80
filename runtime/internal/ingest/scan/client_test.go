package scan

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// busy answers every request with a demand for ten minutes' rest.
type busy struct{ requests atomic.Int64 }

func (b *busy) RoundTrip(*http.Request) (*http.Response, error) {
	b.requests.Add(1)
	return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"600"}}, Body: http.NoBody}, nil
}

func TestRetryAfterHoldsBackTheNextRequest(t *testing.T) {
	// The clock in here is not the machine's: it moves only when everything waits.
	synctest.Test(t, func(t *testing.T) {
		var scan busy
		c, err := newClient(Options{URLs: []string{"http://127.0.0.1/api/scan"}, Logger: slog.New(slog.DiscardHandler), Rate: 100, Follow: true})
		if err != nil {
			t.Fatal(err)
		}
		c.http = &http.Client{Transport: &scan}
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() { _ = c.anywhere(ctx, func(*instance) error { return nil }) }()
		for want := range int64(3) {
			time.Sleep(599 * time.Second)
			if got := scan.requests.Load(); got != want+1 {
				t.Fatalf("%d requests were made, want %d", got, want+1)
			}
		}
	})
}
