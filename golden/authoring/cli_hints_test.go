package authoring_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestAWrongFilterSaysSo(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(iouAt(1, "a", "1.5"), harness.Tx(2, harness.Create("app:Main:Iou", "b", `{"amount": "7", "owner": "bob", "lock": null}`)))
	run := func(filter string) harness.Outcome {
		p.WriteFile("filters/ious.toml", filter)
		return p.TryRun("run", "ious")
	}
	expectOutcome(t, run(ious+"owner = '.payload.ownr'\n"), 0, `"owner":null`, "ious.toml:8:18: warning: no record has `.payload.ownr`")
	expectOutcome(t, run(strings.Replace(ious, `Iou"'`, `Iou" and .payload.ownr == "bob"'`, 1)), 0, "", "Did you mean `.payload.owner`?")
	for _, piped := range []string{`.payload | .ownr`, `.payload | select(.amount != "0") | .ownr`, `any(.payload; .ownr == "bob")`} {
		expectOutcome(t, run(ious+"owner = '"+piped+"'\n"), 0, `"amount":"7"`, "Did you mean `.payload.owner`?")
	}
	// One record has the first, and the second lies beneath an Optional that is None.
	if quiet := run(ious + "owner = '.payload.owner'\nuntil = '.payload.lock.expiresAt'\nown = '{ownr: 1} | .ownr'\n"); strings.Contains(quiet.Stderr, "warning") {
		t.Errorf("a warning of a path that may be right: %s", quiet)
	}
	expectOutcome(t, run(strings.Replace(ious, "where = ", "#", 1)), 0, `"amount":"7"`, "can keep two records of one contract")
	failed := run(ious + "owner = 'party(.payload.owner)'\n")
	expectOutcome(t, failed, 1, "", `ious.toml:8:10: column "owner" failed`)
	expectOutcome(t, failed, 1, "", "`.payload.owner`")
	expectOutcome(t, run(ious+"on_error = 'skip'\n"), 1, "", "above [select]")

	expectOutcome(t, p.TryRun("preview", "--where", `.payload.ownr == "bob"`), 0, "", "Did you mean `.payload.owner`?")
	expectOutcome(t, p.TryRun("preview", "--where", "decimal(.payload.amount) > 5"), 0, `"contract_id":"b"`, "")
	expectOutcome(t, p.TryRun("preview", "--filter-version", "1", "--where", "decimal(.payload.amount) > 5"), 1, "", "version")
}

func TestCommandsTakeANameOrAFileAndDefaultFolders(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(iouAt(1, "a", "1.5"), iouAt(2, "b", "2"))
	p.WriteFilters(ious)
	p.Run("validate")
	expectOutcome(t, p.TryRun("compile"), 0, "002_ious.sql", "")
	p.Run("migrate")
	for _, word := range []string{"ious", "filters/ious.toml"} {
		expectOutcome(t, p.TryRun("refresh", word), 0, "", "refreshed")
		for command, want := range map[string]string{"run": `"amount":"2"`, "export": `"amount":"2"`, "explain": "amount", "verify": "2 matching"} {
			expectOutcome(t, p.TryRun(command, word), 0, want, "")
		}
	}
	expectOutcome(t, p.TryRun("run", "iuos"), 1, "", "ious")
	if got := strings.Fields(p.Run("types", "main:io", "--templates").Stdout); strings.Join(got, " ") != "template app:Main:Iou 2" {
		t.Errorf("types printed %q", got)
	}
}

func TestASuccessfulRefreshLogsNoEarlierState(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(iouAt(1, "a", "1"), iouAt(2, "b", "oops"), harness.Tx(3, harness.Archive("app:Main:Iou", "b")))
	p.Install(ious)
	expectOutcome(t, p.TryRun("refresh"), 1, "", "halted")
	p.Owner.Exec("SELECT redact_contract('b', 'request')")
	if got := p.Run("refresh"); strings.Contains(got.Stderr, "halted") || !strings.Contains(got.Stderr, "refreshed") {
		t.Errorf("the refresh logged %s", got.Stderr)
	}
}
