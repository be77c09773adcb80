package refresh_test

import (
	"fmt"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// eachPrune runs a test for both kinds of pruning on both versions of PQS.
func eachPrune(t *testing.T, test func(t *testing.T, prune string, options ...harness.Option)) {
	t.Parallel()
	for _, prune := range []string{"prune_archived_to_offset", "prune_to_offset"} {
		t.Run(prune, func(t *testing.T) { test(t, prune) })
		t.Run(prune+"/3.4", func(t *testing.T) { test(t, prune, harness.Dialect34) })
	}
}

func TestPruningToTheSafeOffsetChangesNothing(t *testing.T) {
	eachPrune(t, func(t *testing.T, prune string, options ...harness.Option) {
		p := refreshedTo(t, 3, options...)
		p.Ingest(fiveTransactions[3:]...)
		pruneToSafeOffset(t, p, prune)
		p.Refresh()
		p.Expect(allIous, wholeIous...)
		p.Expect("SELECT DISTINCT state, missing FROM cindex._status", "live|[]")
	})
}

func TestPruningPastTheCursorIsAGap(t *testing.T) {
	eachPrune(t, func(t *testing.T, prune string, options ...harness.Option) {
		p := refreshedTo(t, 2, options...)
		p.Ingest(fiveTransactions[2:]...)
		p.Owner.Exec("SELECT " + prune + "(40)")
		refreshFails(t, p, "index ious (gap)", "cindex resume ious --accept-gap")
		p.Expect(`SELECT DISTINCT state, "offset" FROM cindex._status`, "gap|20")

		resume(t, p, runtime.AcceptGap)
		p.Expect("SELECT _contract_id, _archived_at_offset IS NULL FROM cindex.ious ORDER BY 1", "a|f", "b|f", "c|t", "d|t", "e|t")
		p.Expect("SELECT state, documents, missing -> 0 -> 'after' FROM cindex._status ORDER BY name", "live|5|20", "live|1|20")
	})
}

func TestStartOffsetInPrunedHistoryIsAGap(t *testing.T) {
	p := refreshedTo(t, 5)
	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	p.Install("start_offset = 20\n" + paysFilter)
	refreshFails(t, p, "index pays (gap)")
	p.Expect(allPays, "20|1", "40|2")
}

func pruneToSafeOffset(t *testing.T, p *harness.Project, prune string) {
	t.Helper()
	status, err := p.Database().Status(t.Context())
	must(t, err)
	if status.PrunableOffset == nil {
		t.Fatal("status gives no safe offset")
	}
	p.Owner.Exec(fmt.Sprintf("SELECT %s(%d)", prune, *status.PrunableOffset))
}

func TestPruningAtTheCursor(t *testing.T) {
	eachPrune(t, func(t *testing.T, prune string, options ...harness.Option) {
		p := refreshedTo(t, 3, options...)
		p.Ingest(fiveTransactions[3:]...)
		p.Owner.Exec("SELECT " + prune + "(30)")
		if prune == "prune_to_offset" {
			refreshFails(t, p, "index ious (gap)", "If prune_to_offset(30) did that, no record is lost")
			resume(t, p, runtime.AcceptGap)
		}
		p.Refresh()
		p.Expect(allIous, wholeIous...)
		p.Expect(allPays, "20|1", "40|2")
	})
}

func TestSafeOffsetWhenTheCursorsTransactionIsPruned(t *testing.T) {
	p := refreshedTo(t, 4, harness.Dialect34)
	p.Ingest(fiveTransactions[4:]...)
	p.Owner.Exec("SELECT prune_archived_to_offset(40)")
	// Squashing at 30 would rewrite the transaction at 50, which is unread.
	p.Expect("SELECT cindex_internal.prunable_offset('pqs')", "20")
}

func TestSafeOffsetSparesAWaitingIndexItsStart(t *testing.T) {
	p := refreshedTo(t, 5)
	p.Install("name = 'late'\nsource = 'lifecycle'\nversion = 1\nstart_offset = 30\nwhere = '.template_fqn == \"app:Main:Late\"'\n[select]\n" + eventLine)
	p.Exec("CALL cindex.refresh()")
	p.Expect("SELECT state FROM cindex._status WHERE name = 'late'", "waiting")
	pruneToSafeOffset(t, p, "prune_archived_to_offset")
	p.Ingest(harness.Tx(60, harness.Create("app:Main:Late", "l", "{}")))
	p.Refresh()
	p.Expect("SELECT _contract_id FROM cindex.late", "l")
}
