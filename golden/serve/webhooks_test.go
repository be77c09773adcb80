package serve_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	activeNotesFilter = `name = "notes"
source = "active"
version = 2
where = '.template_fqn == "app:Main:Note"'
[select]
text = '.payload.text'
`
	states = "SELECT contract_id || ' ' || kind || ' ' || state FROM cindex_internal.deliveries ORDER BY id"
)

var (
	activeNotes = harness.Prepared(func(p *harness.Project) { p.Install(activeNotesFilter) })
	servedAt    = regexp.MustCompile(`http://(127\.0\.0\.1:\d+)`)
)

func textNote(id string) harness.Event { return harness.Create(note, id, `{"text": "about `+id+`"}`) }
func archive(id string) harness.Event  { return harness.Archive(note, id) }

func project(t *testing.T, transactions ...harness.Transaction) *harness.Project {
	p := harness.New(t, activeNotes)
	p.Ingest(transactions...)
	p.Refresh()
	return p
}

func serve(t *testing.T, p *harness.Project) (*harness.Process, *harness.Server) {
	t.Helper()
	process := p.Start("serve", "--listen", "127.0.0.1:0")
	process.AwaitOutput("http://127.0.0.1:")
	return process, p.ServerAt(servedAt.FindStringSubmatch(process.Stderr())[1])
}

// switchable answers with the status that the test has stored, for the events that picks chooses.
func switchable(t *testing.T, first int, picks func(harness.Posted) bool) (*harness.Receiver, *atomic.Int64) {
	status := new(atomic.Int64)
	status.Store(int64(first))
	return harness.NewReceiver(t, func(event harness.Posted, _ http.Header) int {
		if picks(event) {
			return int(status.Load())
		}
		return http.StatusOK
	}), status
}

func all(harness.Posted) bool { return true }

func expectAccepted(t *testing.T, receiver *harness.Receiver, want ...string) {
	t.Helper()
	harness.Eventually(t, func() error {
		var got []string
		for _, event := range receiver.Accepted() {
			got = append(got, strings.TrimSpace(event.ContractID+" "+event.Kind))
		}
		if len(got) < len(want) {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		return nil
	})
}

func list(t *testing.T, server *harness.Server, parameters string) []runtime.Delivery {
	t.Helper()
	var page struct{ Deliveries []runtime.Delivery }
	if response := server.Get("/v1/deliveries" + parameters); response.Status != http.StatusOK || json.Unmarshal([]byte(response.Body), &page) != nil {
		t.Fatal(response)
	}
	return page.Deliveries
}

func TestDeadLetters(t *testing.T) {
	t.Parallel()
	receiver, status := switchable(t, 500, func(e harness.Posted) bool { return e.Kind == "created" })
	p := project(t, harness.Tx(1, textNote("a"), textNote("b").SignedBy("bob")), harness.Tx(2, archive("a")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", `, min_backoff = "1ms", max_attempts = 2`))
	process, open := serve(t, p)
	p.Await(states, "a created dead", "b created dead", "a archived delivered")
	if metrics := open.Get("/v1/metrics").Body; !strings.Contains(metrics, `cindex_webhook_dead_letters{subscription="all"} 2`) {
		t.Error(metrics)
	}

	server := p.ServeAuth()
	alices := list(t, server.As("alice"), "?state=dead")
	if len(alices) != 1 || *alices[0].ContractID != "a" || len(alices[0].Attempts) != 2 || alices[0].Attempts[1].Status != 500 || len(list(t, server, "")) > 0 {
		t.Fatalf("%+v", alices)
	}
	status.Store(200)
	retry := func(as *harness.Server, want int) {
		t.Helper()
		if response := as.Post(fmt.Sprintf("/v1/deliveries/%d/retry", alices[0].ID), ""); response.Status != want {
			t.Errorf("want %d: %v", want, response)
		}
	}
	retry(server, 401)
	retry(server.As("bob"), 404)
	retry(server.As("alice"), 202)
	expectAccepted(t, receiver, "a archived", "a created")
	retry(server.As("alice"), 409)

	p.Run("redact", "b")
	p.Run("deliveries", "retry", fmt.Sprint(list(t, server.As("bob"), "")[0].ID))
	p.Await("SELECT count(*) FROM cindex_internal.deliveries WHERE state IN ('pending', 'dead')", "0")
	p.Expect("SELECT count(*) FROM cindex_internal.audit WHERE action = 'retry'", "2")
	seen := fmt.Sprint(receiver.Accepted(), process.Stop(os.Interrupt),
		p.Rows("SELECT d::text FROM cindex_internal.deliveries d UNION ALL SELECT w::text FROM cindex_internal.webhooks w UNION ALL SELECT a::text FROM cindex_internal.audit a"))
	for _, private := range []string{"about b", "hush", strings.TrimPrefix(harness.WebhookSecret, "whsec_")} {
		if strings.Contains(seen, private) {
			t.Errorf("%q got out: %s", private, seen)
		}
	}
}

func TestDiscardingDeadLetters(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 500, func(e harness.Posted) bool { return e.ContractID != "a" })
	p := project(t, harness.Tx(1, textNote("a"), textNote("b"), textNote("c")))
	p.ConfigureWebhooks(receiver.Subscription("one", "notes", "beginning", ", max_attempts = 1"), receiver.Subscription("two", "notes", "beginning", ", max_attempts = 1"))
	serve(t, p)
	const left = "SELECT subscription, contract_id, state FROM cindex_internal.deliveries ORDER BY 1, 2"
	p.Await(left, "one|a|delivered", "one|b|dead", "one|c|dead", "two|a|delivered", "two|b|dead", "two|c|dead")
	ids := p.Rows("SELECT id FROM cindex_internal.deliveries WHERE subscription = 'one' ORDER BY contract_id")
	for args, code := range map[string]int{ids[0] + " " + ids[1]: 1, "--subscription three": 1, "": 2, ids[1] + " --subscription one": 2} {
		if outcome := p.TryRun(strings.Fields("deliveries discard " + args)...); outcome.Code != code {
			t.Errorf("discard %s: %s", args, outcome)
		}
	}
	p.Run("deliveries", "discard", ids[1], ids[1])
	p.Run("deliveries", "discard", "--subscription", "two")
	p.Expect(left, "one|a|delivered", "one|c|dead", "two|a|delivered")
	p.Expect("SELECT dead_in_a_row FROM cindex_internal.webhooks WHERE subscription = 'two'", "0")
	p.Expect("SELECT target FROM cindex_internal.audit WHERE action = 'discard' AND actor LIKE 'sql:%' ORDER BY id", "one", "two", "two")
}

func TestGoneDisablesOneWebhook(t *testing.T) {
	t.Parallel()
	gone, status := switchable(t, 410, all)
	well, _ := switchable(t, 200, all)
	p := project(t, harness.Tx(1, textNote("a")))
	p.ConfigureWebhooks(gone.Subscription("gone", "notes", "beginning", ""), well.Subscription("well", "notes", "now", ""))
	process, _ := serve(t, p)
	p.Await("SELECT subscription FROM cindex_internal.webhooks ORDER BY 1", "gone", "well")
	p.Await("SELECT subscription FROM cindex_internal.webhooks WHERE disabled_at IS NOT NULL", "gone")
	process.Stop(os.Interrupt)

	status.Store(200)
	p.Ingest(harness.Tx(2, archive("a")))
	p.Refresh()
	serve(t, p)
	expectAccepted(t, well, "a archived")
	expectAccepted(t, gone)
	p.Run("deliveries", "enable", "gone")
	expectAccepted(t, gone, "a created", "a archived")
}

func TestRetryAfterHoldsBackOneContract(t *testing.T) {
	t.Parallel()
	receiver := harness.NewReceiver(t, func(e harness.Posted, header http.Header) int {
		if e.ContractID == "b" {
			return http.StatusOK
		}
		header.Set("Retry-After", "600")
		return http.StatusServiceUnavailable
	})
	p := project(t, harness.Tx(1, textNote("a"), textNote("b")), harness.Tx(2, archive("a"), archive("b")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", `, min_backoff = "1ms"`))
	serve(t, p)
	expectAccepted(t, receiver, "b created", "b archived")
	p.Await("SELECT kind || failures || coalesce(due_at > now() + '8 min', false) FROM cindex_internal.deliveries WHERE contract_id = 'a' ORDER BY id",
		"created1true", "archived0false")
}

func TestRewoundIsABarrier(t *testing.T) {
	t.Parallel()
	receiver, status := switchable(t, 500, func(e harness.Posted) bool { return e.ContractID == "a" })
	p := project(t, harness.Tx(1, textNote("a")), harness.Tx(2, textNote("b")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", `, min_backoff = "20ms", max_backoff = "50ms", max_attempts = 10000`))
	serve(t, p)
	expectAccepted(t, receiver, "b created")
	p.Owner.Exec("SELECT reset_to_offset(1)")
	p.Refresh()
	p.Ingest(harness.Tx(3, textNote("c")))
	p.Refresh()
	p.Await(states, "a created pending", "b created delivered", " rewound pending", "c created pending")
	status.Store(200)
	expectAccepted(t, receiver, "b created", "a created", "rewound", "c created")
}

func TestRetryFromBeforeARewound(t *testing.T) {
	t.Parallel()
	receiver, status := switchable(t, 500, all)
	p := project(t, harness.Tx(1, textNote("a")), harness.Tx(2, textNote("b")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ", max_attempts = 1"))
	serve(t, p)
	p.Await(states, "a created dead", "b created dead")
	status.Store(410)
	p.Owner.Exec("SELECT reset_to_offset(1)")
	p.Refresh()
	p.Ingest(harness.Tx(3, archive("a")))
	p.Refresh()
	p.Await(states, "a created dead", "b created dead", " rewound pending", "a archived pending")
	p.Await("SELECT subscription FROM cindex_internal.webhooks WHERE disabled_at IS NOT NULL", "all")
	p.Run("deliveries", "retry", p.Value("SELECT min(id) FROM cindex_internal.deliveries"))
	p.Expect("SELECT kind FROM cindex_internal.deliveries WHERE contract_id = 'a' AND due_at IS NOT NULL", "created")
	status.Store(200)
	p.Run("deliveries", "enable", "all")
	expectAccepted(t, receiver, "a created", "rewound", "a archived")
}

func TestReplay(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := project(t, harness.Tx(1, textNote("a")), harness.Tx(2, archive("a")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "now", ""))
	_, server := serve(t, p)
	if response := server.Post("/v1/events/replay", `{"subscription": "all", "from_offset": 1, "to_offset": 2, "to": "webhook"}`); response.Status != 202 {
		t.Fatal(response)
	}
	p.Run("deliveries", "replay", "all", "--from", "2", "--to", "2")
	expectAccepted(t, receiver, "a created", "a archived", "a archived")
	if got := receiver.Accepted(); got[1].Body != got[2].Body {
		t.Errorf("the replays differ: %v", got)
	}
	p.Expect("SELECT count(*) FROM cindex_internal.audit WHERE action = 'replay'", "2")
}

func TestReadOnlyServerDoesNotDeliver(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := project(t, harness.Tx(1, textNote("a")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ""))
	p.Admin.Exec("ALTER DATABASE " + p.Value("SELECT quote_ident(current_database())") + " SET default_transaction_read_only = on")
	process, server := serve(t, p)
	process.AwaitOutput("delivers no webhooks")
	if len(server.Query("notes", "{}").Documents) != 1 || len(list(t, server, "")) > 0 {
		t.Error("it should answer queries and queue nothing")
	}
}
