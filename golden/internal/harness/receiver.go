package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// WebhookSecret is the secret that a Receiver verifies with.
const WebhookSecret = "whsec_c3ludGhldGljLXNlY3JldC1vZi10aGUtdGVzdHM="

// Posted is a request that a Receiver got.
type Posted struct {
	ID         string    `json:"id"`
	Kind       string    `json:"kind"`
	ContractID string    `json:"contract_id"`
	Body       string    `json:"-"`
	At         time.Time `json:"-"`
}

// Receiver is a webhook endpoint on loopback. A request with a wrong signature or id fails the test.
type Receiver struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	accepted []Posted
	ids      map[string]bool
}

// NewReceiver starts a receiver whose status for each request is what answer returns. Calls of answer overlap.
func NewReceiver(t testing.TB, answer func(Posted, http.Header) int) *Receiver {
	key, err := standardwebhooks.NewWebhook(WebhookSecret)
	must(t, err)
	r := &Receiver{t: t, ids: map[string]bool{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return // The sender was killed.
		}
		posted := Posted{Body: string(body), At: time.Now()}
		if key.Verify(body, request.Header) != nil || json.Unmarshal(body, &posted) != nil || posted.ID != request.Header.Get("webhook-id") {
			t.Errorf("a request does not verify: %v\n%s", request.Header, body)
		}
		status := answer(posted, w.Header())
		if status == http.StatusOK {
			r.mu.Lock()
			r.accepted, r.ids[posted.ID] = append(r.accepted, posted), true
			r.mu.Unlock()
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// Accepted returns the requests that were answered with 200, in order.
func (r *Receiver) Accepted() []Posted {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.accepted)
}

// Events returns how many different events were accepted.
func (r *Receiver) Events() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.ids)
}

// Await waits until at least n different events were accepted.
func (r *Receiver) Await(n int) {
	r.t.Helper()
	Eventually(r.t, func() error {
		if got := r.Events(); got < n {
			return fmt.Errorf("%d events of %d have arrived", got, n)
		}
		return nil
	})
}

// Subscription returns the TOML of one that posts here. Settings are more keys of its webhook, each after a comma.
func (r *Receiver) Subscription(name, index, start, settings string) string {
	return fmt.Sprintf("[[subscriptions]]\nname = %q\nindex = %q\nstart = %q\nwebhook = { url = %q, secret_env = \"WEBHOOK_SECRET\"%s }\n",
		name, index, start, r.URL+"/events?key=hush", settings)
}

// ConfigureWebhooks writes a cindex.toml with the subscriptions, and gives the project's commands the secret.
func (p *Project) ConfigureWebhooks(subscriptions ...string) {
	p.Env = append(p.Env, "WEBHOOK_SECRET="+WebhookSecret)
	p.WriteFile("cindex.toml", "[webhooks]\nallow = [\"127.0.0.1\"]\n"+strings.Join(subscriptions, ""))
}
