package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const standing = `SELECT name, state, "offset", documents, set_aside FROM cindex._status ORDER BY 1`

func TestResetRevivesContractsAndSetsRowsAside(t *testing.T) {
	p := refreshedTo(t, 5)
	p.Owner.Exec("SELECT reset_to_offset(35)")
	p.Refresh()
	p.Expect(allIous, wholeIous[0], "b|2|created|10|tx-10|NULL", wholeIous[2], wholeIous[3])
	p.Expect(standing, "ious|live|30|4|2", "pays|live|30|1|1")

	p.Ingest(fiveTransactions[3])
	p.Refresh()
	p.Expect(standing, "ious|live|40|4|1", "pays|live|40|2|0")
}

func TestResetAndRefillPastTheCursor(t *testing.T) {
	p := refreshedTo(t, 5)
	p.Owner.Exec("SELECT reset_to_offset(30)")
	other := harness.Tx(50, payOff("c", "3"))
	other.ID = "other"
	p.Ingest(harness.Tx(45, createNoted("x", "9")), other, harness.Tx(60, createNoted("y", "8")))
	p.Exec("CALL cindex.refresh()")
	p.Expect(allPays, "20|1", "50|3")
	p.Expect("SELECT _contract_id FROM cindex.ious WHERE _archived_at_offset IS NULL ORDER BY 1", "b", "d", "x", "y")
	p.Expect("SELECT DISTINCT resets, set_aside FROM cindex._status", "1|0")
}

func TestPruneThenResetBetweenRefreshes(t *testing.T) {
	p := refreshedTo(t, 5)
	p.Owner.Exec("SELECT prune_archived_to_offset(20); SELECT reset_to_offset(40)")
	p.Refresh()
	p.Expect(allIous, wholeIous[:4]...)
}

func TestRereadKeepsTheTablesUntilItCatchesUp(t *testing.T) {
	p := refreshedTo(t, 5)
	dropPQS(t, p)
	refreshFails(t, p, "diverged", "PQS is empty", "cindex resume --accept-gap")
	p.Ingest(fiveTransactions[:2]...)
	refreshFails(t, p, "reading the ledger again")
	p.Expect(allIous, wholeIous...)

	p.Ingest(fiveTransactions[2:]...)
	p.Refresh()
	p.Expect(standing, "ious|live|50|5|0", "pays|live|50|2|0")
}

func TestReseedKeepsHistoryThatOnlyWeHold(t *testing.T) {
	p := refreshedTo(t, 3)
	dropPQS(t, p)
	p.Seed(harness.Tx(45, createNoted("c", "3"), createNoted("d", "4"), createNoted("new", "7")))
	refreshFails(t, p, "diverged", "seeded again", "cindex resume --accept-gap")
	p.Expect(allPays, "20|1")

	resume(t, p, runtime.AcceptGap)
	p.Expect(allIous, wholeIous[0], "b|2|created|45|NULL|45", wholeIous[2], wholeIous[3], "new|7|created|45|NULL|NULL")
	p.Expect("SELECT state, documents, missing FROM cindex._status WHERE name = 'ious'", `live|5|[{"after": 30, "through": 45}]`)
}

func TestReseedBehindTheCursor(t *testing.T) {
	p := refreshedTo(t, 5)
	dropPQS(t, p)
	p.Seed(harness.Tx(30, createNoted("b", "2"), createNoted("c", "3"), createNoted("d", "4")))
	p.Ingest(fiveTransactions[3:]...)
	refreshFails(t, p, "diverged")
	resume(t, p, runtime.AcceptGap)
	p.Expect(allIous, wholeIous...)
	p.Expect("SELECT documents, set_aside, missing FROM cindex._status ORDER BY name", "5|0|[]", "2|0|[]")
}
