package refresh_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const redactFirstPay = "SELECT redact_exercise((20, 0)::event_id, 'request')"

// scanForRedactions is that part of a refresh alone, with no rebuild after it.
const scanForRedactions = "SELECT cindex_internal.find_redactions('pqs', 0)"

// told checks whether status says that a base of an index may count a redacted record.
func told(t *testing.T, p *harness.Project, name string, want bool) {
	t.Helper()
	if message := p.Status(name).Message; strings.Contains(message, "`cindex rebuild "+name+"`") != want {
		t.Errorf("the message of %s is %q", name, message)
	}
}

// expectBases compares the minimums in the bases of paid, of every generation.
func expectBases(p *harness.Project, want ...string) {
	table := p.Value("SELECT id FROM cindex_internal.rollups WHERE name = 'paid'")
	p.Expect("SELECT owner, _value_2 FROM cindex_internal."+table+" WHERE _base ORDER BY 1", want...)
}

func TestARedactedRecordLeavesTheBase(t *testing.T) {
	p := refreshed(t, pays(keepLast, paid))
	must(t, p.Database().Rebuild(t.Context(), "pays"))
	p.Refresh()
	p.Owner.Exec("SELECT redact_exercise((50, 0)::event_id, 'request'), redact_contract('a', 'request')")
	p.Refresh()
	told(t, p, "pays", false)
	expectBases(p, "alice|1", "alice|1", "bob|2", "bob|2")

	p.Owner.Exec(redactFirstPay)
	p.Exec(scanForRedactions)
	told(t, p, "pays", true)
	expectBases(p, "alice|1", "bob|2")

	p.Refresh()
	p.Expect(allPaid, "alice|4|4", "bob|2|2")
	p.Refresh()
	told(t, p, "pays", false)
	expectBases(p, "bob|2")
	p.Expect(allPaid, "alice|4|4", "bob|2|2")
}

func TestRedactedRecordInABaseThatPQSHasPrunedAwaitsADecision(t *testing.T) {
	t.Parallel()
	for resolution, want := range map[runtime.Resolution][]string{
		runtime.CarryRows: {"alice|21|1", "bob|42|2"}, runtime.DiscardRows: {"alice|20|4", "bob|40|8"},
	} {
		t.Run(string(resolution), func(t *testing.T) {
			p := refreshed(t, contracts("made", "creates", keepLast, paid))
			p.Owner.Exec(prunePQS)
			must(t, p.Database().Rebuild(t.Context(), "made"))
			// A choice that comes before the redaction does not cover it.
			must(t, p.Database().Resume(t.Context(), nil, runtime.CarryRows))
			_, err := p.Database().Redact(t.Context(), "a")
			must(t, err)
			told(t, p, "made", true)
			blocked(t, p, "made", "redacted", "--carry-rows", "--discard-rows")
			resume(t, p, resolution)
			told(t, p, "made", false)
			p.Expect(allPaid, want...)
		})
	}
}

func TestRecordRedactedBeforeItWasReadIsInNoBase(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(paidLedger...)
	p.Owner.Exec(redactFirstPay)
	apply(p, pays(keepLast, paid))
	p.Refresh()
	told(t, p, "pays", false)
	p.Expect(allPaid, "alice|4|4", "bob|10|2")
}

// The scan notes every redaction that it passes, so what it has not noted it has not read.
func TestScanForRedactionsReadsOnlyWhatCanBeHeld(t *testing.T) {
	var names []string
	for i := range 9 {
		names = append(names, fmt.Sprintf(`.template_fqn == "app:Main:Other%d"`, i))
	}
	others := strings.Replace(contracts("others", "creates", "", ""), `.template_fqn == "`+iou+`"`, strings.Join(names, " or "), 1)
	t.Parallel()
	p := harness.New(t)
	p.Ingest(paidLedger...)
	p.Ingest(harness.Tx(51, harness.Create("app:Main:Other1", "o", `{"owner": "bob", "amount": "1"}`)), harness.Tx(52, harness.Archive("app:Main:Other1", "o")))
	apply(p, pays(keepLast, ""), others)
	p.Owner.Exec(redactFirstPay + ", redact_exercise((40, 0)::event_id, 'r'), redact_contract('a', 'r'), redact_contract('o', 'r')")
	p.Refresh()
	p.Expect(storedPays, "50")
	p.Expect("SELECT count(*) FROM cindex.others", "0")
	p.Expect(`SELECT contract_id, "offset" FROM cindex_internal.redactions ORDER BY 1`, "c|40", "o|NULL")
}

func TestAResetForgetsNoRedactionThatStillHolds(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(paidLedger...)
	p.Ingest(harness.Tx(51))
	p.Owner.Exec("SELECT redact_exercise((30, 0)::event_id, 'request')")
	apply(p, pays(keepLast, paid))
	p.Owner.Exec("SELECT prune_archived_to_offset(20)")
	p.Refresh()
	p.Owner.Exec("SELECT reset_to_offset(50)")
	p.Refresh()
	p.Strict().Expect(allPaid, "alice|5|1", "bob|8|8")
}

func TestAFollowerKnowsOldRedactionsBeforeANewIndexHasABase(t *testing.T) {
	p := refreshed(t, contracts("ious", "active", "", ""))
	p.Owner.Exec("SELECT redact_exercise((30, 0)::event_id, 'request'), redact_contract('a', 'request')")
	p.Follow(runtime.RefreshOptions{})
	p.Await("SELECT contract_id FROM cindex_internal.redactions", "a")
	p.Install(pays(keepLast, paid))
	p.Await(storedPays, "40", "50")
	p.Expect("SELECT contract_id FROM cindex_internal.redactions ORDER BY 1", "a", "b")
	p.Strict().Expect(allPaid, "alice|5|1", "bob|8|8")
}
