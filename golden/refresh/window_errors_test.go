package refresh_test

import (
	"fmt"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func ingestBadRecord(p *harness.Project) {
	p.Ingest(
		harness.Tx(10, create("c1", "1.5")),
		harness.Tx(20, create("c2", "2"), harness.Archive(iou, "c1"), create("bad", "lots")),
		harness.Tx(30, create("c3", "3")))
}

func TestHaltStopsBeforeTheBadTransaction(t *testing.T) {
	t.Parallel()
	for _, window := range []int{0, 1, 2} {
		t.Run(fmt.Sprint(window), func(t *testing.T) {
			t.Parallel()
			p := harness.New(t)
			ingestBadRecord(p)
			p.Install(filter("strict", "", amountColumn), filter("other", "", `text = '.payload.amount'`))
			for range 2 {
				err := p.TryRefresh(runtime.RefreshOptions{Window: window})
				if err == nil {
					t.Fatal("the refresh did not fail")
				}
				mentions(t, err.Error(), "strict", "contract bad", `column "amount"`, `cannot use "lots" as decimal`)
			}
			p.Expect("SELECT _contract_id, _archived_at_offset FROM cindex.strict", "c1|NULL")
			p.Expect(`SELECT name, state, "offset", lag, documents FROM cindex._status ORDER BY name`,
				"other|live|30|0|4", "strict|halted|10|20|1")
		})
	}
}

func TestSwitchingToSkipGoesOnFromTheHalt(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	ingestBadRecord(p)
	p.Install(filter("ious", "", amountColumn))
	if outcome := p.TryRun("refresh"); outcome.Code != 1 {
		t.Fatal(outcome)
	}
	p.Install(filter("ious", `on_error = "skip"`, amountColumn))
	p.Refresh()
	p.Expect("SELECT _contract_id, amount, _archived_at_offset FROM cindex.ious ORDER BY 1", "c1|1.5|20", "c2|2|NULL", "c3|3|NULL")
	p.Expect(`SELECT index_name, "offset", node_id, contract_id, column_name, error FROM cindex._rejects`,
		`ious|20|2|bad|amount|cannot use "lots" as decimal`)
	p.Expect("SELECT state, documents, rejected FROM cindex._status", "live|3|1")
	p.Expect("SELECT count(*) FROM cindex_internal.generations", "1")
}

func TestHaltOnTheFirstTransaction(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, create("bad", "x")))
	p.Install(filter("ious", "", amountColumn))
	p.Exec("CALL cindex.refresh()")
	p.Expect(`SELECT state, "offset", documents FROM cindex._status`, "halted|NULL|0")
}

func TestWhereRaisesOnlyOnRecordsThatSQLKept(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, harness.Create(iou, "text", `{"owner": "alice"}`), harness.Create(iou, "object", `{"owner": {"id": "y"}}`)))
	for name, op := range map[string]string{"equal": "==", "unequal": "!="} {
		p.WriteFilters(fmt.Sprintf("name = %q\nsource = 'lifecycle'\nversion = 1\non_error = 'skip'\n"+
			"where = '.payload.owner.id %s \"x\"'\n[select]\nid = '.contract_id'", name, op))
	}
	p.Install()
	p.Refresh()
	p.Expect("SELECT id FROM cindex.equal")
	p.Expect("SELECT id FROM cindex.unequal", "object")
	p.Expect("SELECT index_name, contract_id, column_name, error FROM cindex._rejects", `unequal|text|NULL|cannot index "alice" with "id"`)
}

// A plus sign in an array is not JSON, so only gojq can read these as jaq does.
func TestDeferredRecordsNeedTheRuntime(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(
		harness.Tx(5, harness.Create("app:Main:Other", "o", `{}`)),
		harness.Tx(10, create("c1", "[+7]"), create("broken", "{")),
		harness.Tx(20, create("c2", "[+8]"), harness.Archive(iou, "c1")))
	p.Install(filter("ious", `on_error = "skip"`, "parsed = '.payload.amount | fromjson'\nid = '.contract_id'"))
	p.Exec("CALL cindex.refresh()")
	p.Expect(`SELECT state, "offset", documents FROM cindex._status`, "needs_runtime|5|0")
	p.Refresh()
	p.Expect("SELECT id, parsed, _archived_at_offset FROM cindex.ious ORDER BY 1", "c1|[7]|20", "c2|[8]|NULL")
	p.Expect(`SELECT state, "offset", rejected, fallback_records FROM cindex._status`, "live|20|1|3")
	p.Expect("SELECT (SELECT count(*) FROM cindex_internal.problems) + (SELECT count(*) FROM cindex_internal.answers)", "0")
}

func TestGojqErrorsHalt(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, create("c1", "[+7]")), harness.Tx(20, create("broken", "{")), harness.Tx(30, create("c2", "[+8]")))
	p.Install(filter("ious", "", "parsed = '.payload.amount | fromjson'"))
	if err := p.TryRefresh(runtime.RefreshOptions{}); err == nil {
		t.Fatal("the refresh did not fail")
	}
	p.Expect(`SELECT state, "offset", documents, fallback_records FROM cindex._status`, "halted|10|1|1")
}

// A window with both a create and its archive evaluates only the create.
func TestAnArchiveFailsWithItsCreateInAnyWindow(t *testing.T) {
	t.Parallel()
	for _, window := range []int{0, 1} {
		t.Run(fmt.Sprint(window), func(t *testing.T) {
			t.Parallel()
			p := harness.New(t)
			p.Ingest(
				harness.Tx(10, create("good", "1")),
				harness.Tx(20, create("bad", "lots")),
				harness.Tx(30, harness.Archive(iou, "good"), harness.Archive(iou, "bad")))
			p.Install(filter("lenient", `on_error = "skip"`, amountColumn), filter("strict", "", amountColumn))
			if p.TryRefresh(runtime.RefreshOptions{Window: window}) == nil {
				t.Fatal("the refresh did not fail")
			}
			const row = "SELECT _contract_id, _offset, _transaction_id, _archived_at_offset, _created_transaction_id FROM cindex."
			p.Expect(row+"lenient", "good|30|tx-30|30|tx-10")
			p.Expect(row+"strict", "good|10|tx-10|NULL|tx-10")
			p.Expect(`SELECT "offset", node_id, event_type, error FROM cindex_internal.rejects ORDER BY 1`,
				`20|0|created|cannot use "lots" as decimal`, `30|1|archived|cannot use "lots" as decimal`)
		})
	}
}

func TestAnswersFromGojqTakeTheColumnsType(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10,
		harness.Create("app:Main:Iou", "c1", `{"n": 7}`),
		harness.Create("app:Main:Iou", "c2", `{"n": 5.5}`),
		harness.Create("app:Main:Iou", "c3", `{"n": 4.25}`)))
	p.Install(`name = "answers"
source = "lifecycle"
version = 1
on_error = "skip"
where = '.template_fqn == "app:Main:Iou"'
[select]
rest = 'decimal(.payload.n % 2 | if . == 0.25 then error("no") else tostring end)'
at = 'time("2026-01-0\(.payload.n % 2 | ceil)T00Z")'
nothing = 'if .payload.n % 2 > 1 then null else true end'
always = 'int("a\u0000" | length)'
`)
	p.Refresh()
	p.Expect("SELECT _contract_id, rest, at, nothing IS NULL, always FROM cindex.answers ORDER BY 1",
		"c1|1|2026-01-01T00:00:00Z|f|2", "c2|1.5|2026-01-02T00:00:00Z|t|2")
}
