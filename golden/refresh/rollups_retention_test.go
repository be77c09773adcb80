package refresh_test

import (
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	storedPays = "SELECT _offset FROM cindex.pays ORDER BY 1"
	prunePQS   = "SELECT prune_archived_to_offset(30)"
)

func TestMaxAgeKeepsLiveContracts(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	at := func(age time.Duration, tx harness.Transaction) harness.Transaction {
		tx.EffectiveAt = time.Now().Add(-age).Truncate(time.Second)
		return tx
	}
	const limit, old = "retention = { max_age = '1d' }\n", 72 * time.Hour
	p.Ingest(at(old, paidLedger[0]), at(old, paidLedger[1]), at(0, paidLedger[2]))
	apply(p, contracts("ious", "lifecycle", limit, paid), contracts("live", "active", limit, ""))
	p.Expect("SELECT _contract_id FROM cindex.ious ORDER BY 1", "b", "c", "d", "e")
	p.Expect("SELECT _contract_id FROM cindex.live ORDER BY 1", "c", "d", "e")
	p.Expect(allPaid, "alice|20|4", "bob|8|8")
	p.Expect("SELECT _contract_id FROM cindex.live_as_of(20) ORDER BY 1", "b", "c", "d", "e")
	mentions(t, p.TryExec("SELECT FROM cindex.live_as_of(10)"), "retention has removed", "CX003")

	p.Ingest(at(0, paidLedger[3]))
	p.Refresh()
	p.Expect(allPaid, "alice|16|16", "bob|8|8")
	p.Expect("SELECT name, documents FROM cindex._status WHERE name IN ('ious', 'live') ORDER BY 1", "ious|4", "live|2")
}

func TestBaseIsCarriedThroughAChangeAfterPruning(t *testing.T) {
	t.Parallel()
	for _, pruned := range []string{"20", "30", "40"} {
		t.Run("to "+pruned, func(t *testing.T) {
			p := refreshed(t, pays(keepLast, paid))
			p.Expect(storedPays, "40", "50")
			p.Owner.Exec("SELECT prune_archived_to_offset(" + pruned + ")")
			for _, rest := range []string{offsetLine + paid, offsetLine + strings.Replace(paid, "paid", "spent", 1), paid} {
				apply(p, pays(keepLast, rest))
				swapped(t, p, "pays")
			}
			p.Expect(allPaid, wholePaid...)
			p.Expect(storedPays, "40", "50")
		})
	}
}

func TestRollupAddedAfterRetentionCountsEverything(t *testing.T) {
	p := refreshed(t, pays(keepLast, ""))
	apply(p, pays(keepLast, paid))
	p.Expect(allPaid, wholePaid...)
	p.Expect(storedPays, "40", "50")
}

func TestRemovedRollupReturnsWithItsBase(t *testing.T) {
	p := refreshed(t, pays(keepLast, paid))
	p.Owner.Exec(prunePQS)
	p.Ingest(harness.Tx(60, payFor("e", "alice", "16")))
	apply(p, pays(keepLast, ""))
	p.Expect("SELECT to_regclass('cindex.paid')", "NULL")
	apply(p, pays(keepLast, paid))
	p.Expect(allPaid, "alice|21|1", "bob|10|2")
}

func TestChangeThatInvalidatesABaseIsBlocked(t *testing.T) {
	t.Parallel()
	left := []string{"alice|4|4", "bob|8|8"}
	changes := map[string]struct{ filter, reason string }{
		"where":  {strings.Replace(pays(keepLast, paid), `:Pay"`, `:Pay" and .argument.owner != "eve"`, 1), "`where` changed"},
		"rollup": {pays(keepLast, paid+byOwner("counted", "n = 'count()'")), "do not fit the rollup counted"},
	}
	for name, change := range changes {
		for resolution, want := range map[runtime.Resolution][]string{runtime.CarryRows: wholePaid, runtime.DiscardRows: left} {
			t.Run(name+" "+string(resolution), func(t *testing.T) {
				p := refreshed(t, pays(keepLast, paid))
				p.Owner.Exec(prunePQS)
				p.Install(change.filter)
				blocked(t, p, "pays", change.reason, "--carry-rows", "--discard-rows")
				p.Expect(allPaid, wholePaid...)
				resume(t, p, resolution)
				swapped(t, p, "pays")
				p.Expect(allPaid, want...)
				if name == "rollup" {
					p.Expect("TABLE cindex.counted ORDER BY 1", "alice|1", "bob|1")
				}
			})
		}
	}
}

func TestResetIntoRetainedHistoryReadsEverythingAgain(t *testing.T) {
	p := refreshed(t, pays(keepLast, paid), contracts("ious", "active", keepLast, byOwner("held", "total = 'sum(amount)'")))
	p.Owner.Exec("SELECT reset_to_offset(20)")
	p.Refresh()
	p.Expect(allPaid, "alice|1|1")
	p.Expect("TABLE cindex.held ORDER BY 1", "alice|20", "bob|10")

	p.Ingest(paidLedger[2:]...)
	p.Refresh()
	p.Expect(allPaid, wholePaid...)
	p.Expect(storedPays, "40", "50")
	p.Expect("TABLE cindex.held ORDER BY 1", "alice|16", "bob|32")
}

// resetAfterPruning leaves a base that counts offsets 20 to 40, over a PQS that has only offset 30 of them.
func resetAfterPruning(t *testing.T) *harness.Project {
	t.Helper()
	p := refreshed(t, pays("retention = { max_offsets = 5 }\n", paid))
	p.Owner.Exec("SELECT prune_archived_to_offset(20); SELECT reset_to_offset(30)")
	mentions(t, p.TryRefresh(runtime.RefreshOptions{}), "gap", "cindex rebuild pays", "--accept-gap")
	return p
}

func TestResetAfterPruningCanBeAccepted(t *testing.T) {
	p := resetAfterPruning(t)
	resume(t, p, runtime.AcceptGap)
	p.Ingest(harness.Tx(60, payFor("e", "alice", "16")))
	p.Refresh()
	p.Expect(allPaid, "alice|21|1", "bob|2|2")
}

func TestResetAfterPruningCanBeRebuilt(t *testing.T) {
	p := resetAfterPruning(t)
	must(t, p.Database().Rebuild(t.Context(), "pays"))
	mentions(t, p.TryRefresh(runtime.RefreshOptions{}), "gap")
	blocked(t, p, "pays", "PQS was reset into those rows")
	resume(t, p, runtime.DiscardRows)
	p.Expect(allPaid, "bob|2|2")
}

func TestSquashedCreatesAreNotCountedTwice(t *testing.T) {
	p := refreshed(t, contracts("made", "creates", keepLast, paid))
	p.Ingest(harness.Tx(60, createFor("g", "alice", "64")), harness.Tx(70, createFor("h", "bob", "128")))
	p.Owner.Exec("SELECT prune_to_offset(60)")
	mentions(t, p.TryRefresh(runtime.RefreshOptions{}), "gap")
	resume(t, p, runtime.AcceptGap)
	p.Expect(allPaid, "alice|85|1", "bob|170|2")
	p.Expect("SELECT _contract_id FROM cindex.made ORDER BY 1", "g", "h")
	p.Run("verify")
}
