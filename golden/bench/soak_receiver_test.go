package bench

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

type event struct {
	ID          string    `json:"id"`
	EffectiveAt time.Time `json:"effective_at"`
}

// receiver keeps only the ids of events. harness.Receiver keeps their bodies, too much for a long run.
type receiver struct {
	url string

	mu       sync.Mutex
	ids      map[string]bool
	requests int
}

func newReceiver(t *testing.T, tally *tally) *receiver {
	key, err := standardwebhooks.NewWebhook(harness.WebhookSecret)
	must(t, err)
	r := &receiver{ids: map[string]bool{}}
	endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var posted event
		if body, err := io.ReadAll(request.Body); err != nil {
			return // The sender was killed.
		} else if key.Verify(body, request.Header) != nil || json.Unmarshal(body, &posted) != nil {
			t.Errorf("a delivery does not verify: %s", body)
		} else if r.add(posted.ID) {
			tally.record(time.Now(), func(f *figures, steady bool) { f.webhookLag.add(time.Since(posted.EffectiveAt), steady) })
		}
	}))
	t.Cleanup(endpoint.Close)
	r.url = endpoint.URL
	return r
}

func (r *receiver) add(id string) (isNew bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	isNew = !r.ids[id]
	r.ids[id], r.requests = true, r.requests+1
	return isNew
}

func (r *receiver) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.ids)
}

// lacks counts the events that have not arrived.
func (r *receiver) lacks(events []event) (missing int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range events {
		if !r.ids[e.ID] {
			missing++
		}
	}
	return missing
}

func (r *receiver) repeats() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.requests - len(r.ids)
}
