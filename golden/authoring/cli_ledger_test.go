package authoring_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestTheExamplesMakeTheirExpectedRows(t *testing.T) {
	t.Parallel()
	tests := filepath.Join(harness.Root(t), "examples", "tests")
	for _, set := range []string{"filters", "tokens", "orderbook", "ledgerwide"} {
		t.Run(set, func(t *testing.T) {
			withOwnPostgres(t, harness.NoStore).Run("test", filepath.Join(tests, "..", set), "--config", filepath.Join(tests, "cindex.toml"),
				"--ledger", filepath.Join(tests, "synthetic.jsonl"), "--expect", filepath.Join(tests, set))
		})
	}
}

func TestALedgerTestSaysWhatDiffers(t *testing.T) {
	t.Parallel()
	p := withOwnPostgres(t, harness.NoStore)
	p.WriteFilters(ious, iouTotal)
	p.WriteFile("ledger.jsonl", harness.Lines(t, iouAt(1, "a", "1.5"), iouAt(2, "b", "2")))
	test := []string{"test", "--ledger", "ledger.jsonl", "--expect", "expected"}
	expectOutcome(t, p.TryRun(append(test, "--update")...), 0, "total.jsonl: updated", "")

	p.WriteFile("ledger.jsonl", harness.Lines(t, iouAt(1, "a", "1.5"), iouAt(2, "b", "3")))
	p.WriteFile("expected/gone.jsonl", "")
	differs := p.TryRun(test...)
	expectOutcome(t, differs, 1, "- \"total\": \"3.5\"\n  + \"total\": \"4.5\"", "gone.jsonl is the file of no index")
	expectOutcome(t, differs, 1, "- \"amount\": \"2\"\n  + \"amount\": \"3\"", "")

	expectOutcome(t, p.TryRun("test", "ious", "ledger.jsonl"), 1, "", "--ledger")
	p.WriteFilters(strings.Replace(ious, "version = 1", "version = 2\nfrom = 'scan'", 1))
	expectOutcome(t, p.TryRun(test...), 1, "", "reads Scan")
}
