package history_test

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
		p.Ingest(ledger[3:]...)
		status, err := p.Database().Status(t.Context())
		must(t, err)
		p.Owner.Exec(fmt.Sprintf("SELECT %s(%d)", prune, *status.PrunableOffset))
		p.Refresh()
		p.Expect(allIous, wholeIous...)
		p.Expect("SELECT DISTINCT state, missing FROM cindex._status", "live|[]")
	})
}

func TestPruningPastTheCursorIsAGap(t *testing.T) {
	eachPrune(t, func(t *testing.T, prune string, options ...harness.Option) {
		p := refreshedTo(t, 2, options...)
		p.Ingest(ledger[2:]...)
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
	p.Install("start_offset = 20\n" + pays)
	refreshFails(t, p, "index pays (gap)")
	p.Expect(allPays, "20|1", "40|2")
}
