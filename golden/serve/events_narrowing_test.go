package serve_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestHaltedIndexHoldsBackOnlyItsSubscription(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	unpaid := harness.Exercise(iou, "Pay", "a", `{"n": "many"}`, `{}`).Consuming()
	p.Ingest(harness.Tx(10, signedIou("a", "alice")), harness.Tx(20, unpaid))
	p.Install(contracts("ious", "lifecycle", ""), strings.Replace(pays, "'.argument.n'", "'.argument.n | tonumber'", 1))
	_ = p.TryRefresh(runtime.RefreshOptions{}) // The state is checked next.
	if state := p.Status("pays").State; state != "halted" {
		t.Fatal(state)
	}
	server := p.ServeWith(runtime.ServeOptions{Subscriptions: []runtime.Subscription{{Name: "both", Indexes: []string{"ious", "pays"}}}})
	seen, _ := drain(t, server, "subscription=both", "")
	expectEvents(t, seen, "10 ious created a")
	seen, _ = drain(t, server, "", "")
	expectEvents(t, seen, "10 ious created a", "20 ious archived a")
}

func TestSubscriptionsAreNarrowedByParty(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, signedIou("a", "alice"), signedIou("b", "bob")))
	p.Install(contracts("ious", "lifecycle", ""))
	p.Refresh()
	server := p.ServeWith(runtime.ServeOptions{Auth: &runtime.AuthOptions{HS256Secret: harness.Secret}, Subscriptions: []runtime.Subscription{
		{Name: "shared", Indexes: []string{"ious"}, Parties: []string{"alice", "bob"}},
		{Name: "bobs", Indexes: []string{"ious"}, Parties: []string{"bob"}},
	}})
	alice := server.As("alice")
	if body := alice.Get("/v1/subscriptions").Body; !strings.Contains(body, `"parties":["alice"]`) || strings.Contains(body, "bob") {
		t.Error(body)
	}
	if body := server.AsOperator().Get("/v1/subscriptions").Body; !strings.Contains(body, `"bobs"`) {
		t.Error(body)
	}
	seen, _ := drain(t, alice, "subscription=shared,bobs", "")
	expectEvents(t, seen, "10 ious created a")
}
