package authoring_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// ownNumbers are the fields that count a database's own rows.
var ownNumbers = regexp.MustCompile(`"\w+_(ix|pk)":("[^"]*"|\d+)`)

// replay records a project's PQS, and loads the file into a new store.
func replay(t *testing.T, p *harness.Project, flags ...string) *harness.Project {
	t.Helper()
	p.Run(append([]string{"record", "ledger.jsonl"}, flags...)...)
	copied := harness.New(t)
	for range 2 { // Loading it again changes nothing.
		copied.IngestLines(harness.ReadFile(t, filepath.Join(p.Dir, "ledger.jsonl")))
	}
	return copied
}

func synthetic(t *testing.T) *harness.Project {
	p := harness.New(t)
	p.Run("ingest", "synthetic", "--transactions", "150", "--exchange", "--pqs-url", p.Owner.URL, "--pqs-schema", harness.Schema)
	return p
}

func TestARecordingGivesTheRecordsOfItsPQS(t *testing.T) {
	t.Parallel()
	const iou = "app:Main:Iou"
	for name, fill := range map[string]func(*testing.T) *harness.Project{
		"synthetic": synthetic,
		"seeded": func(t *testing.T) *harness.Project {
			p := harness.New(t)
			p.Seed(harness.Tx(5, harness.Create(iou, "a", `{"n": 1.50}`), harness.Create(iou, "b", `{"n": null}`)))
			p.Ingest(harness.Tx(6, harness.Archive(iou, "a")))
			return p
		},
		"reassigned": func(t *testing.T) *harness.Project {
			p := harness.New(t)
			created := harness.Create(iou, "a", `{}`)
			p.Ingest(harness.Tx(1, created.On("x")), harness.Tx(2, harness.Unassign(iou, "a", "x", 1)),
				harness.Tx(3, created.AssignedTo("y", 1)), harness.Tx(4, harness.Archive(iou, "a").On("y")))
			return p
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := fill(t)
			copied := replay(t, p)
			for _, source := range []string{"lifecycle", "exercises", "transactions"} {
				want, got := p.Run("preview", "--source", source, "--limit", "0").Stdout, copied.Run("preview", "--source", source, "--limit", "0").Stdout
				if got != want || want == "" && source == "lifecycle" {
					t.Errorf("%s: the recording gives\n%.2000s\nand PQS\n%.2000s", source, got, want)
				}
			}
		})
	}
}

func TestARecordedRangeHasTheStatementsOfThatRange(t *testing.T) {
	t.Parallel()
	p := synthetic(t)
	copied := replay(t, p, "--from", "200", "--to", "+150")
	for _, each := range []*harness.Project{p, copied} {
		each.Run("init", "--tokens")
		each.Install()
		each.Refresh()
	}
	const steps = "SELECT party, ledger_offset, node_id, kind, change, burned, counterparty FROM cindex.token_history WHERE ledger_offset BETWEEN 200 AND 350 ORDER BY 1, 2, 3, instrument"
	want := p.Rows(steps)
	if len(want) < 10 {
		t.Fatalf("the range has only the steps %v", want)
	}
	copied.Expect(steps, want...)
	archives := []string{"preview", "--source", "archives", "--range", "200:350", "--limit", "0"}
	fields := func(p *harness.Project) []string {
		return strings.Split(ownNumbers.ReplaceAllString(p.Run(archives...).Stdout, ""), `,"`)
	}
	if diff := cmp.Diff(fields(p), fields(copied)); diff != "" {
		t.Errorf("the archives differ (-PQS +recording):\n%.3000s", diff)
	}
	copied.Expect("SELECT DISTINCT kind FROM cindex.token_history WHERE ledger_offset < 200", "opening")

	p.Owner.Exec(`SELECT prune_archived_to_offset((SELECT max("offset") FROM transactions WHERE "offset" < 200))`)
	pruned := replay(t, p)
	pruned.Run("init", "--tokens")
	pruned.Install()
	pruned.Refresh()
	pruned.Expect(steps, want...)
	const balances = "SELECT party, admin, instrument, total FROM cindex.token_balances WHERE total <> 0 ORDER BY 1, 2, 3"
	pruned.Expect(balances, p.Rows(balances)...)
}

func TestARecordingOfAPrunedPQSHasEveryLiveContract(t *testing.T) {
	t.Parallel()
	const iou, live = "app:Main:Iou", "SELECT contract_id, created_at_offset, payload FROM active() ORDER BY 1"
	for name, on := range map[string]string{"one synchronizer": "", "several": "x"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t)
			create := func(id string) harness.Event { return harness.Create(iou, id, `{"n": 1}`).On(on) }
			p.Ingest(harness.Tx(1, create("old"), create("spent"), create("moved")), harness.Tx(2, harness.Archive(iou, "spent").On(on)))
			if on != "" {
				p.Ingest(harness.Tx(3, harness.Unassign(iou, "moved", on, 1)), harness.Tx(4, create("moved").AssignedTo("y", 1)))
			}
			p.Ingest(harness.Tx(5, create("new")), harness.Tx(6, create("newest")))
			for _, offset := range []int{4, 5} {
				p.Owner.Exec(`SELECT prune_archived_to_offset((SELECT max("offset") FROM transactions WHERE "offset" <= $1))`, offset)
				if got, want := replay(t, p).Owner.Rows(live), p.Owner.Rows(live); len(want) != 4 || !cmp.Equal(got, want) {
					t.Errorf("pruned to %d, the recording has %v, and PQS %v", offset, got, want)
				}
			}
			replay(t, p, "--to", "5").Owner.Expect("SELECT contract_id FROM active() ORDER BY 1", "moved", "new", "old")
			expectOutcome(t, p.TryRun("record", "early.jsonl", "--to", "2"), 1, "", "pruned that range")
		})
	}
}

func TestASeedComesFirstAndWhole(t *testing.T) {
	t.Parallel()
	const seed = `{"offset": 5, "seed": true, "events": [{"node_id": 0, "type": "created", "contract_id": "s", "template_fqn": "app:Main:Iou", "payload": {}}]}` + "\n"
	p := harness.New(t)
	fails := func(lines, message string) {
		t.Helper()
		p.WriteFile("ledger.jsonl", lines)
		got := p.TryRun("ingest", "file", "ledger.jsonl", "--pqs-url", p.Owner.URL, "--pqs-schema", harness.Schema)
		if got.Code != 1 || !strings.Contains(got.Stderr, message) {
			t.Errorf("want a failure with %q, got %s", message, got)
		}
	}
	fails(seed+"{oops\n", "ledger.jsonl:2")
	p.Owner.Expect("SELECT count(*) FROM transactions", "0")
	fails(harness.Lines(t, iouAt(1, "a", "1"))+seed, "ledger.jsonl:2: a seed must come first")
	fails(seed, "load it into an empty database")
	p.Owner.Expect("SELECT contract_id FROM active()", "a")
}
