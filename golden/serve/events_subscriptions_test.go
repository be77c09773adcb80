package serve_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestCallersSeeOnlyTheirEvents(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, signedIou("a", "alice"), signedIou("b", "bob"), signedIou("ab", "alice", "bob")))
	p.Install(contracts("ious", "lifecycle", ""))
	p.Refresh()
	server := p.ServeAuth()
	seen, _ := drain(t, server.As("alice"), "limit=1", "")
	expectEvents(t, seen, "10 ious created a", "10 ious created ab")
	if !slices.Equal(seen[1].Parties, []string{"alice"}) {
		t.Errorf("alice is told of the parties %q", seen[1].Parties)
	}
	seen, _ = drain(t, server.As("alice"), "party=bob", "")
	expectEvents(t, seen)
	seen, _ = drain(t, server, "index=ious", "")
	expectEvents(t, seen)
}

func TestRetentionWaitsForAWebhookAndTellsLateReaders(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, signedIou("a", "alice"), signedIou("b", "alice")))
	p.Install(contracts("ious", "lifecycle", "retention = { max_offsets = 5 }"))
	store := func(subscriptions ...runtime.Subscription) {
		if _, err := p.Database().Subscriptions(t.Context(), subscriptions, true); err != nil {
			t.Fatal(err)
		}
		p.Refresh()
		p.Run("prune")
	}
	hooked := runtime.Subscription{
		Name: "hook", Indexes: []string{"ious"}, Start: "beginning", Webhook: &runtime.Webhook{URL: "https://u:hush@127.0.0.1/hush", Secret: runtime.Secret{Env: "S"}},
	}
	store(hooked)
	server := p.Serve()
	_, early := drain(t, server, "", "")
	p.Ingest(harness.Tx(20, pay("a", "alice")), harness.Tx(40, signedIou("c", "alice")))
	store(hooked)
	held, _ := drain(t, server, "", early)
	expectEvents(t, held, "20 ious archived a", "40 ious created c")

	store()
	if response := server.Get("/v1/events?after=" + early); response.Status != http.StatusGone {
		t.Errorf("a cursor in removed history gets %d %s", response.Status, response.Body)
	}
	left, _ := drain(t, server, "limit=1", "")
	expectEvents(t, left, "10 ious created b", "40 ious created c")
	p.Expect("SELECT action, detail LIKE '%hush%' FROM cindex_internal.audit ORDER BY id", "subscription_set|f", "subscription_removed|f")
	p.Expect("SELECT count(*) FROM cindex_internal.audit WHERE actor LIKE 'sql:_%'", "2")
}

func TestSubscriptionByInterfaceGetsItsIndexes(t *testing.T) {
	t.Parallel()
	const asset, table = "app:Api:Asset", "[params]\nME = 'alice'\n[[subscriptions]]\nname = 'my-assets'\n"
	p := harness.New(t)
	p.Ingest(harness.Tx(10, signedIou("a", "alice").WithView(asset, `{"v": 7}`), signedIou("b", "bob").WithView(asset, `{}`), pay("a", "alice").Through(asset)))
	p.WriteFilters(pays)
	for text, complaint := range map[string]string{
		"index = 'nothing'":                         "no filter is named",
		"index = 'pays'\nparties = []":              "`parties` is empty",
		"index = 'pays'\nevent_kinds = ['created']": `no "created" events`,
		"index = 'pays'\nwebhook = { url = 'https://127.0.0.1', secret_env = 'S' }": "where its webhook begins",
	} {
		p.WriteFile("cindex.toml", table+text)
		if outcome := p.TryRun("validate", "filters").String(); !strings.Contains(outcome, complaint) {
			t.Errorf("%s: %s", text, outcome)
		}
	}
	p.WriteFile("cindex.toml", table+"interfaces = ['"+asset+"']\nchoices = ['Pay']\nparties = ['{{ME}}']")
	p.Run("compile", "filters", "migrations")
	p.Migrate()
	p.Refresh()
	lines := strings.Split(strings.TrimSpace(p.Run("events", "--subscription", "my-assets").Stdout), "\n")
	for i, part := range []string{`"payload":{"v":7}`, `"kind":"exercised"`, `"kind":"archived"`} {
		if len(lines) != 3 || !strings.Contains(lines[i], part) {
			t.Fatalf("event %d lacks %s: %q", i, part, lines)
		}
	}
}

func TestReplayToTheCallerIsAudited(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, signedIou("a", "alice")), harness.Tx(20, signedIou("b", "alice")), harness.Tx(30, signedIou("c", "alice")))
	p.Install(contracts("ious", "lifecycle", ""))
	p.Refresh()
	server := p.ServeWith(runtime.ServeOptions{Subscriptions: []runtime.Subscription{{Name: "all", Indexes: []string{"ious"}}}})
	body := server.Post("/v1/events/replay", `{"subscription": "all", "from_offset": 11, "to_offset": 20}`).Body
	if strings.Count(body, `"kind"`) != 1 || !strings.Contains(body, `"contract_id":"b"`) {
		t.Error(body)
	}
	p.Expect("SELECT target FROM cindex_internal.audit WHERE action = 'replay'", "all")
	if body := server.Get("/v1/subscriptions").Body; !strings.Contains(body, `"name":"all","revision":1`) {
		t.Error(body)
	}
}

func TestASubscriptionsFilterPicksItsEvents(t *testing.T) {
	t.Parallel()
	p := harness.New(t, feeLedger)
	serve := func(index, filter string) *harness.Server {
		return p.ServeWith(runtime.ServeOptions{Subscriptions: []runtime.Subscription{{Name: index, Indexes: []string{index}, Start: "beginning", Filter: filter}}})
	}
	server := serve("fees", `{"amount": {"$gt": 1}}`)
	seen, cursor := drain(t, server, "subscription=fees&limit=1", "")
	expectEvents(t, seen, "10 fees created a", "40 fees archived a", "50 fees created d")
	contains(t, server.Get("/v1/events?subscription=fees").Body, `"serial":"9007199254740993"`)
	server.Stop()

	server = serve("fees", `{"amount": {"$gt": 0, "$ne": 3}}`)
	seen, _ = drain(t, server, "subscription=fees", cursor)
	// A cursor does not carry the old filter, so each row is given again or retracted.
	expectEvents(t, seen, "10 fees created a", "20 fees created b", "30 fees retracted c (unsubscribed)", "40 fees archived a", "50 fees retracted d (unsubscribed)")
	server.Stop()

	// A row that stops matching is deleted.
	server = serve("owed", `{"total": {"$gt": 1}}`)
	p.Refresh()
	_, cursor = drain(t, server, "subscription=owed", "")
	p.Ingest(feeAt(60, "2026-12-02T00:00:00Z", harness.Archive("app:Main:Fee", "d"), fee("e", "alice", "5", "")))
	p.Refresh()
	body := server.Get("/v1/events?subscription=owed&after=" + cursor).Body
	if strings.Count(body, `"kind":"deleted"`) != 1 || strings.Count(body, `"kind":"upserted"`) != 1 || !strings.Contains(body, `"total":"5.1"`) {
		t.Errorf("got %s", body)
	}
}
