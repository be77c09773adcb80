package refresh_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	held = `name = "held"
source = "active"
version = 2
where = '.payload.owner == "{{OWNER}}" and decimal(.payload.amount) > 1'
retention = { max_offsets = 15 }
[select]
owner = 'party(.payload.owner)'
amount = 'decimal(.payload.amount)'
[rollups.balances]
group_by = ["owner"]
values = { total = "sum(amount)", most = "max(amount)" }
visible_to = "owner"
`
	made = `name = "made"
source = "creates"
version = 2
retention = { max_offsets = 15 }
[select]
amount = 'decimal(.payload.amount)'
at = 'time(.created_effective_at)'
[rollups.minted]
bucket = { column = "at", every = "1h" }
values = { n = "count()", mean = "avg(amount)", first = "min(at)" }
`
	ended = `name = "ended"
source = "archives"
version = 2
[select]
amount = 'decimal(.payload.amount)'
`
	untouched = "ended 2 0 0 0 0, held 3 0 0 0 0, balances 2 0 0 0 0, made 2 0 0 0 0, "
)

// rolledUp leaves the creates at 10 in the base of minted.
func rolledUp(t *testing.T) *harness.Project {
	t.Parallel()
	p := harness.New(t)
	p.Params["OWNER"] = "bob"
	owned := func(id, owner, amount string) harness.Event {
		return harness.Create(iou, id, `{"owner": "`+owner+`", "amount": "`+amount+`"}`)
	}
	p.Install(held, made, ended)
	p.Ingest(
		harness.Tx(10, owned("a", "bob", "2.50").ObservedBy("bob"), owned("b", "bob", "3"), owned("c", "bob", "9"), owned("small", "bob", "1")),
		harness.Tx(20, harness.Archive(iou, "b")),
		harness.Tx(30, owned("d", "bob", "4"), owned("other", "carol", "5")),
		harness.Tx(40, harness.Archive(iou, "c")))
	p.Refresh()
	expectVerified(t, p, untouched+"minted 2 0 0 0 0")
	return p
}

func parts(p *harness.Project, rollup string) string {
	return "cindex_internal." + p.Value("SELECT plan ->> 'id' FROM cindex_internal.served WHERE name = $1", rollup)
}

func TestTamperingWithRollups(t *testing.T) {
	p := rolledUp(t)
	p.Exec("UPDATE " + parts(p, "minted") + " SET _value_2 = _value_2 + 0.01 WHERE _base")
	expectVerified(t, p, untouched+"minted 1 0 0 1 0")
	if out := p.TryRun("verify", "minted"); out.Code != 1 || !strings.Contains(out.Stdout, "mean (sum): stored 15.51, expected 15.5") {
		t.Error(out)
	}
	p.Exec("UPDATE " + parts(p, "minted") + " SET at = at + interval '1 hour' WHERE NOT _base")
	p.Exec("UPDATE " + parts(p, "balances") + " SET _value_2 = 9 WHERE _visible")
	expectVerified(t, p, "ended 2 0 0 0 0, held 3 0 0 0 0, balances 1 0 0 1 0, made 2 0 0 0 0, minted 0 1 1 1 0")
}

func TestBaseThatPQSHasPruned(t *testing.T) {
	p := rolledUp(t)
	p.Owner.Exec("SELECT prune_archived_to_offset(20)")
	expectVerified(t, p, "ended 1 0 0 0 1, held 3 0 0 0 0, balances 2 0 0 0 0, made 2 0 0 0 0, minted 1 0 0 0 1")
}

func TestBaseWithoutARedactedRow(t *testing.T) {
	p := rolledUp(t)
	p.Owner.Exec("SELECT redact_contract('b', 'request')")
	p.Exec(scanForRedactions)
	expectVerified(t, p, "ended 1 0 0 0 0, held 3 0 0 0 0, balances 2 0 0 0 0, made 2 0 0 0 0, minted 1 0 0 0 1")
	p.Refresh()
	p.Expect("SELECT n FROM cindex.minted", "5")
	expectVerified(t, p, "ended 1 0 0 0 0, held 3 0 0 0 0, balances 2 0 0 0 0, made 2 0 0 0 0, minted 2 0 0 0 0")
}
