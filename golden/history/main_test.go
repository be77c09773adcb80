// Package history_test checks, case by case, what indexes do when PQS's history
// or their own filter changes. The model test mixes these at random.
package history_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	iou     = "app:Main:Iou"
	amount  = "amount = 'decimal(.payload.amount)'\n"
	event   = "event = '.event_type'\n"
	allIous = "SELECT _contract_id, amount, event, _offset, _transaction_id, _archived_at_offset FROM cindex.ious ORDER BY 1"
	allPays = "SELECT _offset, amount FROM cindex.pays ORDER BY 1"
)

func ious(where, columns string) string {
	return fmt.Sprintf("name = 'ious'\nsource = 'lifecycle'\nversion = 1\non_error = 'skip'\nwhere = '.template_fqn == %q%s'\n[select]\n%s",
		iou, where, columns)
}

const pays = "name = 'pays'\nsource = 'exercises'\nversion = 1\nwhere = '.choice_fqn == \"" + iou + ":Pay\"'\n" +
	"[select]\namount = 'decimal(.argument.amount)'\n"

func create(id, amount string) harness.Event {
	return harness.Create(iou, id, fmt.Sprintf(`{"amount": %q, "note": "n"}`, amount))
}

func pay(id, amount string) harness.Event {
	return harness.Exercise(iou, "Pay", id, fmt.Sprintf(`{"amount": %q}`, amount), `{}`).Consuming()
}

var ledger = []harness.Transaction{
	harness.Tx(10, create("a", "1"), create("b", "2")),
	harness.Tx(20, pay("a", "1"), create("c", "3")),
	harness.Tx(30, create("d", "4")),
	harness.Tx(40, pay("b", "2")),
	harness.Tx(50, create("e", "5")),
}

var wholeIous = []string{
	"a|1|archived|20|tx-20|20", "b|2|archived|40|tx-40|40", "c|3|created|20|tx-20|NULL", "d|4|created|30|tx-30|NULL", "e|5|created|50|tx-50|NULL",
}

// refreshedTo returns a project whose two indexes have read the first transactions of the ledger.
func refreshedTo(t *testing.T, transactions int, options ...harness.Option) *harness.Project {
	t.Helper()
	t.Parallel()
	p := harness.New(t, options...)
	p.Ingest(ledger[:transactions]...)
	p.Install(ious("", amount+event), pays)
	p.Refresh()
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not mention %q", text, part)
		}
	}
}

func refreshFails(t *testing.T, p *harness.Project, parts ...string) {
	t.Helper()
	mentions(t, fmt.Sprint(p.TryRefresh(runtime.RefreshOptions{})), parts...)
}

func resume(t *testing.T, p *harness.Project, resolution runtime.Resolution) {
	t.Helper()
	must(t, p.Database().Resume(t.Context(), nil, resolution))
	p.Refresh()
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
