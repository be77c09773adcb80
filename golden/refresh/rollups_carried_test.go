package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// feeLine is a column with the values of amount, and another expression.
const feeLine = "fee = 'decimal(.argument.amount | tostring)'\n"

const allFees = "TABLE cindex.fees ORDER BY 1"

func TestATotalOfAColumnThatCarriedRowsLackIsNull(t *testing.T) {
	fees := byOwner("fees", "n = 'count()', total = 'sum(amount)', charged = 'count(fee)', fee = 'sum(fee)', most = 'max(fee)'")
	p := refreshed(t, pays("", ""))
	p.Owner.Exec("SELECT prune_archived_to_offset(20)")
	apply(p, pays("", feeLine+fees))
	want := []string{"alice|2|5|NULL|NULL|NULL", "bob|2|10|2|10|8"}
	p.Expect(allFees, want...)
	p.Run("verify")

	// A second carry, and retention, both keep what is not known.
	apply(p, pays("", feeLine+offsetLine+fees))
	p.Expect(allFees, want...)
	apply(p, pays(keepLast, feeLine+offsetLine+fees))
	p.Expect(storedPays, "40", "50")
	p.Expect(allFees, want...)
	apply(p, pays(keepLast, feeLine+fees))
	swapped(t, p, "pays")
	p.Expect(allFees, want...)
}

func TestATotalIsKnownAgainWhenTheRowThatLackedItsColumnGoes(t *testing.T) {
	p := refreshed(t, pays("", ""))
	p.Owner.Exec("SELECT prune_archived_to_offset(20)")
	apply(p, pays("", feeLine+byOwner("fees", "fee = 'sum(fee)', least = 'min(amount)'")))
	p.Ingest(harness.Tx(60, payFor("e", "alice", "16")))
	p.Refresh()
	p.Expect(allFees, "alice|NULL|1", "bob|10|2")
	p.Run("redact", "20:0")
	p.Expect(allFees, "alice|20|4", "bob|10|2")
	p.Run("verify")
}
