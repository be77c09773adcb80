package refresh_test

import (
	"fmt"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	amountLine = "amount = 'decimal(.payload.amount)'\n"
	eventLine  = "event = '.event_type'\n"
	allIous    = "SELECT _contract_id, amount, event, _offset, _transaction_id, _archived_at_offset FROM cindex.ious ORDER BY 1"
	allPays    = "SELECT _offset, amount FROM cindex.pays ORDER BY 1"
)

func iousWith(where, columns string) string {
	return fmt.Sprintf("name = 'ious'\nsource = 'lifecycle'\nversion = 1\non_error = 'skip'\nwhere = '.template_fqn == %q%s'\n[select]\n%s",
		iou, where, columns)
}

const paysFilter = "name = 'pays'\nsource = 'exercises'\nversion = 1\nwhere = '.choice_fqn == \"" + iou + ":Pay\"'\n" +
	"[select]\namount = 'decimal(.argument.amount)'\n"

func createNoted(id, amount string) harness.Event {
	return harness.Create(iou, id, fmt.Sprintf(`{"amount": %q, "note": "n"}`, amount))
}

func payOff(id, amount string) harness.Event {
	return harness.Exercise(iou, "Pay", id, fmt.Sprintf(`{"amount": %q}`, amount), `{}`).Consuming()
}

var fiveTransactions = []harness.Transaction{
	harness.Tx(10, createNoted("a", "1"), createNoted("b", "2")),
	harness.Tx(20, payOff("a", "1"), createNoted("c", "3")),
	harness.Tx(30, createNoted("d", "4")),
	harness.Tx(40, payOff("b", "2")),
	harness.Tx(50, createNoted("e", "5")),
}

var wholeIous = []string{
	"a|1|archived|20|tx-20|20", "b|2|archived|40|tx-40|40", "c|3|created|20|tx-20|NULL", "d|4|created|30|tx-30|NULL", "e|5|created|50|tx-50|NULL",
}

// refreshedTo returns a project whose two indexes have read the first transactions of the ledger.
func refreshedTo(t *testing.T, transactions int, options ...harness.Option) *harness.Project {
	t.Helper()
	t.Parallel()
	p := harness.New(t, options...)
	p.Ingest(fiveTransactions[:transactions]...)
	p.Install(iousWith("", amountLine+eventLine), paysFilter)
	p.Refresh()
	return p
}

func refreshFails(t *testing.T, p *harness.Project, parts ...string) {
	t.Helper()
	mentions(t, fmt.Sprint(p.TryRefresh(runtime.RefreshOptions{})), parts...)
}

// dropPQS leaves an empty PQS in place of the project's, as before a re-read.
func dropPQS(t *testing.T, p *harness.Project) {
	t.Helper()
	p.Owner.Exec("DROP SCHEMA " + harness.Schema + " CASCADE")
	store, err := runtime.OpenStore(t.Context(), p.Owner.URL, runtime.StoreOptions{Schema: harness.Schema})
	must(t, err)
	store.Close()
	p.GrantReading()
}
