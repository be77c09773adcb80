package serve_test

import (
	"net/http"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestOnlyTheStoredSettingsDeliver(t *testing.T) {
	t.Parallel()
	before, _ := switchable(t, 200, all)
	after, _ := switchable(t, 200, all)
	p := project(t, harness.Tx(1, textNote("a")))
	store := func(subscriptions ...string) {
		p.ConfigureWebhooks(subscriptions...)
		p.Run("subscriptions", "--store")
	}
	first := before.Subscription("all", "notes", "beginning", "")
	store(first)
	process, old := serve(t, p)
	p.Await(states, "a created delivered")

	// Neither a queued event nor a new one goes to the old address.
	store(after.Subscription("all", "notes", "beginning", ""))
	p.Run("deliveries", "replay", "all", "--from", "1", "--to", "1")
	p.Ingest(harness.Tx(2, archive("a")))
	p.Refresh()
	process.AwaitOutput("stops delivering")
	if response := old.Post("/v1/events/replay", `{"subscription": "all", "from_offset": 1, "to_offset": 1, "to": "webhook"}`); response.Status != http.StatusConflict {
		t.Error(response)
	}
	serve(t, p)
	p.Await(states, "a created delivered", "a created delivered", "a archived delivered")
	expectAccepted(t, after, "a created", "a archived")

	store()
	p.Ingest(harness.Tx(3, textNote("b")))
	p.Refresh()
	p.Expect("SELECT count(*) FROM cindex_internal.deliveries", "3")
	store(first)
	expectAccepted(t, before, "a created", "b created")
	expectAccepted(t, after, "a created", "a archived")
}
