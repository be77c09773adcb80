package rollups_test

import (
	"math/rand/v2"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// keys lists the keys of the valid btrees that refresh has built.
const keys = `
SELECT substring(pg_get_indexdef(indexrelid) FROM '\((.*)\)') COLLATE "C" FROM pg_index JOIN pg_class AS c ON c.oid = indexrelid
WHERE starts_with(relname, '_order_') AND indisvalid AND pg_get_indexdef(indexrelid) LIKE '%USING btree%' ORDER BY 1`

const (
	byTime   = "_effective_at, _offset, _node_id"
	byOffset = "_offset, _node_id"
	byParty  = "owner, _offset, _node_id"
)

// incompressible returns text that no database index can hold.
func incompressible(alphabet string, length int) string {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // Seeded test data.
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

var longParty = incompressible("abcdefghijklmnopqrstuvwxyz0123456789", 5000)

func TestDatabaseIndexesFollowTheBackfillAndTheFilter(t *testing.T) {
	eachRefresh(t, func(_ *testing.T, p *harness.Project, refresh func()) {
		p.Ingest(ledger...)
		p.Install(pays("", ""))
		p.Expect(keys)
		refresh()
		p.Await(keys, byTime, byOffset, byParty)

		p.Install(pays("indexes = [['amount', 'owner']]\n", ""))
		refresh()
		p.Await(keys, byTime, byOffset, "amount, "+byParty, byParty)

		p.Install(pays("", ""))
		refresh()
		p.Await(keys, byTime, byOffset, byParty)
		p.Expect(generations, "1")
	})
}

func TestLongValueCostsOnlyItsDatabaseIndex(t *testing.T) {
	eachRefresh(t, func(t *testing.T, p *harness.Project, refresh func()) {
		t.Helper()
		p.Ingest(ledger...)
		p.Install(pays("indexes = [['memo']]\n", "memo = '.argument.amount | tostring'\n"+paid))
		refresh()
		p.Await(keys, byTime, byOffset, "memo, "+byOffset, "owner", byParty)

		p.Ingest(harness.Tx(60, pay("e", longParty, "16").ControlledBy(longParty)))
		refresh()
		p.Await("SELECT length(owner), total FROM cindex.paid ORDER BY 1", "3|10", "5|5", "5000|16")
		p.Await(keys, byTime, byOffset, "memo, "+byOffset)
	})
}

func TestLongValueInTheBackfill(t *testing.T) {
	eachRefresh(t, func(_ *testing.T, p *harness.Project, refresh func()) {
		p.Ingest(harness.Tx(10, pay("a", longParty, "1")))
		p.Install(pays("", paid))
		refresh()
		p.Await(keys, byTime, byOffset)
		p.Install(pays("", note+paid))
		refresh()
		p.Await("SELECT count(*) FROM cindex_internal.generations WHERE role = 'building'", "0")
		p.Expect("SELECT length(owner), note FROM cindex.pays", "5000|10")
	})
}
