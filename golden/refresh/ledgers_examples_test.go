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
	_, page, _ = strings.Cut(page, "\n## Example filters\n")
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

	answer(t, p, "fees_burned", "*", "alice|121.2", "bob|16.2", "carol|4.5", "dave|0.25")
	answer(t, p, "traffic_purchases", "*", "PAR::alice|2500000|150.0")
	answer(t, p, "reward_collections", "*", "alice|3.3", "bob|6.0", "carol|33.0")
	answer(t, p, "reward_coupons", "*", "bob|app|2|6", "alice|sv|1|8")
	answer(t, p, "ans_operations", "name, operation", "alice.cns|request", "alice.cns|register", "alice.cns|renew")
	answer(t, p, "validator_licenses", "*", "alice|0.7.4|2026-01-01T10:00:00.5Z")
	answer(t, p, "holdings", "*", "alice|bank|EUR|20.5|7.5")
	answer(t, p, "allocations", "executors, settlement, receiver, amount", `["venue"]|trade-1|bob|7.5`, `["venue"]|trade-2|bob|2`, `["venue"]|trade-2|NULL|4`)
	p.Expect(documented(t, "reward_coupons"), "collected|app|alice")
}

// The two wallet recordings play one scenario, before and after the ledger logged burns. The totals here were added up from their results.
func TestEachBurnCountsOnce(t *testing.T) {
	t.Parallel()
	for recording, want := range map[string]string{wallet: "98.64", "amulet-0.1.13-wallet": "285.74", "scan-doc-excerpts": "24390.9273265461"} {
		indexed(t, harness.Recording(t, recording)).Expect("SELECT trim_scale(sum(burned)) FROM cindex.fees_burned", want)
	}
}

// A seeded contract has no time and no transaction.
func TestEveryExampleTakesASeed(t *testing.T) {
	t.Parallel()
	seed, p := harness.Transaction{Offset: 100}, harness.New(t, withExamples)
	for _, tx := range unrecorded() {
		for _, e := range tx.Events {
			if e.Type == "created" {
				seed.Events = append(seed.Events, e.WitnessedBy(e.Signatories...))
			}
		}
	}
	seed.Events = append(seed.Events, harness.Create(amulet, "coin", `{"owner": "alice", "amount": {"initialAmount": "1"}}`))
	p.Seed(seed)
	p.Params = map[string]string{"MY_PARTY": "alice", "MY_VALIDATOR": "PAR::alice"}
	p.Refresh()
	p.Expect("SELECT name FROM cindex._status WHERE documents > 0 AND state = 'live' AND rejected = 0 ORDER BY name COLLATE \"C\"",
		"allocations", "cc_holdings", "holdings", "my_active_holdings", "my_traffic_purchases", "reward_coupons", "traffic_purchases", "validator_licenses")
}
