package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestStartOffset(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, create("c1", "1"), create("c0", "0")), harness.Tx(20, create("c2", "2")))
	p.Install(filter("at", "start_offset = 20", amountColumn), filter("in_gap", "start_offset = 11", amountColumn),
		filter("later", "start_offset = 30", amountColumn))
	p.Refresh()
	p.Ingest(harness.Tx(25, create("c3", "3")), harness.Tx(30, harness.Archive(iou, "c1")))
	p.Refresh()
	const rows = "SELECT _contract_id, amount, _archived_at_offset, _created_at_offset, _created_transaction_id FROM cindex."
	for _, name := range []string{"at", "in_gap"} {
		p.Expect(rows+name+" ORDER BY 1", "c1|1|30|10|tx-10", "c2|2|NULL|20|tx-20", "c3|3|NULL|25|tx-25")
	}
	p.Expect(rows+"later", "c1|1|30|10|tx-10")
	p.Expect("SELECT documents FROM cindex._status ORDER BY name", "3", "3", "1")
}

func TestWaitsForLedgerAndPackage(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Install(filter("ious", "", amountColumn))
	p.Refresh()
	p.Expect(`SELECT state, "offset" FROM cindex._status`, "waiting|NULL")

	p.Ingest(harness.Tx(5, harness.Create("app:Main:Other", "o", `{}`)))
	p.Refresh()
	mentions(t, string(p.Status("ious").State)+" "+p.Status("ious").Message, "waiting", iou)

	stop := p.Follow(runtime.RefreshOptions{})
	p.Ingest(harness.Tx(10, create("c1", "1")))
	p.Await(`SELECT state, "offset", documents, message FROM cindex._status`, "live|10|1|NULL")
	if err := stop(); err != nil {
		t.Fatal(err)
	}
}

func TestRefreshByName(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, create("c1", "1")))
	p.Install(filter("a", "", amountColumn), filter("b", "", amountColumn))
	p.Refresh("b")
	p.Expect(`SELECT "offset" FROM cindex._status ORDER BY name`, "NULL", "10")
	outcome := p.TryRun("refresh", "c")
	if outcome.Code != 1 {
		t.Error(outcome)
	}
	mentions(t, outcome.Stderr, `no index is named "c"`)
}

func TestSessionOffsetsOfAPooledConnectionAreIgnored(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, create("c1", "1")), harness.Tx(20, create("c2", "2")), harness.Tx(30, create("c3", "3")))
	p.Install(filter("ious", "", amountColumn))
	p.Exec("SET pqs.session_offset_oldest = '20'; SET pqs.session_offset_latest = '20'; SET default_transaction_isolation = serializable")
	p.Exec("CALL cindex.refresh()")
	p.Expect("SELECT sum(amount) FROM cindex.ious", "6")
}

// A contract that came by assignment has an archive and no create.
func TestAnArchiveWithNoCreateMakesItsRow(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, create("assigned", "1")), harness.Tx(20, harness.Archive(iou, "assigned")))
	p.Owner.Exec("UPDATE __contracts SET created_at_ix = NULL, create_event_pk = NULL")
	p.Install(filter("folded", "", amountColumn), filter("unfolded", "", amountColumn+"\nevent = '.event_type'"))
	p.Refresh()
	for _, name := range []string{"folded", "unfolded"} {
		p.Expect("SELECT _contract_id, amount, _created_at_offset, _archived_at_offset FROM cindex."+name, "assigned|1|NULL|20")
	}
	p.Expect("SELECT documents FROM cindex._status", "1", "1")
}
