//go:build browser

package serve_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	markup = `<img src=x onerror=alert('1')>`
	// A double holds neither of these.
	amount = "1234567890123456789012345678.0123456789"
	serial = "9007199254740993"
)

func notedIou(offset int64, note, amount string) harness.Transaction {
	payload := fmt.Sprintf(`{"owner": "alice", "note": %q, "amount": %q, "serial": %q, "at": "2026-01-01T0%d:00:00Z"}`, note, amount, serial, offset)
	return harness.Tx(offset, harness.Create("app:Main:Iou", fmt.Sprint(markup, offset), payload))
}

func TestConsolePages(t *testing.T) {
	p := harness.New(t)
	p.Ingest(notedIou(1, markup, amount), notedIou(2, "second", "2.5"), notedIou(3, "rejected", markup))
	p.Install(consoleIous)
	p.Refresh()
	var mended atomic.Bool
	receiver := harness.NewReceiver(t, func(harness.Posted, http.Header) int {
		if mended.Load() {
			return http.StatusOK
		}
		return http.StatusServiceUnavailable
	})
	t.Setenv("WEBHOOK_SECRET", harness.WebhookSecret)
	server := p.ServeWith(runtime.ServeOptions{
		Auth:         &runtime.AuthOptions{HS256Secret: harness.Secret},
		WebhookAllow: []string{"127.0.0.1"},
		Subscriptions: []runtime.Subscription{{
			Name: "app", Indexes: []string{"ious"}, Start: "beginning",
			Webhook: &runtime.Webhook{URL: receiver.URL, Secret: runtime.Secret{Env: "WEBHOOK_SECRET"}, MaxAttempts: 1, Timeout: time.Minute},
		}},
	})
	b := openBrowser(t, server.URL)

	b.await("main", "ious", "need an operator’s token")
	b.visit("Query", "Without a token you see only public data")
	b.signIn("nonsense", "Enter a token")
	b.await("[role=alert]", "The token was refused")

	reader := server.As("alice").Token()
	b.signIn(reader, "Token: reader")
	if kept := b.evaluate("[localStorage.length, document.cookie, Object.values(sessionStorage)]"); kept != "0,,"+reader {
		t.Errorf("the browser keeps %s", kept)
	}
	checkQuery(b, p, reader)
	checkGraphQL(b)
	for _, width := range []int64{360, 1280} {
		b.resize(width)
		checkReadersPages(b)
	}

	b.signIn(server.AsOperator().Token(), "Token: operator")
	b.visit("Indexes", "Longest lag", "100%")
	p.Ingest(notedIou(4, "rejected", "much"))
	p.Refresh()
	b.await(".stats", "Rejected2")
	b.visit("ious", "CREATE OR REPLACE FUNCTION cindex_internal.ious_")

	p.Await("SELECT count(*) FROM cindex_internal.deliveries WHERE state = 'dead'", "2")
	mended.Store(true)
	b.visit("Indexes", "ran out of attempts")
	b.visit("See the dead letters", "dead", "503")
	if b.evaluate("[...document.querySelectorAll('.scroll')].map((one) => one.scrollWidth - one.clientWidth)") != "0" {
		t.Error("the deliveries do not fit their card")
	}
	b.visit("Retry", "is queued again")
	receiver.Await(1)
	b.expectNoFaults()
}

func checkReadersPages(b *browser) {
	b.visit("Indexes", "live", "Offsets/s")
	b.visit("ious", "numeric", "The SQL needs an operator’s token")
	b.visit("balances", "Largest groups by total", "1234567890123456789012345680.5123456789")
	b.visit("Rollups", "total over time")
	b.await(".chart circle", markup, amount, "2026-01-01 02:00:00 UTC")
	b.awaitValue("document.querySelectorAll('.chart :is(polyline, polygon)').length", "0")
	b.visit("Rejects", "Skipped records", markup+"3")
	b.visit("Query", "Rows: 2", markup, amount, serial)
	b.visit("Deliveries", "Newest first", markup+"1")
	b.visit("GraphQL", "Schema: Query")
	b.visit("API reference", "/v1/indexes/{name}/sql", "/query/hourly", "min_offset")
}

func checkQuery(b *browser, p *harness.Project, token string) {
	b.await("main", "Rows: 2")
	b.set("[name=limit]", "1")
	b.visit("Run query", "Rows: 1", amount)
	b.visit("Next page", "second", "Previous page")

	b.press("Add condition")
	b.set("[name=column]", "note")
	b.set("[name=value]", markup)
	b.visit("Run query", "Rows: 1", amount, serial)
	command := b.await("#curl", "$TOKEN")
	p.Env = append(p.Env, "TOKEN="+token)
	printed, err := p.Command("sh", "-c", command).Output()
	if err != nil || !strings.Contains(string(printed), amount) || !strings.Contains(string(printed), `"next":null`) || strings.Contains(command, token) {
		b.t.Errorf("%s\nprinted %s, %v", command, printed, err)
	}

	b.set("textarea", `{"filter": {"nothing": 1}}`)
	b.visit("Run query", "Bad Request")
}

func checkGraphQL(b *browser) {
	b.visit("GraphQL", "Schema: Query")
	b.visit("Run", `"nodes"`)
	for i := 0; b.evaluate("document.querySelectorAll('#schema td:first-child button')[%d]?.click() ?? document.querySelectorAll('#schema tbody tr').length > %[1]d", i) == "true"; i++ {
		if answer := b.await("#result", "Copy as curl"); !strings.HasPrefix(answer, "Result") && !strings.Contains(answer, "not_installed") {
			b.t.Errorf("%s gave %s", b.evaluate("document.querySelector('#operation').value"), answer)
		}
	}
	b.set("#operation", "query ($n: BigInt) { ious(filter: { serial: { eq: $n } }) { totalCount nodes { note amount } } }")
	b.set("#variables", `{"n": `+serial+"}")
	b.visit("Run", `"totalCount"`, markup, amount)
	b.set("#operation", "{ nothing }")
	b.visit("Run", "Errors")
	b.visit("IousPage", "Schema: Query › IousPage", "pageInfo")
}
