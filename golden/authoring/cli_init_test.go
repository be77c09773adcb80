package authoring_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestThePrintedStepsWorkAfterInit(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, harness.Create("app:Main:Coin", "c1", `{}`).WithView(
		"splice-api-token-holding-v1:Splice.Api.Token.HoldingV1:Holding",
		`{"owner": "alice", "instrumentId": {"admin": "bank", "id": "Coin"}, "amount": "1.50"}`)))
	var ran []string
	for line := range strings.Lines(p.Run("init").Stdout) {
		if step, ok := strings.CutPrefix(line, "  cindex "); ok && step != "serve\n" {
			p.Run(strings.Fields(step)...)
			ran = append(ran, strings.Fields(step)[0])
		}
	}
	if got := strings.Join(ran, " "); got != "validate test compile migrate refresh" {
		t.Errorf("the steps are: %s", got)
	}
	p.Expect("SELECT owner, amount FROM cindex.holdings", "alice|1.50")
}

func TestInitKeepsWhatIsThere(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.WriteFile("old/cinder.toml", "")
	p.WriteFile("old/filters/holdings.toml", ious)
	expectOutcome(t, p.TryRun("init", "old", "--example", "allocations", "--example", "holdings"), 0, "kept    old/filters/holdings.toml", "")
	if got := p.Run("validate", "old/filters").Stdout; got != "allocations: ok\nious: ok\n" {
		t.Errorf("the filters are:\n%s", got)
	}
	expectOutcome(t, p.TryRun("init", "new", "--example", "holding"), 2, "", "did you mean `holdings`?")
	for _, path := range []string{"old/cindex.toml", "old/tests/holdings.records.jsonl", "new"} {
		if _, err := os.Stat(filepath.Join(p.Dir, path)); !os.IsNotExist(err) {
			t.Errorf("%s was written: %v", path, err)
		}
	}
}

func TestInitInstallsEveryListedExample(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	questions := strings.Count(p.Run("init", "--list").Stdout, "?\n")
	expectOutcome(t, p.TryRun("init", "my project", "--all"), 0, "cd 'my project'", "")
	if text := harness.ReadFile(t, filepath.Join(p.Dir, "my project", "cindex.toml")); !strings.HasSuffix(text, "[params]\nMY_PARTY = \"\"\nMY_VALIDATOR = \"\"\n") {
		t.Errorf("the configuration is:\n%s", text)
	}
	if valid := strings.Count(p.Run("validate", "my project/filters").Stdout, ": ok"); valid != questions || valid < 12 {
		t.Errorf("%d questions, but %d filters", questions, valid)
	}
}

func TestInitLedgerWideInAnEmptyFolder(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	expectOutcome(t, p.TryRun("init", "wide", "--ledger-wide"), 0, "created wide/cindex.toml", "")
	expectOutcome(t, p.TryRun("compile", "wide/filters"), 0, "ledger_contracts", "")
	expectOutcome(t, p.TryRun("compile", "wide/filters"), 0, "ledger_exercises", "")
}
