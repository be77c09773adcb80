package refresh_test

import (
	"errors"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// It is not parallel, since a commit in any database of the server calls for a scan.
func TestTheScanForRedactionsIsSkippedOnlyWhileNothingCommits(t *testing.T) {
	p := harness.New(t)
	p.Ingest(paidLedger...)
	apply(p, pays("", ""))
	const held = "SELECT _offset FROM cindex.pays WHERE _offset IN (20, 50) ORDER BY 1"
	settle := func() {
		harness.Eventually(t, func() error {
			if p.Refresh(); p.Value("SELECT cindex_internal.begin_redaction_scan() IS NULL") != "t" {
				return errors.New("a refresh would still scan")
			}
			return nil
		})
	}
	settle()
	p.Owner.Exec(redactFirstPay)
	p.Refresh()
	p.Expect(held, "50")

	// This one has begun before the scans, and commits after them.
	settle()
	p.Owner.Exec("BEGIN; SELECT redact_exercise((50, 0)::event_id, 'request')")
	p.Refresh()
	p.Refresh()
	p.Expect(held, "50")
	p.Owner.Exec("COMMIT")
	p.Refresh()
	p.Expect(held)
}
