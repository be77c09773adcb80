package refresh_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestRefusals(t *testing.T) {
	p := operated(t)
	for _, line := range []string{
		"resume", "resume --carry-rows --discard-rows", "rebuild", "drop a b", "redact", "redact c1 c2\r", "redact ",
		"refresh --metrics 127.0.0.1:0", "refresh --follow --metrics 9090",
	} {
		expectCommand(t, p, line, 2, "--help")
	}
	expectCommand(t, p, "resume --accept-gap", 1, "no gap")
	expectCommand(t, p, "rebuild absent", 1, `no index is named "absent"`)
	expectCommand(t, p, "drop ious", 1, "still has a filter")
	expectCommand(t, p, "redact 30:9", 1, "stopped at 30:9")
	p.Expect(contractIDs, "c1", "c2", "c3")
}

func TestAGapStopsUntilItIsAccepted(t *testing.T) {
	p := operated(t)
	expectCommand(t, p, "status", 0, "PQS may be pruned up to offset 30.")
	p.Ingest(harness.Tx(50, createWithFee("c4")), harness.Tx(60, harness.Archive(iou, "c4")), harness.Tx(70, createWithFee("c5")))
	p.Owner.Exec("SELECT prune_archived_to_offset(60)")
	expectCommand(t, p, "refresh", 1, "cindex resume ious --accept-gap")
	expectCommand(t, p, "resume ious --accept-gap", 0)
	expectCommand(t, p, "refresh", 0)
	// The range ends just before the first transaction that PQS still has.
	expectCommand(t, p, "status", 0, "live", "may lack records after offset 40, up to offset 69")
	p.Expect(contractIDs, "c1", "c2", "c3", "c5")
}

func TestPrunedRowsAwaitADecision(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string][]string{"--carry-rows": {"c1", "c2", "c3"}, "--discard-rows": {"c2", "c3"}} {
		t.Run(flag, func(t *testing.T) {
			p := operated(t)
			p.Owner.Exec("SELECT prune_archived_to_offset(30)")
			p.Install(strings.Replace(plainIous, ".payload.amount", ".payload.fee", 1))
			expectCommand(t, p, "rebuild ious", 1, "still serves its old version", flag)
			expectCommand(t, p, "status", 0, "new version: blocked, 100% read", flag)
			expectMetrics(t, p.Serve(), map[string]float64{
				"cindex_index_successor_state{ious,blocked}": 1, "cindex_index_successor_progress_ratio{ious}": 1,
			})
			expectCommand(t, p, "resume "+flag, 0)
			p.Expect(contractIDs, want...)
		})
	}
}

func TestRebuildAndDrop(t *testing.T) {
	p := operated(t)
	const versions = "SELECT count(*) FROM cindex_internal.generations"
	expectCommand(t, p, "rebuild ious", 0, "rebuilt; documents: 3")
	p.Expect(versions, "2")
	expectCommand(t, p, "drop ious --retired", 0)
	p.Expect(versions, "1")
	expectCommand(t, p, "rebuild --no-wait ious", 0)
	expectCommand(t, p, "status", 0, "new version: backfilling, 0% read")

	p.RemoveFilter("ious")
	p.WriteFilters(strings.Replace(plainIous, "ious", "others", 1))
	p.Run("compile", "filters", "migrations", "--remove", "ious")
	p.Migrate()
	p.Expect(contractIDs, "c1", "c2", "c3")
	expectCommand(t, p, "drop ious", 0, "ious: dropped")
	p.Expect("SELECT to_regclass('cindex.ious')", "NULL")
}

func TestRedactOutlastsARebuild(t *testing.T) {
	p := operated(t)
	expectCommand(t, p, "redact c1 c3 c9", 0, "c1: rows erased: 1", "c3: rows erased: 1", "c9: warning: no index held it")
	p.Expect(contractIDs, "c2")
	expectCommand(t, p, "rebuild ious", 0)
	p.Expect(contractIDs, "c2")
}
