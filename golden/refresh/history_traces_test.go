package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// In these tests one change of PQS takes away the traces of another.

func TestAContractThatIsRedactedAndRevivedBetweenTwoRefreshesStopsItsBalance(t *testing.T) {
	p := balanced(t, contracts("ious", "active", "", heldTotals))
	p.Ingest(harness.Tx(30, harness.Archive(iou, "spent")))
	p.Owner.Exec("SELECT redact_contract('spent', 'request'); SELECT reset_to_offset(20)")
	refreshFails(t, p, "gap", "spent", "live again")
	mentions(t, p.Strict().TryExec(balance), "not current")
}

func TestAResetIntoHistoryWhoseHashesAreGoneRevivesNothing(t *testing.T) {
	p := balanced(t, contracts("ious", "active", "", heldTotals))
	p.Ingest(harness.Tx(300, harness.Archive(iou, "spent")), harness.Tx(900), harness.Tx(910))
	p.Refresh()
	p.Owner.Exec("SELECT prune_archived_to_offset(900)")
	p.Refresh()
	p.Owner.Exec("SELECT reset_to_offset(20)")
	refreshFails(t, p, "gap", "live here")
	resume(t, p, runtime.AcceptGap)
	p.Strict().Expect(balance, "1")
}

func TestARebuildKeepsAContractThatWasPrunedAboveALoweredMark(t *testing.T) {
	p := balanced(t, contracts("ious", "lifecycle", "", heldTotals))
	later := []harness.Transaction{harness.Tx(30, harness.Archive(iou, "spent")), harness.Tx(40, createFor("new", "bob", "2"))}
	p.Ingest(append(later, harness.Tx(50))...)
	p.Refresh()
	p.Owner.Exec("SELECT prune_archived_to_offset(40); SELECT reset_to_offset(20)")
	p.Ingest(later...)
	p.Refresh()
	p.Expect(generations, "2")
	p.Strict().Expect("SELECT _contract_id, _archived_at_offset FROM cindex.ious ORDER BY 1", "kept|NULL", "new|NULL", "spent|30")
	p.Run("verify")
}

// paidIn34 has read the payments at 10 and 20 from a PQS that does not mark its pruning.
func paidIn34(t *testing.T) *harness.Project {
	t.Helper()
	t.Parallel()
	p := harness.New(t, harness.Dialect34)
	p.Ingest(paidAt(10, "a"), paidAt(20, "b"))
	apply(p, pays("", ""))
	return p
}

func paidAt(offset int64, id string) harness.Transaction {
	return harness.Tx(offset, createFor(id, "alice", "1"), payment(id, "1"))
}

func TestANewVersionKnowsOfAPruneThatLeftNoHole(t *testing.T) {
	p := paidIn34(t)
	p.Ingest(paidAt(30, "c"), paidAt(40, "d"))
	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	must(t, p.Database().Rebuild(t.Context(), "pays"))
	p.Refresh()
	p.Strict().Expect(storedPays, "10", "20", "40")
	p.Expect("SELECT history_from FROM cindex._status", "40")
}

func TestANewSeedIsOneGap(t *testing.T) {
	p := paidIn34(t)
	p.RecreateStore(harness.Dialect34)
	p.Seed(harness.Tx(20, createFor("a", "alice", "1"), createFor("b", "alice", "1")))
	p.Ingest(harness.Tx(30), paidAt(40, "c"))
	refreshFails(t, p, "--accept-gap")
	resume(t, p, runtime.AcceptGap)
	p.Strict().Expect(storedPays, "10", "20", "40")
	p.Expect("SELECT missing FROM cindex._status", "[]")
}

func TestAHoleRightAfterANewSeedIsAGap(t *testing.T) {
	p := paidIn34(t)
	p.RecreateStore(harness.Dialect34)
	p.Seed(harness.Tx(20, createFor("a", "alice", "1"), createFor("b", "alice", "1")))
	refreshFails(t, p, "--accept-gap")
	resume(t, p, runtime.AcceptGap)
	p.Ingest(harness.Tx(30, payment("a", "5")), paidAt(40, "c"))
	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	refreshFails(t, p, "gap", "offset 39")
}
