package refresh_test

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/examples"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestExamplesAreAllSQL(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.WriteExamples()
	var explained []struct {
		Name    string
		Columns []struct{ Name, Engine, Reason string }
	}
	must(t, json.Unmarshal([]byte(p.Run("explain", "filters", "--json").Stdout), &explained))
	var names []string
	for _, index := range explained {
		names = append(names, index.Name)
		if len(index.Columns) == 0 {
			t.Errorf("%s has no columns", index.Name)
		}
		for _, column := range index.Columns {
			if column.Engine != "sql" {
				t.Errorf("%s.%s runs in %s: %s", index.Name, column.Name, column.Engine, column.Reason)
			}
		}
	}
	if diff := cmp.Diff(allExamples(), names); diff != "" {
		t.Errorf("examples (-with expected rows +explained):\n%s", diff)
	}

	plan := p.Plan()
	for _, warning := range plan.Warnings {
		t.Error(warning)
	}
	for _, index := range plan.Indexes {
		if len(index.Entry.Names) == 0 {
			t.Errorf("%s reads every partition", index.Entry.Name)
		}
	}
}

// answer runs the query that opens an example, and compares the given columns in any order of rows.
func answer(t *testing.T, p *harness.Project, example, columns string, want ...string) {
	t.Helper()
	text, err := fs.ReadFile(examples.Single.Files(), example+".toml")
	must(t, err)
	var query strings.Builder
	for line := range strings.Lines(string(text)) {
		if sql, isSQL := strings.CutPrefix(line, "#   "); isSQL {
			query.WriteString(sql)
		}
	}
	got := p.Rows("SELECT " + columns + " FROM (" + strings.TrimRight(query.String(), ";\r\n") + ") AS answer")
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("the query of %s (-want +got):\n%s", example, diff)
	}
}

// documented returns the query of docs/examples.md that reads an example.
func documented(t *testing.T, example string) string {
	t.Helper()
	page := harness.ReadFile(t, filepath.Join(harness.Root(t), "docs", "examples.md"))
	match := regexp.MustCompile("```sql\\s([^`]*FROM cindex\\." + example + "[^`]*)```").FindStringSubmatch(page)
	if match == nil {
		t.Fatalf("docs/examples.md has no query of %s", example)
	}
	return match[1]
}

func TestWhatNoRecordingShows(t *testing.T) {
	t.Parallel()
	transactions := unrecorded()
	p := indexed(t, transactions)
	checkTables(t, p, allExamples(), transactions)
	checkQueries(t, p, transactions)

	answer(t, p, "fees_burned", "*", "alice|121.2", "bob|16.2")
	answer(t, p, "traffic_purchases", "*", "PAR::alice|2000000|120.0")
	answer(t, p, "reward_collections", "*", "alice|3.3", "bob|6.0")
	answer(t, p, "reward_coupons", "*", "bob|app|2|6", "alice|sv|1|8")
	answer(t, p, "ans_operations", "name, operation", "alice.cns|request", "alice.cns|register", "alice.cns|renew")
	answer(t, p, "validator_licenses", "*", "alice|0.7.4|2026-01-01T10:00:00.5Z|2")
	answer(t, p, "holdings", "*", "alice|bank|EUR|17.5|7.5")
	answer(t, p, "transfer_instructions", "*", "alice|bob|EUR|7.5|2026-02-01T00:00:00Z")
	answer(t, p, "token_transfers", "sender, receiver, instrument, amount", "alice|bob|EUR|7.5")
	answer(t, p, "allocations", "*", "venue|trade-1|alice|bob|EUR|7.5|2026-03-01T00:00:00Z")
	p.Expect(documented(t, "reward_coupons"), "collected|app|alice")
}

// The two wallet recordings play one scenario, before and after the ledger logged
// transfer events. The totals here were added up by hand.
func TestNothingIsCountedTwiceOrMissed(t *testing.T) {
	t.Parallel()
	const flows = "split_part(sender, ':', 1), split_part(receiver, ':', 1), trim_scale(cc)"
	t.Run("current", func(t *testing.T) {
		p := indexed(t, harness.Recording(t, wallet))
		answer(t, p, "cc_transfers", "split_part(owner, ':', 1), trim_scale(sent), trim_scale(received)",
			"alice|1110|900", "aliceValidator|200|110", "bob|200|1000", "charlie|500|NULL")
		answer(t, p, "amulet_rules_transfers", flows)
		answer(t, p, "deposits", "split_part(receiver, ':', 1), split_part(sender, ':', 1), amount, memo",
			"alice|aliceValidator|200.0000000000|token-standard-transfer-description", "aliceValidator|alice|100.0000000000|NULL",
			"aliceValidator|alice|10.0000000000|NULL", "alice|NULL|6000.0000000000|tapped DevNet faucet", "bob|alice|1000.0000000000|NULL",
			"alice|bob|200.0000000000|NULL", "alice|charlie|500.0000000000|non-ts-transfer")
		p.Expect("SELECT sum(burned) FROM cindex.fees_burned", "98.64")
	})
	t.Run("older", func(t *testing.T) {
		p := indexed(t, harness.Recording(t, "amulet-0.1.13-wallet"))
		answer(t, p, "amulet_rules_transfers", flows,
			"aliceValidator|alice|200", "alice|aliceValidator|110", "alice|bob|1000", "bob|alice|200", "charlie|alice|489")
		p.Expect("SELECT sum(burned) FROM cindex.fees_burned", "285.74")
		p.Expect(feesThatDoNotAddUp)
	})
	t.Run("without totals", func(t *testing.T) {
		p := indexed(t, harness.Recording(t, "scan-doc-excerpts"))
		p.Expect(documented(t, "fees_burned"), "<...>|24390.9273265461")
	})
}

const feesThatDoNotAddUp = `SELECT _offset, burned FROM cindex.fees_burned
	WHERE burned IS DISTINCT FROM purchase + holding_fees + change_fee
		+ (SELECT coalesce(sum(fee::numeric), 0) FROM jsonb_array_elements_text(output_fees) AS fee)`
