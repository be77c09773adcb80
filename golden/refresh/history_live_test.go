package refresh_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	balance = "SELECT sum(total) FROM cindex.held"
	// comparisonDue stands for the time between two comparisons.
	comparisonDue = "UPDATE cindex_internal.comparisons SET due_at = now()"
	// asUpgraded leaves the live contracts as an upgrade does: not yet compared with PQS's.
	asUpgraded = "UPDATE cindex_internal.generations SET live_print = NULL"
)

var heldTotals = byOwner("held", "total = 'sum(amount)'")

// balanced returns a project whose filter has read a balance of 101, of which the contract "spent" is 100.
func balanced(t *testing.T, filter string, options ...harness.Option) *harness.Project {
	t.Helper()
	t.Parallel()
	p := harness.New(t, options...)
	p.Ingest(harness.Tx(10, createFor("spent", "alice", "100").WitnessedBy("alice")), harness.Tx(20, createFor("kept", "alice", "1").WitnessedBy("alice")))
	apply(p, filter)
	p.Expect(balance, "101")
	return p
}

func TestAnArchiveEndsItsContractWhateverTheFilterMakesOfIt(t *testing.T) {
	t.Parallel()
	for name, filter := range map[string]string{
		"where":  strings.Replace(contracts("ious", "lifecycle", "", heldTotals), iou+`"`, iou+`" and .event_type == "created"`, 1),
		"column": contracts("ious", "lifecycle", "on_error = 'skip'\n", "witness = 'party(.witnesses[0])'\n"+heldTotals),
	} {
		t.Run(name, func(t *testing.T) {
			p := balanced(t, filter)
			p.Ingest(harness.Tx(30, harness.Archive(iou, "spent"), createFor("brief", "bob", "50").WitnessedBy("bob")), harness.Tx(40, harness.Archive(iou, "brief")))
			p.Refresh()
			p.Expect(balance, "1")
			const ends = "SELECT _contract_id, amount, _archived_at_offset, _transaction_id FROM cindex.ious ORDER BY 1"
			p.Expect(ends, "brief|50|40|tx-40", "kept|1|NULL|tx-20", "spent|100|30|tx-30")
			p.Run("verify")

			// The release before left such rows live.
			p.Exec("SELECT cindex_internal.rewind_rows(g, 20) FROM cindex_internal.generations AS g")
			mentions(t, p.TryRun("verify"), "spent", "_archived_at_offset")
			p.Exec(asUpgraded)
			p.Refresh()
			p.Expect(ends, "kept|1|NULL|tx-20", "spent|100|30|tx-30")

			p.Owner.Exec("SELECT reset_to_offset(20)")
			p.Refresh()
			p.Expect(balance, "101")
			p.Run("verify")
		})
	}
}

func TestARedactedArchiveEndsAndErasesItsContract(t *testing.T) {
	t.Parallel()
	for name, filter := range map[string]string{
		"active":                  contracts("ious", "active", "", heldTotals),
		"lifecycle":               contracts("ious", "lifecycle", "", heldTotals),
		"lifecycle with an event": contracts("ious", "lifecycle", "", eventLine+heldTotals),
	} {
		t.Run(name, func(t *testing.T) {
			p := balanced(t, filter)
			p.Ingest(harness.Tx(30, harness.Archive(iou, "spent")), harness.Tx(40, createFor("new", "alice", "2")), harness.Tx(50))
			p.Owner.Exec("SELECT redact_contract('spent', 'request')")
			// One window, as a follower runs it between two scans for redactions.
			p.Exec("SELECT cindex_internal.advance(NULL, 'pqs', ARRAY[1], 50, true, false)")
			p.Expect(balance, "3")
			p.Owner.Exec("SELECT prune_archived_to_offset(40)")
			p.Refresh()
			p.Expect(balance, "3")
			p.Expect("SELECT amount FROM cindex_internal."+p.Value("SELECT id FROM cindex_internal.definitions")+" ORDER BY 1", "1", "2")
			p.Expect("SELECT state, documents FROM cindex._status WHERE name = 'ious'", "live|2")
		})
	}
}

func TestAPruneThatAResetHidesStopsTheIndex(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]harness.Option{"3.5": nil, "3.4": {harness.Dialect34}} {
		t.Run(name, func(t *testing.T) {
			p := balanced(t, contracts("ious", "active", "", heldTotals), options...)
			p.Ingest(harness.Tx(30, harness.Archive(iou, "spent")), harness.Tx(40))
			p.Owner.Exec("SELECT prune_archived_to_offset(30); SELECT reset_to_offset(20)")
			p.Ingest(harness.Tx(31, createFor("new", "alice", "4")))
			refreshFails(t, p, "gap", "no longer has some contracts", "--accept-gap")
			resume(t, p, runtime.AcceptGap)
			p.Expect(balance, "5")
		})
	}
}

func TestLiveContractsAreComparedWithNoSignOfChange(t *testing.T) {
	p := balanced(t, contracts("ious", "active", "", heldTotals))
	p.Ingest(harness.Tx(21, createFor("other", "alice", "2")))
	p.Refresh()
	p.Owner.Exec("SELECT prune_archived_to_offset(20)")
	p.Refresh()
	p.Ingest(harness.Tx(30, harness.Archive(iou, "kept")))
	p.Refresh()
	p.Expect(balance, "102")

	p.Owner.Exec("DELETE FROM __contracts WHERE contract_id = 'spent'")
	p.Exec(comparisonDue)
	refreshFails(t, p, "no longer has some contracts")
	resume(t, p, runtime.AcceptGap)
	p.Expect(balance, "2")
}

func TestPQSReadAgainWithMorePartiesIsIndexedAgain(t *testing.T) {
	p := balanced(t, contracts("ious", "active", "", heldTotals))
	dropPQS(t, p)
	p.Ingest(harness.Tx(10, createFor("spent", "alice", "100"), createFor("new", "bob", "20")), harness.Tx(20, createFor("kept", "alice", "1")))
	p.Exec("SELECT cindex_internal.check_sources(NULL)")
	mentions(t, p.Strict().TryExec(balance), "not current")
	p.Refresh()
	p.Strict().Expect(balance, "121")
	p.Run("verify")
	p.Expect(generations, "2")
}

func TestAResetIntoRegainedHistoryRevivesNothing(t *testing.T) {
	p := balanced(t, contracts("ious", "active", "", heldTotals))
	later := []harness.Transaction{harness.Tx(30, harness.Archive(iou, "spent")), harness.Tx(40, createFor("new", "alice", "2")), harness.Tx(50), harness.Tx(60)}
	p.Ingest(later...)
	p.Owner.Exec("SELECT prune_archived_to_offset(50)")
	refreshFails(t, p, "gap")
	resume(t, p, runtime.AcceptGap)
	dropPQS(t, p)
	p.Ingest(harness.Tx(10, createFor("spent", "alice", "100")), harness.Tx(20, createFor("kept", "alice", "1")))
	p.Ingest(later...)
	p.Refresh()
	p.Expect("SELECT missing FROM cindex._status WHERE name = 'ious'", "[]")
	p.Owner.Exec("SELECT reset_to_offset(40)")
	p.Refresh()
	p.Expect(balance, "3")
}

func TestRowsReturnWhenRetentionKeepsMore(t *testing.T) {
	p := refreshed(t, pays(keepLast, paid))
	apply(p, pays("retention = { max_offsets = 5 }\n", paid))
	p.Expect(storedPays, "50")
	p.Expect(generations, "1")
	apply(p, pays("retention = { max_offsets = 25 }\n", paid))
	p.Expect(storedPays, "30", "40", "50")
	apply(p, pays("", paid))
	p.Expect(storedPays, "20", "30", "40", "50")
	p.Expect(allPaid, wholePaid...)
}

func TestAcceptingAPartialReadingStillRebuilds(t *testing.T) {
	p := balanced(t, contracts("ious", "active", "", heldTotals))
	p.Ingest(harness.Tx(30))
	p.Refresh()
	dropPQS(t, p)
	p.Ingest(harness.Tx(10, createFor("spent", "alice", "100"), createFor("new", "bob", "20")), harness.Tx(20, createFor("kept", "alice", "1")))
	refreshFails(t, p, "reading the ledger again")
	must(t, p.Database().Resume(t.Context(), nil, runtime.AcceptGap))
	mentions(t, p.TryExec("SELECT FROM cindex.ious_as_of(20)"), "being rebuilt")
	p.Ingest(harness.Tx(30))
	p.Refresh()
	p.Strict().Expect(balance, "121")
	p.Strict().Expect("SELECT sum(amount) FROM cindex.ious_as_of(20)", "121")
}
