package refresh_test

import (
	_ "embed"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

//go:embed testdata/dependencies.sql
var dependencies string

// An upgrade of PQS drops its functions without CASCADE, so one dependent object would keep PQS from starting.
func TestPQSUpgradeHarmsNothing(t *testing.T) {
	t.Parallel()
	transactions := harness.Recording(t, wallet)
	p := indexed(t, transactions[:10])
	p.Ingest(transactions[10:15]...)
	p.Exec("CALL cindex.refresh()") // Both this session and the runtime's now hold plans of the old functions.
	p.Admin.Expect(dependencies)

	must(t, p.TryUpgradePQS())
	p.GrantReading()
	checkTables(t, p, allExamples(), transactions[:15])
	p.Ingest(transactions[15:23]...)
	p.Exec("CALL cindex.refresh()")
	checkTables(t, p, allExamples(), transactions[:23])
	p.Ingest(transactions[23:]...)
	p.Refresh()
	checkTables(t, p, allExamples(), transactions)

	// The rows may be the only copy, so they outlive PQS itself.
	p.Owner.Exec("DROP SCHEMA " + harness.Schema + " CASCADE")
	checkQueries(t, p, transactions)
}

// The control for the test above.
func TestDependentObjectsAreFound(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Exec("CREATE VIEW public.latest AS SELECT ledger.latest_offset(); CREATE TABLE public.positions (id ledger.event_id)")
	p.Admin.Expect(dependencies, "column id of table positions", "rule _RETURN on view latest")
	mentions(t, p.TryUpgradePQS(), "other objects depend on it")

	p.Exec("DROP VIEW public.latest")
	newest := p.Value("SELECT max(oid) FROM pg_proc")
	must(t, p.TryUpgradePQS())
	p.Expect("SELECT count(*) FROM pg_proc WHERE pronamespace = 'ledger'::regnamespace AND oid <= "+newest, "0")
	p.Ingest(harness.Tx(10, create("a", "1"), create("b", "2")), harness.Tx(20, harness.Archive(iou, "a")))
	p.Owner.Expect("SELECT contract_id FROM active()", "b")
}
