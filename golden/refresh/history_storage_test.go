package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	parcelsFilter = `name = "parcels"
source = "lifecycle"
version = 2
where = '.template_fqn == "app:Main:Parcel"'
retention = { max_offsets = 100 }
[select]
label = '.payload.label'
`
	knownParties = "SELECT DISTINCT unnest(readers) FROM cindex_internal.audiences ORDER BY 1"
	coverage     = `SELECT c.origin, c.offsets, c.lacks FROM cindex_internal.coverage AS c
		JOIN cindex_internal.generations AS g ON g.id = c.generation AND g.phase = 'serving' ORDER BY c.offsets, c.origin`
)

func parcel(id, party string) harness.Event {
	return harness.Create("app:Main:Parcel", id, `{"label": "x", "weight": 1}`).SignedBy(party)
}

func TestAPartyIsForgottenWithItsLastRow(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, parcel("a", "erased"), parcel("b", "expired"), parcel("c", "stays"), parcel("d", "stays")),
		harness.Tx(2, harness.Archive("app:Main:Parcel", "b"), harness.Archive("app:Main:Parcel", "c")),
		harness.Tx(3, parcel("e", "stays")), harness.Tx(4, parcel("f", "undone")))
	p.Install(parcelsFilter)
	p.Refresh()
	p.Expect(knownParties, "erased", "expired", "stays", "undone")

	p.Run("redact", "a")
	p.Expect(knownParties, "expired", "stays", "undone")
	p.Owner.Exec("SELECT reset_to_offset(3)")
	p.Refresh()
	p.Expect(knownParties, "expired", "stays")
	p.Ingest(harness.Tx(200, parcel("g", "stays")))
	p.Refresh()
	p.Expect(knownParties, "stays")
	p.Expect("SELECT _contract_id, _readers FROM cindex.parcels ORDER BY 1", "d|{stays}", "e|{stays}", "g|{stays}")
}

func TestCoverageFollowsRowsIntoTheNextVersion(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Seed(harness.Tx(10, parcel("a", "bob")))
	p.Ingest(harness.Tx(20, parcel("b", "bob")), harness.Tx(30, harness.Archive("app:Main:Parcel", "b")), harness.Tx(40, parcel("c", "bob")))
	p.Install(parcelsFilter)
	p.Refresh()
	p.Expect(coverage, "seeded|[0,11)|NULL", "exact|[11,)|NULL")

	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	p.Install(parcelsFilter + "weight = '.payload.weight'\n")
	p.Refresh()
	p.Expect(coverage, "seeded|[0,11)|NULL", "carried|[11,31)|{weight}", "exact|[31,)|NULL")

	p.Ingest(harness.Tx(120, parcel("d", "bob")))
	p.Run("rebuild", "parcels")
	p.Expect(coverage, "seeded|[0,11)|NULL", "expired|[0,21)|NULL", "carried|[11,31)|{weight}", "exact|[31,)|NULL")
	p.Expect("SELECT _contract_id, weight FROM cindex.parcels ORDER BY 1", "a|1", "b|NULL", "c|1", "d|1")
}

func TestAColumnThatHardlyVariesIsIndexedWithoutTheOrder(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, harness.Create("app:Main:Parcel", "a", `{"carrier": "post", "owner": "bob"}`)))
	p.Install(`name = "parcels"
source = "creates"
version = 2
where = '.template_fqn == "app:Main:Parcel"'
[select]
carrier = 'party(.payload.carrier)'
owner = 'party(.payload.owner)'`)
	p.Refresh()
	const own = `SELECT substring(indexdef FROM '\((.*)\)') FROM pg_indexes WHERE indexdef ~ '\((carrier|owner)' ORDER BY 1`
	p.Expect(own, "carrier, _offset, _node_id, _tie", "owner, _offset, _node_id, _tie")

	p.Exec(`SELECT cindex_internal.insert_rows(d, '{_generation, _offset, _node_id, _contract_id, _template_fqn, _readers, _observers, carrier, owner}', $$
			SELECT 1, 1, n, n, 'app:Main:Parcel', '{}', '{}', CASE WHEN n % 20 = 0 THEN 'courier' ELSE 'post' END, n % 2 FROM generate_series(1, 10000) AS n
		$$) FROM cindex_internal.definitions AS d;
		SELECT cindex_internal.recount(g) FROM cindex_internal.generations AS g`)
	p.Refresh()
	p.Expect(own, "carrier", "owner, _offset, _node_id, _tie")
	if page := p.Serve().Query("parcels", `{"filter": {"carrier": "courier"}, "limit": 1000}`); len(page.Documents) != 500 {
		t.Errorf("got %d documents", len(page.Documents))
	}
}
