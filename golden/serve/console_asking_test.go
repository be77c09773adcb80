//go:build browser

package serve_test

import (
	"fmt"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestConsoleKeepsTheQuery(t *testing.T) {
	atBothWidths(t, func(t *testing.T, open func(string) *browser) {
		proxy := proxyTo(t, twoIous(t).Serve())
		b := open(proxy.URL)
		const request = "JSON.stringify(JSON.parse(document.querySelector('#request').value))"
		b.goTo("#/query/ious", "Rows: 2")
		b.set("#request", `{"fields": ["note"], "filter": {"$or": [{"note": "first"}, {"note": "second"}]}}`)
		b.set("[name=limit]", "1")
		b.press("Add condition")
		b.set("[name=value]", "alice ")
		const edited = `{"fields":["note"],"filter":{"$and":[{"$or":[{"note":"first"},{"note":"second"}]},{"owner":{"$eq":"alice"}}]},"limit":1}`
		b.awaitValue(request, edited)
		b.visit("Run query", "Rows: 1")
		b.visit("Indexes", "How far")
		b.evaluate("history.back()")
		b.await("table", "first")
		b.awaitValue(request, edited)

		proxy.down.Store(true)
		b.visit("Next page", "502", "Previous page", "Next page")
		proxy.down.Store(false)
		b.await("table", "second")
		b.await("#curl", `"after"`)

		b.set("#request", `{}`)
		b.press("Add group")
		b.press("Add total")
		b.visit("Run query", "sum_amount", "599.28")
		b.awaitValue(request, `{"group_by":["owner"],"values":{"sum_amount":"sum(amount)"}}`)
	})
}

var consoleStatement = harness.Prepared(func(p *harness.Project) {
	const cash = "bank:Main:Cash"
	holds := func(id, amount string) harness.Event {
		view := fmt.Sprintf(`{"account": {"owner": "alice", "id": "main"}, "instrumentId": {"admin": "bank", "id": "EUR"}, "amount": %q}`, amount)
		return harness.Create(cash, id, `{}`).WithView("splice-api-token-holding-v2:Splice.Api.Token.HoldingV2:Holding", view).SignedBy("bank", "alice")
	}
	look := harness.Exercise("bank:Main:Rules", "AmuletRules_Mint", "rules", `{}`, `{}`)
	p.Run("init", "--tokens")
	p.Install()
	p.Ingest(feeAt(1, "2026-10-31T12:00:00Z", look, holds("october", "100.25")), feeAt(2, "2026-11-30T23:00:00Z", look, holds("november", "20.5")))
	p.Refresh()
})

func TestConsoleFindsPartiesContractsAndTransactions(t *testing.T) {
	atBothWidths(t, func(t *testing.T, open func(string) *browser) {
		b := open(harness.New(t, consoleStatement).Serve().URL)
		search := func(id, fragment string, parts ...string) {
			t.Helper()
			b.set("#search input", id)
			b.evaluate("document.querySelector('#search').requestSubmit()")
			b.awaitValue("location.hash", fragment)
			b.await("main", parts...)
			b.expectFit(fragment)
		}
		b.await("main", "token_history")
		search("november", "#/contract/november", "token_holdings", "20.5")
		search("tx-1", "#/transaction/tx-1", "token_history", "100.25")
		search("nobody", "#/search/nobody", "No party, contract or transaction")
		search(" alice ", "#/party/alice", "Balances", "120.75", "Balance of EUR", "Statement")
		b.set("#from", "2026-11-01")
		b.awaitValue("location.hash", "#/party/alice?from=2026-11-01")
		b.set("#to", "2026-11-30")
		b.awaitValue("location.hash", "#/party/alice?from=2026-11-01&to=2026-11-30")
		b.awaitValue("document.querySelectorAll('.chart circle').length", "1")

		b.evaluate("URL.createObjectURL = (file) => (file.text().then((text) => (window.saved = text)), location.href), HTMLAnchorElement.prototype.click = () => {}")
		b.press("Download CSV")
		b.awaitValue("window.saved", "at,kind,instrument,change,burned,balance,counterparty,memo,admin,transaction_id\r\n2026-11-30T23:00:00.000000Z,create,EUR,20.5,0,120.75,,,bank,tx-2\r\n")
	})
}
