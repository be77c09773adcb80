package refresh_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const servingPays = "SELECT id FROM cindex_internal.generations WHERE index_name = 'pays' AND phase = 'serving'"

func TestOnlyAConcurrentBuildWaitsForAnOldSnapshot(t *testing.T) {
	p := refreshed(t, pays("", paid))
	holder := p.Another()
	holder.Exec("BEGIN ISOLATION LEVEL REPEATABLE READ")
	process := holder.Value("SELECT pg_backend_pid()")
	p.Install(pays("indexes = [['amount']]\n", paid), strings.Replace(pays(keepLast, ""), "'pays'", "'recent'", 1))
	p.Follow(runtime.RefreshOptions{})
	p.Await("SELECT name FROM cindex._status WHERE warning LIKE '%open transaction of process "+process+",%' ORDER BY 1", "pays", "recent")
	p.Await("SELECT _offset FROM cindex.recent ORDER BY 1", "40", "50")

	p.Run("rebuild", "pays")
	p.Run("refresh")
	p.Await(servingPays, "3")
	p.Expect("SELECT name FROM cindex._status WHERE warning IS NOT NULL", "recent")
	p.Install(pays("", offsetLine+paid))
	p.Await(servingPays, "4")

	holder.Exec("COMMIT")
	p.Await("SELECT count(*) FROM cindex_internal.awaiting_indexes(NULL, NULL)", "0")
	p.Expect("SELECT warning FROM cindex._status WHERE warning IS NOT NULL")
}

func TestABuildOutlastsAStatementTimeout(t *testing.T) {
	p := refreshed(t, pays("", ""))
	p.Install(pays("indexes = [['amount']]\n", ""))
	p.Admin.Exec(fmt.Sprintf(`ALTER ROLE %s IN DATABASE %s SET statement_timeout = '2s';
		CREATE FUNCTION public.slow() RETURNS event_trigger LANGUAGE plpgsql AS $$
			BEGIN PERFORM pg_sleep(2.1) WHERE current_query() LIKE '%%amount%%'; END $$;
		CREATE EVENT TRIGGER slow ON ddl_command_start WHEN TAG IN ('CREATE INDEX') EXECUTE FUNCTION public.slow()`,
		harness.Role, p.Value("SELECT current_database()")))
	p.Start("refresh", "--follow")
	p.Await(keys, byAudience, byTime, "amount, _offset, _node_id", byParty)
	p.Install(pays("indexes = [['amount']]\n", offsetLine))
	p.Await(servingPays, "2")
}

func TestALongValueLeavesItsColumnIndexed(t *testing.T) {
	eachRefresh(t, func(t *testing.T, p *harness.Project, refresh func()) {
		t.Helper()
		p.Ingest(paidLedger...)
		p.Install(pays("indexes = [['owner', 'amount']]\n", paid))
		refresh()
		p.Await(keys, byAudience, byTime, "owner", byParty, "owner, amount, _offset, _node_id")
		// The second is longer than a page.
		longer := incompressible("abcdefghijklmnopqrstuvwxyz", 20000)
		many := make([]harness.Event, 1000)
		for i := range many {
			many[i] = payFor(fmt.Sprint("m", i), fmt.Sprint("party", i), "1")
		}
		p.Ingest(harness.Tx(55, many...), harness.Tx(60, payFor("e", longParty, "16"), payFor("f", longer, "32")))
		indexed := func() {
			refresh()
			p.Await(`SELECT "offset", indexed >= 0 FROM cindex_internal.generations WHERE phase <> 'retired'`, "60|t")
			p.Exec("ANALYZE")
			for _, view := range []string{"pays", "paid"} {
				for _, owner := range []string{"party7", longParty, longer} {
					query := fmt.Sprintf("SELECT count(*) FROM cindex.%s WHERE owner = '%s'", view, owner)
					p.Expect(query, "1")
					if plan := strings.Join(p.Rows("EXPLAIN "+query), "\n"); !strings.Contains(plan, "Index Cond: (owner = ") {
						t.Errorf("%.600s", plan)
					}
				}
			}
		}
		indexed()
		must(t, p.Database().Rebuild(t.Context(), "pays"))
		indexed()
	})
}

func TestWindowKeysCannotBeWorkedOut(t *testing.T) {
	p, other := refreshed(t, pays("", "")), harness.New(t)
	other.Install(pays("", ""))
	const key = "SELECT cindex_internal.window_key(1, 50)"
	if p.Value(key) == other.Value(key) {
		t.Error("two databases have the same key for a window")
	}
	bob := p.PartyRole(false, "bob")
	mentions(t, bob.TryExec(key), "permission denied")
	mentions(t, bob.TryExec("SELECT lock_seed FROM cindex_internal.generations"), "permission denied")
}

func TestMigrateWaitsOnlyForARoleThatCouldBeMigrating(t *testing.T) {
	const lock = "SELECT pg_advisory_lock(9628173550095224)"
	p := refreshed(t, pays("", ""))
	tern := p.Another()
	tern.Exec(lock)
	migrating := p.Start("migrate")
	migrating.AwaitOutput("waiting for another migration")
	tern.Exec("SELECT pg_advisory_unlock_all()")
	if outcome := migrating.Wait(); outcome.Code != 0 {
		t.Error(outcome)
	}

	p.PartyRole(false, "bob").Exec(lock + ", pg_advisory_lock(hashtext('cindex local store'))")
	p.WriteFilters(pays("", offsetLine))
	p.Compile()
	for _, rival := range []*harness.Process{p.Start("migrate"), p.Start("migrate"), p.Start("migrate")} {
		if outcome := rival.Wait(); outcome.Code != 0 {
			t.Error(outcome)
		}
	}
	p.WriteFile("ledger.jsonl", harness.Lines(t, harness.Tx(60, payFor("e", "bob", "1"))))
	p.Run("ingest", "file", "ledger.jsonl", "--pqs-url", p.Owner.URL)
	p.Refresh()
	p.Expect("SELECT max(note) FROM cindex.pays", "60")
}

func TestDoctorAsksForNoRightOnSchemaPublic(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Admin.Exec("REVOKE CREATE ON SCHEMA public FROM indexer, PUBLIC")
	if out := p.Run("doctor"); strings.Contains(out.Stdout, "GRANT CREATE") {
		t.Error(out)
	}
	p.WriteFilters(pays("", ""))
	p.Compile()
	p.Run("migrate")
}
