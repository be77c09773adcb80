package refresh_test

import (
	"math/rand/v2"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// keys lists the keys of the valid btrees that refresh has built.
const keys = `
SELECT substring(pg_get_indexdef(indexrelid) FROM '\((.*)\)') COLLATE "C" FROM pg_index JOIN pg_class AS c ON c.oid = indexrelid
WHERE starts_with(relname, '_order_') AND indisvalid AND pg_get_indexdef(indexrelid) LIKE '%USING btree%' ORDER BY 1`

const (
	byTime = "_effective_at, _offset, _node_id"
	// The table's own key puts exercises in ledger order.
	byAudience = "_audience, _offset, _node_id"
	byParty    = "owner, _offset, _node_id"
)

// incompressible returns text that no B-tree can hold.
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
		p.Ingest(paidLedger...)
		p.Install(pays("", ""))
		p.Expect(keys)
		refresh()
		p.Await(keys, byAudience, byTime, byParty)

		p.Install(pays("indexes = [['amount', 'owner']]\n", ""))
		refresh()
		p.Await(keys, byAudience, byTime, "amount, "+byParty, byParty)

		p.Install(pays("", ""))
		refresh()
		p.Await(keys, byAudience, byTime, byParty)
		p.Expect(generations, "1")
	})
}

func TestLongValueCostsOnlyItsBTrees(t *testing.T) {
	eachRefresh(t, func(t *testing.T, p *harness.Project, refresh func()) {
		t.Helper()
		p.Ingest(paidLedger...)
		p.Install(pays("indexes = [['memo']]\n", "memo = '.argument.amount | tostring'\n"+paid))
		refresh()
		p.Await(keys, byAudience, byTime, "memo, _offset, _node_id", "owner", byParty)

		p.Ingest(harness.Tx(60, payFor("e", longParty, "16").ControlledBy(longParty)))
		refresh()
		p.Await("SELECT length(owner), total FROM cindex.paid ORDER BY 1", "3|10", "5|5", "5000|16")
		p.Await(keys, byAudience, byTime, "memo, _offset, _node_id")
	})
}

func TestLongValueInTheBackfill(t *testing.T) {
	eachRefresh(t, func(_ *testing.T, p *harness.Project, refresh func()) {
		p.Ingest(harness.Tx(10, payFor("a", longParty, "1")))
		p.Install(pays("", paid))
		refresh()
		p.Await(keys, byAudience, byTime)
		p.Install(pays("", offsetLine+paid))
		refresh()
		p.Await("SELECT count(*) FROM cindex_internal.generations WHERE phase = 'building'", "0")
		p.Expect("SELECT length(owner), note FROM cindex.pays", "5000|10")
	})
}

// pausedRefresh starts a refresh, and returns when its one CREATE INDEX waits at an event. finish lets it run to its end.
func pausedRefresh(p *harness.Project, event string) (finish func() error) {
	p.Admin.Exec(`
		CREATE FUNCTION public.pause() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(7); END';
		CREATE EVENT TRIGGER pause ON ` + event + ` WHEN TAG IN ('CREATE INDEX') EXECUTE FUNCTION public.pause();
		SELECT pg_advisory_lock(7)`)
	ended := make(chan error, 1)
	go func() { ended <- p.TryRefresh(runtime.RefreshOptions{}) }()
	p.Admin.Await(`SELECT count(*) FROM pg_locks JOIN pg_database AS d ON d.oid = database
		WHERE datname = current_database() AND locktype = 'advisory' AND objid = 7 AND NOT granted`, "1")
	return func() error {
		p.Admin.Exec("SELECT pg_advisory_unlock(7)")
		return <-ended
	}
}

// A DROP INDEX that waited for a build would make every reader wait behind it.
func TestADatabaseIndexStaysWhileItsSuccessorIsBuilt(t *testing.T) {
	p := refreshed(t, pays("indexes = [['amount']]\n", ""))
	p.Install(pays("indexes = [['amount', 'owner']]\n", ""))
	p.Expect("SELECT split_part(statement, ' ', 1) FROM cindex_internal.next_indexes(NULL, false)", "CREATE")
	finish := pausedRefresh(p, "ddl_command_end")
	p.Exec("SET lock_timeout = '10s'")
	p.Expect("SELECT count(*) FROM cindex.pays", "4")
	p.Expect(keys, byAudience, byTime, "amount, _offset, _node_id", byParty)
	must(t, finish())
	p.Expect(keys, byAudience, byTime, "amount, "+byParty, byParty)
}

func TestAnIndexMayGoBeforeItsDatabaseIndexesAreBuilt(t *testing.T) {
	p := refreshed(t, pays("", ""))
	p.Install(pays("indexes = [['amount']]\n", ""))
	finish := pausedRefresh(p, "ddl_command_start")
	p.Exec("SELECT cindex_internal.remove_index('pays'); SELECT cindex_internal.drop_index('pays', false)")
	must(t, finish())
	p.Expect(generations, "0")
}
