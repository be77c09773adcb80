package serve_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// overTLS puts a receiver behind HTTPS, with a certificate that the project's commands trust.
func overTLS(t *testing.T, p *harness.Project, receiver *harness.Receiver) {
	plain, err := url.Parse(receiver.URL)
	if err != nil {
		t.Fatal(err)
	}
	front := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(plain))
	t.Cleanup(front.Close)
	p.WriteFile("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})))
	p.Env, receiver.URL = append(p.Env, "SSL_CERT_FILE=ca.pem"), front.URL
}

func TestOnePartysEventsOverHTTPS(t *testing.T) {
	t.Parallel()
	const alice = "alice::1220f00d"
	receiver, _ := switchable(t, 200, all)
	p := project(t, harness.Tx(1, textNote("b").SignedBy("bob"), textNote("a").SignedBy(alice, "carol")), harness.Tx(2, archive("b"), archive("a")))
	overTLS(t, p, receiver)
	p.ConfigureWebhooks(receiver.Subscription("mine", "notes", "beginning", "") + `parties = ["` + alice + `", "dave"]` + "\nevent_kinds = [\"created\", \"archived\"]\n")
	_, open := serve(t, p)
	expectAccepted(t, receiver, "a created", "a archived")

	p.Run("rebuild", "notes")
	p.Refresh()
	open.Post("/v1/events/replay", `{"subscription": "mine", "from_offset": 0, "to_offset": 2, "to": "webhook"}`)
	expectAccepted(t, receiver, "a created", "a archived", "a created", "a archived")
	if got := receiver.Accepted(); got[0].Body != got[2].Body || got[1].Body != got[3].Body {
		t.Errorf("a rebuild changed the events: %v", got)
	}
}

func TestOperatorsListDeliveriesWithoutDocuments(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := project(t, harness.Tx(1, textNote("a"), textNote("b").SignedBy("bob")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ""))
	serve(t, p)
	receiver.Await(2)
	operator := p.ServeAuth().AsOperator()
	if body := operator.Get("/v1/deliveries").Body; len(list(t, operator, "")) != 2 || strings.Contains(body, "about") {
		t.Error(body)
	}
	if body := operator.Get("/v1/events").Body; strings.Contains(body, "about") {
		t.Error(body)
	}
}

func TestTooManyRequestsPausesTheWebhook(t *testing.T) {
	t.Parallel()
	var refused atomic.Bool
	receiver := harness.NewReceiver(t, func(_ harness.Posted, header http.Header) int {
		if refused.CompareAndSwap(false, true) {
			header.Set("Retry-After", "600")
			return http.StatusTooManyRequests
		}
		return http.StatusOK
	})
	p := project(t, harness.Tx(1, textNote("a")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", `, min_backoff = "1ms"`))
	serve(t, p)
	p.Await("SELECT count(*) FROM cindex_internal.webhooks WHERE paused_until > now() + '8 min'", "1")
	p.Ingest(harness.Tx(2, textNote("b")))
	p.Refresh()
	p.Await(states, "a created pending", "b created pending")
	expectAccepted(t, receiver)
	p.Run("deliveries", "enable", "all")
	receiver.Await(2)
}

var briefNotes = strings.NewReplacer(`"active"`, `"lifecycle"`, "[select]", "retention = { max_offsets = 5 }\n[select]").Replace(activeNotesFilter)

func TestServeStoresSubscriptionsBeforeItRefreshes(t *testing.T) {
	t.Parallel()
	receiver, _ := switchable(t, 200, all)
	p := harness.New(t)
	p.Install(briefNotes)
	p.Ingest(harness.Tx(10, textNote("a")), harness.Tx(20, archive("a")), harness.Tx(40, textNote("b")))
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", ""))
	blocker := p.Another()
	blocker.Exec("BEGIN; LOCK TABLE cindex_internal.subscriptions IN ROW EXCLUSIVE MODE")
	process := p.Start("serve", "--refresh", "--listen", "127.0.0.1:0")
	p.Await("SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'cindex_internal.subscriptions'::regclass AND database = (SELECT oid FROM pg_database WHERE datname = current_database())", "1")
	p.Expect("SELECT count(*) FROM cindex.notes", "0")
	if log := process.Stderr(); servedAt.MatchString(log) {
		t.Errorf("the server gave its address before it was ready: %s", log)
	}
	blocker.Exec("COMMIT")
	receiver.Await(3)
}

func TestRetentionWaitsForPendingDeliveries(t *testing.T) {
	t.Parallel()
	const rows = "SELECT count(*) FROM cindex.notes"
	receiver, status := switchable(t, 500, all)
	p := harness.New(t)
	p.Install(briefNotes)
	p.ConfigureWebhooks(receiver.Subscription("all", "notes", "beginning", `, min_backoff = "20ms", max_backoff = "50ms", max_attempts = 10000`))
	serve(t, p)
	p.Ingest(harness.Tx(10, textNote("a")), harness.Tx(20, archive("a")), harness.Tx(40, textNote("b")))
	p.Refresh()
	p.Await("SELECT through FROM cindex_internal.holds", "9")
	p.Run("prune")
	p.Expect(rows, "2")
	status.Store(200)
	receiver.Await(3)
	p.Await("SELECT through FROM cindex_internal.holds", "40")
	p.Run("prune")
	p.Expect(rows, "1")
}

func TestContractWithTwoInterfaces(t *testing.T) {
	t.Parallel()
	const asset, lock = "app:Api:Asset", "app:Api:Lock"
	receiver, _ := switchable(t, 200, all)
	p := harness.New(t)
	p.Ingest(harness.Tx(1, textNote("a").WithView(asset, `{"v": 1}`).WithView(lock, `{"v": 2}`)), harness.Tx(2, archive("a")))
	p.WriteFilters(activeNotesFilter)
	p.ConfigureWebhooks(strings.Replace(receiver.Subscription("both", "", "beginning", ""), `index = ""`, fmt.Sprintf("interfaces = [%q, %q]", asset, lock), 1))
	p.Run("compile", "filters", "migrations")
	p.Migrate()
	p.Refresh()
	serve(t, p)
	expectAccepted(t, receiver, "a created", "a archived")
	if got := receiver.Accepted(); !strings.Contains(got[0].Body, `"payload":{"v":1}`) || !strings.Contains(got[1].Body, `"payload":{"v":1}`) {
		t.Errorf("both events should have one view: %v", got)
	}
}
