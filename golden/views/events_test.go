package views_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestEventsOfAViewAndARollup(t *testing.T) {
	p := start(t, filled, totals)
	bob, view, rollup := p.ServeAuth().As("bob"), newMirror(), newMirror()
	expect(t, view.follow(t, bob, "index=filled"), "upserted {'taker':'bob','order_ref':1,'total':'8'}")
	expect(t, rollup.follow(t, bob, "index=volumes"), "upserted {'taker':'bob','volume':'8'}")

	// Bob does not see the last fill, though it names him.
	commit(p, 3, fill("bob", 1, "0"), fill("bob", 2, "1"), fill("bob", 2, "16").WitnessedBy("alice").ControlledBy("alice"))
	expect(t, view.follow(t, bob, "index=filled"), "upserted {'taker':'bob','order_ref':2,'total':'1'}")
	expect(t, rollup.follow(t, bob, "index=volumes"), "upserted {'taker':'bob','volume':'9'}")
	mentions(t, newMirror().follow(t, p.Serve(), "index=volumes&from_offset=3"), "{'taker':'bob','volume':'25'}")

	p.Owner.Exec("SELECT reset_to_offset(1)")
	p.Refresh()
	expect(t, view.follow(t, bob, "index=filled"), "deleted {'taker':'bob','order_ref':1}", "deleted {'taker':'bob','order_ref':2}")
	expect(t, rollup.follow(t, bob, "index=volumes"), "deleted {'taker':'bob'}")

	// History gives the same ids again, and an id is a position.
	view.cursor = ""
	known := len(view.seen)
	if again := view.follow(t, bob, "index=filled"); len(again) != known || len(view.seen) != known {
		t.Errorf("%d events were given, and history has %q", known, again)
	}
	for id, e := range view.seen {
		if e.Kind == "upserted" && e.Offset == 3 {
			expect(t, (&mirror{id, map[string]event{}, view.rows}).follow(t, bob, "index=filled&kind=upserted"))
		}
	}
	mentions(t, bob.Get("/v1/events?index=totals"), "404", "a view has none without `per`")
}

func TestARedactionReachesTheLog(t *testing.T) {
	p := start(t, filled, with(filled, `"filled"`, `"halting"`, "sum(quantity)", "sum(quantity + 0 / quantity)"))
	commit(p, 3, fill("carol", 31337, "424242"), fill("alice", 1, "777000"))
	commit(p, 4, fill("alice", 1, "1"))
	server, m := p.Serve(), newMirror()
	m.follow(t, server, "index=filled")
	p.Ingest(harness.Tx(5, fill("bob", 9, "0")))
	mentions(t, p.TryRefresh(runtime.RefreshOptions{}), "division by zero")

	p.Run("redact", "3:0")
	p.Run("redact", "3:1")
	p.Expect("SELECT feed, document FROM cindex_internal.changes WHERE document ~ 'carol|31337|4242|777'")
	p.Expect("SELECT groups FROM cindex_internal.noted_groups WHERE groups::text ~ 'carol|31337'")
	p.Expect("SELECT * FROM cindex.halting WHERE total > 100")
	expect(t, m.follow(t, server, "index=filled"),
		"upserted {'taker':'bob','order_ref':9,'total':'0'}", "deleted null redacted", "upserted {'taker':'alice','order_ref':1,'total':'4'}")
	expect(t, m.documents(), documents(server, "filled")...)
}

// A reader keeps the effects of a row that was redacted, and undoes those of one that a reset took back.
func TestARedactionDoesNotClaimEarlierDeletions(t *testing.T) {
	p := start(t, filled)
	commit(p, 3, fill("bob", 7, "1"))
	commit(p, 4, fill("bob", 8, "1"))
	server, m := p.Serve(), newMirror()
	m.follow(t, server, "index=filled")
	p.Owner.Exec("SELECT reset_to_offset(3)")
	p.Refresh()
	p.Run("redact", "3:0")
	expect(t, m.follow(t, server, "index=filled"), "deleted {}", "deleted null redacted")
}

func TestADeletionNamesItsRowAsItsOwnVersionDid(t *testing.T) {
	p := start(t, filled)
	bob, m := p.ServeAuth().As("bob"), newMirror()
	m.follow(t, bob, "index=filled")
	p.Install(with(filled, `["taker", "order_ref"]`, `["owner"]`, `["fills"]`, `{ fills = ["taker"] }`, `"taker"`, `"owner"`))
	p.Refresh()
	expect(t, m.follow(t, bob, "index=filled"), "deleted {'taker':'bob','order_ref':1}", "upserted {'owner':'bob','total':'8'}")
}

func TestTheLogIsBounded(t *testing.T) {
	p := start(t, filled)
	server, late := p.Serve(), newMirror()
	late.follow(t, server, "index=filled")
	commit(p, 3, fill("bob", 2, "1"))
	p.Owner.Exec("SELECT reset_to_offset(2)")
	for offset := range int64(5) {
		commit(p, 10+offset, fill("bob", 1, "1"))
	}
	p.Await("SELECT cindex_internal.trim_logs(1)", "f")
	fresh := newMirror()
	expect(t, fresh.follow(t, server, "index=filled"), "upserted {'taker':'alice','order_ref':1,'total':'3'}", "upserted {'taker':'alice','order_ref':2,'total':'4'}",
		"upserted {'taker':'bob','order_ref':1,'total':'12'}", "upserted {'taker':'bob','order_ref':1,'total':'13'}")
	mentions(t, server.Get("/v1/events?index=filled&after="+late.cursor), "410", "read from the beginning")
}

func TestARestoreRewindsTheReadersOfALog(t *testing.T) {
	p := start(t, filled)
	restore := p.Backup()
	commit(p, 3, fill("bob", 2, "1"))
	server, m := p.Serve(), newMirror()
	m.follow(t, server, "index=filled")
	server.Stop()
	restore()
	commit(p, 3, fill("bob", 3, "2"))
	server = p.Serve()
	mentions(t, m.follow(t, server, "index=filled")[0], "rewound")
	expect(t, m.documents(), documents(server, "filled")...)
}

func TestALiveStreamTellsOfABalance(t *testing.T) {
	p := start(t, filled)
	p.Follow(runtime.RefreshOptions{})
	for i, name := range []string{"filled", "volumes"} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, p.ServeAuth().URL+"/v1/events/stream?index="+name, nil)
		must(t, err)
		request.Header.Set("Authorization", "Bearer "+p.Token("reader", "bob"))
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		p.Ingest(harness.Tx(int64(3+i), fill("alice", 1, "1"), fill("bob", 1, "1")))
		lines := bufio.NewScanner(response.Body)
		for lines.Scan() {
			if strings.Contains(lines.Text(), `"kind"`) {
				break
			}
		}
		mentions(t, lines.Text(), `"kind":"upserted"`, `"parties":["bob"]`, fmt.Sprintf(`"%d"}`, 9+i))
		must(t, response.Body.Close())
	}
}

func TestAWebhookMirrorsAViewThroughChanges(t *testing.T) {
	p := start(t, filled)
	receiver := harness.NewReceiver(t, func(harness.Posted, http.Header) int { return http.StatusOK })
	subscription := receiver.Subscription("orders", "filled", "beginning", "")
	await := func(want ...string) {
		t.Helper()
		harness.Eventually(t, func() error {
			m := newMirror()
			for _, posted := range receiver.Accepted() {
				var e event
				must(t, json.Unmarshal([]byte(posted.Body), &e))
				m.apply(t, e)
			}
			if got := fmt.Sprint(rowsOf(m.documents())); got != fmt.Sprint(want) {
				return fmt.Errorf("the receiver holds %s, and not %s", got, want)
			}
			return nil
		})
	}
	serve := func(keys string) *harness.Process {
		p.ConfigureWebhooks(subscription + keys)
		return p.Start("serve", "--listen", "127.0.0.1:0")
	}
	process := serve("order_by = 'taker'\n")
	await("alice|1|3", "alice|2|4", "bob|1|8")
	commit(p, 3, fill("bob", 1, "1"))
	p.Install(with(filled, "FROM fills", "FROM fills HAVING sum(quantity) > 3"))
	p.Refresh()
	await("alice|2|4", "bob|1|9")
	process.Stop(os.Interrupt)
	process = serve("parties = ['bob']\n")
	await("bob|1|9")
	process.Stop(os.Interrupt)
	serve("")
	await("alice|2|4", "bob|1|9")
	p.Run("redact", "1:1")
	await("bob|1|9")
}
