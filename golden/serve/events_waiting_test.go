package serve_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestWaitingIndexHoldsItsSubscriptionOncePQSKnowsItsName(t *testing.T) {
	t.Parallel()
	const state = "SELECT state FROM cindex._status WHERE name = 'pays'"
	p := harness.New(t)
	p.Ingest(harness.Tx(10, signedIou("a", "alice")))
	p.Install(contracts("ious", "lifecycle", ""), pays)
	p.Refresh()
	p.Expect(state, "waiting")
	server := p.ServeWith(runtime.ServeOptions{Subscriptions: []runtime.Subscription{{Name: "both", Indexes: []string{"ious", "pays"}}}})
	seen, cursor := drain(t, server, "subscription=both", "")
	expectEvents(t, seen, "10 ious created a")

	p.Ingest(harness.Tx(20, pay("a", "alice")))
	p.Refresh("ious")
	p.Expect(state, "waiting")
	seen, cursor = drain(t, server, "subscription=both", cursor)
	expectEvents(t, seen)

	p.Refresh()
	seen, _ = drain(t, server, "subscription=both", cursor)
	expectEvents(t, seen, "20 pays exercised a", "20 ious archived a")
}
