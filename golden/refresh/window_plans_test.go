package refresh_test

import (
	"fmt"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// A connection keeps the plan of a small window, and that plan reads only the names that PQS knew.
func TestAKeptPlanMissesNoLaterName(t *testing.T) {
	t.Parallel()
	const note = "app:Main:Note"
	p := harness.New(t)
	p.Install(fmt.Sprintf("name = 'both'\nsource = 'active'\nversion = 2\nwhere = '.template_fqn == %q or .template_fqn == %q'\n[select]\n%s\n",
		iou, note, amountColumn))
	p.Ingest(harness.Tx(1, create("first", "1")))
	p.Exec("CALL cindex.refresh()")
	p.Ingest(harness.Tx(2, harness.Create(note, "second", `{"amount": "2"}`), harness.Create(note, "third", `{"amount": "3"}`)),
		harness.Tx(3, harness.Archive(note, "third")))
	// The window of a follower that asked for the names just before PQS learnt the second.
	p.Exec(`BEGIN; SELECT cindex_internal.open_source('pqs');
		SELECT cindex_internal.call_refresh(g, cindex_internal.definition_of(g), cindex_internal.measure(2, 3), g.known_names, NULL)
		FROM cindex_internal.generations AS g; ROLLBACK`)
	p.Exec("CALL cindex.refresh()")
	p.Expect("SELECT _contract_id FROM cindex.both ORDER BY amount", "first", "second")
}
