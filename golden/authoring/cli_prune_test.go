package authoring_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestPruneKeepsLiveContractsAndTotals(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(iouAt(10, "c1", "1.5"), iouAt(20, "c2", "2.25"), harness.Tx(30, harness.Archive("app:Main:Iou", "c2")), iouAt(1000, "c3", "4"))
	held := strings.Replace(ious, "version = 1", "version = 2", 1)
	issued := strings.NewReplacer(`"ious"`, `"issued"`, `"lifecycle"`, `"creates"`).Replace(held) + "[rollups.totals]\nvalues = { total = 'sum(amount)' }\n"
	p.Install(held, issued)
	p.Run("refresh")
	expectOutcome(t, p.TryRun("prune"), 0, "no filter has a retention", "")
	expectOutcome(t, p.TryRun("prune", "ious"), 0, "ious: its filter has no retention", "")
	expectOutcome(t, p.TryRun("prune", "absent"), 1, "", "absent")

	retain := strings.NewReplacer("[select]", "retention = { max_offsets = 100 }\n[select]").Replace
	p.Install(retain(held), retain(issued))
	const counts = "SELECT (SELECT count(*) FROM cindex.ious), (SELECT count(*) FROM cindex.issued), total FROM cindex.totals"
	expectOutcome(t, p.TryRun("prune", "--dry-run"), 0, "issued: rows that would be removed: 2, up to offset", "")
	p.Expect(counts, "3|3|7.75")
	expectOutcome(t, p.TryRun("prune", "issued"), 0, "issued: rows removed: 2", "")
	p.Expect(counts, "3|1|7.75")
	expectOutcome(t, p.TryRun("prune"), 0, "issued: rows removed: 0\n", "")
	p.Expect(amounts, "10|1.5", "1000|4")
}
