package views_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const order = "app:Main:Order"

// filled has a row for each of a party's orders that has a fill.
const filled = `name = "filled"
source = "sql"
version = 2
per = ["taker", "order_ref"]
inputs = ["fills"]
visible_to = "taker"
sql = 'SELECT sum(quantity) AS total FROM fills'
[columns]
total = "numeric"
`

// totals is computed on request.
const totals = `name = "totals"
source = "sql"
version = 2
inputs = ["filled"]
key = ["taker"]
sql = 'SELECT taker, sum(total) AS total FROM filled GROUP BY taker'
[columns]
taker = "text"
total = "numeric"
`

func fill(taker string, ref int, quantity string) harness.Event {
	return harness.Exercise(order, "Fill", fmt.Sprint(taker, ref), fmt.Sprintf(`{"taker": %q, "ref": "%d", "quantity": %q}`, taker, ref, quantity), `{}`).
		ControlledBy(taker).WitnessedBy(taker)
}

// with replaces pairs of texts in a file.
func with(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func modelFile(t *testing.T, name string) string {
	return harness.ReadFile(t, "testdata/model/"+name+".toml")
}

// start installs fills and some views. Alice's orders 1 and 2 are filled by 3 and 4, and bob's order 1 by 8.
func start(t *testing.T, views ...string) *harness.Project {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, fill("alice", 1, "1"), fill("alice", 2, "4")), harness.Tx(2, fill("alice", 1, "2"), fill("bob", 1, "8")))
	p.Install(append(views, modelFile(t, "fills"))...)
	p.Refresh()
	return p
}

func commit(p *harness.Project, offset int64, events ...harness.Event) {
	p.Ingest(harness.Tx(offset, events...))
	p.Refresh()
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

const (
	filledRows = "SELECT * FROM cindex.filled ORDER BY 1, 2"
	totalRows  = "SELECT * FROM cindex.totals ORDER BY 1"
)
