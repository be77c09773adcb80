package refresh_test

import (
	"fmt"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const noteLine = "note = 'party(.payload.note)'\n"

func TestSwapKeepsGrantsAndUsersViews(t *testing.T) {
	p := refreshedTo(t, 3)
	p.Exec("GRANT SELECT ON cindex.ious TO " + harness.OwnerRole + "; GRANT USAGE ON SCHEMA cindex TO " + harness.OwnerRole)
	p.Owner.Exec("CREATE VIEW public.total AS SELECT sum(amount) FROM cindex.ious; CREATE VIEW public.events AS SELECT event FROM cindex.ious")

	p.Install(iousWith("", noteLine+amountLine))
	p.Ingest(fiveTransactions[3:]...)
	blocked(t, p, "ious", "view public.events reads column event")
	p.Expect(allIous, wholeIous...)

	p.Owner.Exec("DROP VIEW public.events")
	p.Refresh()
	p.Ingest(harness.Tx(60, createNoted("f", "6")))
	p.Refresh()
	p.Owner.Expect("SELECT count(note) FROM cindex.ious", "6")
	p.Owner.Expect("TABLE public.total", "21")

	p.Install(iousWith(` and .payload.amount != "6"`, amountLine))
	p.Refresh()
	p.Owner.Expect("TABLE public.total", "15")
}

func TestPrunedRowsAreCarriedOver(t *testing.T) {
	eachPrune(t, func(t *testing.T, prune string, options ...harness.Option) {
		p := refreshedTo(t, 5, options...)
		p.Owner.Exec("SELECT " + prune + "(40)")
		p.Install(iousWith("", amountLine+eventLine+noteLine))
		must(t, p.Database().Rebuild(t.Context(), "pays"))
		p.Refresh()
		p.Expect(allIous, wholeIous...)
		p.Expect("SELECT _contract_id FROM cindex.ious WHERE note IS NULL ORDER BY 1", "a", "b")
		p.Expect(allPays, "20|1", "40|2")
		p.Expect("SELECT documents, missing, next FROM cindex._status ORDER BY name", "5|[]|NULL", "2|[]|NULL")
	})
}

func TestSwapThatWouldLoseRowsIsRefused(t *testing.T) {
	t.Parallel()
	for resolution, want := range map[runtime.Resolution][]string{runtime.CarryRows: {"a", "b", "c", "e"}, runtime.DiscardRows: {"c", "e"}} {
		t.Run(string(resolution), func(t *testing.T) {
			p := refreshedTo(t, 5)
			p.Owner.Exec("SELECT prune_archived_to_offset(40)")
			p.Install(iousWith(` and .payload.amount != "4"`, amountLine+eventLine))
			blocked(t, p, "ious", "pruned 2 of the rows", "--carry-rows", "--discard-rows")
			p.Expect(allIous, wholeIous...)
			resume(t, p, resolution)
			p.Expect("SELECT _contract_id FROM cindex.ious ORDER BY 1", want...)
		})
	}
}

func TestRemovedFilterKeepsItsRowsUntilDropped(t *testing.T) {
	p := refreshedTo(t, 3)
	mentions(t, fmt.Sprint(p.Database().Drop(t.Context(), "pays", runtime.DropOptions{})), "still has a filter")
	p.RemoveFilter("pays")
	p.Install()
	p.Ingest(fiveTransactions[3:]...)
	p.Refresh()
	p.Expect(allPays, "20|1")

	p.Install(paysFilter)
	p.Refresh()
	p.Expect(allPays, "20|1", "40|2")

	p.RemoveFilter("pays")
	p.Install()
	must(t, p.Database().Drop(t.Context(), "pays", runtime.DropOptions{}))
	p.Expect("SELECT relname FROM pg_class WHERE relname LIKE 'pays%' UNION ALL SELECT proname FROM pg_proc WHERE proname LIKE 'pays%'")
	p.Install(paysFilter)
	p.Refresh()
	p.Expect(allPays, "20|1", "40|2")
}

func TestCarryOnPQS34WhenPruningLeavesNoHole(t *testing.T) {
	p := refreshedTo(t, 5, harness.Dialect34)
	p.Owner.Exec("SELECT prune_archived_to_offset(20)")
	p.Install(iousWith("", amountLine+eventLine+noteLine))
	must(t, p.Database().Rebuild(t.Context(), "pays"))
	p.Refresh()
	p.Expect(allIous, wholeIous...)
	p.Expect(allPays, "20|1", "40|2")
}

func TestSquashingChangesNoValueAndDropsNoReject(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(5, createNoted("bad", "x")), harness.Tx(6, harness.Archive(iou, "bad")))
	p.Ingest(fiveTransactions...)
	p.Install(iousWith("", amountLine+"at = '.offset'"))
	p.Refresh()
	p.Owner.Exec("SELECT prune_to_offset(40)")
	must(t, p.Database().Rebuild(t.Context(), "ious"))
	p.Refresh()
	p.Expect("SELECT _contract_id, at FROM cindex.ious ORDER BY 1", "a|20", "b|40", "c|20", "d|30", "e|50")
	p.Expect("SELECT rejected, next FROM cindex._status", "2|NULL")
}

func TestSwapWaitsForALongReader(t *testing.T) {
	p := refreshedTo(t, 5)
	reader := p.Another()
	reader.Exec("BEGIN; TABLE cindex.ious")
	p.Install(iousWith("", noteLine))
	blocked(t, p, "ious", "is using the view")
	reader.Exec("COMMIT")
	p.Refresh()
	p.Expect("SELECT count(note) FROM cindex.ious", "5")
}

func TestResetReachesARemovedIndexOnlyWhenItReturns(t *testing.T) {
	p := refreshedTo(t, 5)
	p.RemoveFilter("pays")
	p.Install()
	p.Owner.Exec("SELECT reset_to_offset(30)")
	p.Refresh()
	p.Expect(allPays, "20|1", "40|2")
	p.Install(paysFilter)
	p.Refresh()
	p.Expect(allPays, "20|1")
}

func TestPruningDuringABuildLosesNothingThatTheOldVersionHolds(t *testing.T) {
	p := refreshedTo(t, 5)
	p.Install(iousWith("", amountLine+eventLine+noteLine))
	p.Exec("SELECT cindex_internal.advance(NULL, 'pqs', ARRAY(SELECT id FROM cindex_internal.generations WHERE phase = 'building'), 10, false, false)")
	p.Owner.Exec("SELECT prune_archived_to_offset(40)")
	refreshFails(t, p, "index ious (gap)")
	resume(t, p, runtime.AcceptGap)
	p.Expect(allIous, wholeIous...)
	p.Expect("SELECT count(note) FROM cindex.ious", "3")
}
