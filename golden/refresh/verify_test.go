package refresh_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	verifiedIous = `name = "ious"
source = "lifecycle"
version = 1
on_error = "skip"
where = '.template_fqn == "app:Main:Iou"'
[select]
amount = 'decimal(.payload.amount)'
event = '.event_type'
ended = '.archived_at_offset'
born = '.created_at_offset'
`
	calls = `name = "calls"
source = "exercises"
version = 1
start_offset = 15
[select]
argument = '.argument'
`
)

func verifiedLedger() []harness.Transaction {
	return []harness.Transaction{
		harness.Tx(10, create("a", "1.50"), create("B", "2").ObservedBy("bob"), create("bad", "x"), harness.Exercise(iou, "Look", "a", `{}`, `{}`)),
		harness.Tx(20, harness.Exercise(iou, "Pay", "a", `{"to": "<b>", "n": 1.0}`, `{}`).Consuming()),
		harness.Tx(30, create("c", "3")),
		harness.Tx(40, create("d", "4")),
		harness.Tx(50, harness.Exercise(iou, "Pay", "c", `{}`, `{}`).Consuming()),
	}
}

func verifiable(t *testing.T, options ...harness.Option) *harness.Project {
	t.Parallel()
	p := harness.New(t, options...)
	p.Install(verifiedIous, calls)
	p.Ingest(verifiedLedger()[:1]...)
	p.Refresh()
	p.Ingest(verifiedLedger()[1:]...)
	p.Refresh()
	return p
}

// expectVerified compares each index's matching, missing, extra, changed and not checkable rows.
func expectVerified(t *testing.T, p *harness.Project, want string) {
	t.Helper()
	result, err := p.Database().Verify(t.Context(), nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, x := range result.Indexes {
		got = append(got, fmt.Sprint(x.Name, " ", x.Matching, x.Missing, x.Extra, x.Changed, x.NotCheckable))
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("got %v, want %s\n%s", got, want, p.TryRun("verify"))
	}
}

func iousTable(p *harness.Project) string {
	return "cindex_internal." + p.Value("SELECT id FROM cindex_internal.definitions WHERE index_name = 'ious'")
}

func TestLostHistoryIsNoDifference(t *testing.T) {
	t.Parallel()
	for dialect, options := range map[string][]harness.Option{"3.5": nil, "3.4": {harness.Dialect34}} {
		t.Run(dialect, func(t *testing.T) {
			p := verifiable(t, options...)
			p.Ingest(harness.Tx(60, harness.Archive(iou, "d"), create("e", "5")))
			expectVerified(t, p, "calls 2 0 0 0 0, ious 5 0 0 0 0")
			p.Owner.Exec("SELECT prune_archived_to_offset(20)")
			expectVerified(t, p, "calls 1 0 0 0 1, ious 4 0 0 0 1")
			p.Owner.Exec("SELECT prune_to_offset(30)")
			expectVerified(t, p, "calls 1 0 0 0 1, ious 4 0 0 0 1")
			p.Exec("UPDATE " + iousTable(p) + " SET amount = 9 WHERE _key = cindex_internal.contract_key('B')")
			expectVerified(t, p, "calls 1 0 0 0 1, ious 3 0 0 1 1")
		})
	}
}

func TestTampering(t *testing.T) {
	p := verifiable(t)
	p.Exec("UPDATE " + iousTable(p) + " SET amount = 1.51 WHERE _key = cindex_internal.contract_key('a')")
	p.Exec("UPDATE " + iousTable(p) + " SET _contract = cindex_internal.pack_id('z') WHERE _key = cindex_internal.contract_key('d')")
	p.Exec("DELETE FROM cindex_internal.rejects")
	expectVerified(t, p, "calls 2 0 0 0 0, ious 2 2 1 1 0")
	out := p.TryRun("verify", "ious", "--limit", "2")
	if out.Code != 1 || !strings.Contains(out.Stdout, `amount: stored 1.51, expected "1.50"`) || !strings.Contains(out.Stdout, "and 2 more") {
		t.Error(out)
	}
	p.Run("verify", "calls")
	if out := p.TryRun("verify", "nope"); out.Code != 1 || !strings.Contains(out.Stderr, "no index is named") {
		t.Error(out)
	}
}

func TestReplayWithMoreParties(t *testing.T) {
	p := verifiable(t)
	p.Owner.Exec("SELECT reset_to_offset(30)")
	p.Ingest(harness.Tx(40, create("d", "4").ObservedBy("carol"), create("new", "1")), verifiedLedger()[4])
	expectVerified(t, p, "calls 2 0 0 0 0, ious 4 1 0 1 0")
	p.Refresh()
	expectVerified(t, p, "calls 2 0 0 0 0, ious 6 0 0 0 0")
}

func TestRedaction(t *testing.T) {
	p := verifiable(t)
	p.Owner.Exec("SELECT redact_contract('a', 'r1'), redact_exercise((20, 0)::event_id, 'r2')")
	expectVerified(t, p, "calls 1 0 1 0 0, ious 4 0 1 0 0")
	p.Refresh()
	if _, err := p.Database().Redact(t.Context(), "d"); err != nil {
		t.Fatal(err)
	}
	expectVerified(t, p, "calls 1 0 0 0 0, ious 3 0 0 0 0")
}

func TestExamplesWhileWriting(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.WriteExamples()
	p.Install()
	stop := p.Follow(runtime.RefreshOptions{})
	for range 2 {
		if _, err := runtime.IngestSynthetic(t.Context(), p.Store(), runtime.SyntheticOptions{Transactions: 100}); err != nil {
			t.Fatal(err)
		}
		p.Run("verify")
	}
	if err := stop(); err != nil {
		t.Fatal(err)
	}
	p.Refresh()
	want := fmt.Sprintf("holdings: %d matching", p.Status("holdings").Documents)
	if out := p.Run("verify"); p.Status("holdings").Documents == 0 || !strings.Contains(out.Stdout, want) {
		t.Error(want, out)
	}
}
