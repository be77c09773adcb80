package views_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestAMistakeFailsItsMigrationAndChangesNothing(t *testing.T) {
	p := start(t, filled)
	p.Admin.Exec(`CREATE SCHEMA crm; CREATE TABLE crm.customers (party text); CREATE TABLE crm.closed (party text);
		CREATE FUNCTION crm.size() RETURNS numeric LANGUAGE sql STABLE RETURN (SELECT count(*) FROM crm.customers);
		GRANT USAGE ON SCHEMA crm TO indexer; GRANT SELECT ON crm.customers TO indexer`)
	const objects = "SELECT (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_proc), count(*) FROM cindex_internal.generations"
	before, lock := p.Value(objects), harness.ReadFile(t, filepath.Join(p.Migrations, "cindex.lock"))
	for file, message := range map[string]string{
		with(filled, "sum(quantity)", "sum(quantty)"):                                       `column "quantty" does not exist`,
		with(filled, "AS total", "AS sum"):                                                  "[columns] has total, which the query does not return",
		with(filled, "AS total", "AS total, 1 AS one"):                                      "the query returns one, which [columns] lacks",
		with(filled, `"numeric"`, `"bigint"`):                                               "the column total is declared as bigint, and the query returns numeric",
		with(filled, "sum(quantity)", "sum(quantity)::float8"):                              "the query returns double precision",
		with(filled, "FROM fills", "FROM fills, crm.customers"):                             "crm.customers, which is in neither `inputs` nor `tables`",
		with(filled, "FROM fills", "FROM fills, cindex.volumes"):                            "cindex.volumes, which is in neither",
		with(filled, "FROM fills", "FROM fills WHERE age(_effective_at) > make_interval()"): "cannot call pg_catalog.age",
		with(filled, "'SELECT sum(quantity) AS total FROM fills'", `"SELECT sum(quantity) AS total FROM fills WHERE _effective_at < 'Now'"`): "would never move",
		with(filled, "sum(quantity)", "crm.size()"):                                                       "cannot call crm.size",
		with(filled, "FROM fills", "FROM fills WHERE taker = current_user"):                               "cannot use the current time or the current role",
		with(totals, "sum(total)", "crm.size()"):                                                          "crm.size could read rows that the caller may not",
		with(totals, "key =", "tables = ['crm.closed']\nkey =", "FROM filled", "FROM filled, crm.closed"): "permission denied for table closed",
	} {
		p.WriteFilters(filled, file)
		written := p.Compile()
		_, err := p.TryMigrate()
		mentions(t, err, message)
		p.Expect(objects, before)
		for _, migration := range written {
			must(t, os.Remove(filepath.Join(p.Migrations, filepath.Base(migration.File))))
		}
		p.WriteFile("migrations/cindex.lock", lock)
		must(t, os.RemoveAll(filepath.Join(p.Filters, "totals.toml")))
	}
	p.Strict().Expect(filledRows, "alice|1|3", "alice|2|4", "bob|1|8")
}

func TestAFailingGroupHaltsItsViewAlone(t *testing.T) {
	for sql, message := range map[string]string{
		"SELECT 24 / sum(quantity) AS total FROM fills":                                                   "division by zero",
		"SELECT min(quantity) AS total FROM fills UNION ALL SELECT 1 FROM fills HAVING sum(quantity) = 0": "two rows with the same key",
	} {
		t.Run(message, func(t *testing.T) {
			p := start(t, with(filled, "SELECT sum(quantity) AS total FROM fills", sql), totals, with(filled, `"filled"`, `"sound"`))
			p.Ingest(harness.Tx(3, fill("alice", 1, "3"), fill("bob", 1, "-8"), fill("bob", 2, "1")))
			mentions(t, p.TryRefresh(runtime.RefreshOptions{}), "filled", `{"taker": "bob", "order_ref": 1}`, message)
			p.Expect("SELECT name, state FROM cindex._status ORDER BY 1", "filled|halted", "fills|live", "sound|live", "totals|halted")
			mentions(t, p.Strict().TryExec(totalRows), "totals is not current")
			mentions(t, p.Serve().Post("/query/filled", "{}").Body, "index_not_current")
			p.Strict().Expect("SELECT sum(total) FROM cindex.sound", "11")

			commit(p, 4, fill("bob", 1, "2"))
			p.Strict().Expect("SELECT count(*) FROM cindex.filled", "4")
			p.Run("verify")
		})
	}
}

func TestAViewStopsWithItsInput(t *testing.T) {
	p := start(t, filled, totals)
	party := p.PartyRole(false, "alice")
	p.Ingest(harness.Tx(3, fill("alice", 1, "5")), harness.Tx(4, fill("alice", 1, "many")))
	mentions(t, p.TryRefresh(runtime.RefreshOptions{}), "fills")
	for _, name := range []string{"filled", "totals"} {
		mentions(t, p.Status(name), "halted", "it reads fills, which is not current")
		mentions(t, p.Strict().TryExec("TABLE cindex."+name), "is not current")
		mentions(t, party.TryExec("TABLE "+name), "is not current")
	}
	p.Run("redact", "4:0")
	p.Refresh()
	party.Expect("TABLE totals", "alice|12")
}

func TestALargeGroupIsReported(t *testing.T) {
	p := start(t, filled)
	var events []harness.Event
	for range 10001 {
		events = append(events, fill("bob", 7, "1"))
	}
	commit(p, 3, events...)
	mentions(t, p.Status("filled"), `{"taker": "bob", "order_ref": 7} has more than 10000 rows`, "Add a column to `per`")
	p.Strict().Expect("SELECT total FROM cindex.filled WHERE order_ref = 7", "10001")
	p.Owner.Exec("SELECT reset_to_offset(2)")
	commit(p, 3, fill("bob", 7, "1"))
	p.Expect("SELECT warning FROM cindex._status WHERE name = 'filled'", "NULL")
}

func TestRetentionReachesOnlyAViewThatFollowsIt(t *testing.T) {
	const fromRollup = `name = "doubled"
source = "sql"
version = 2
per = ["taker"]
inputs = ["volumes"]
sql = 'SELECT 2 * volume AS twice FROM volumes'
[columns]
twice = "numeric"
`
	p := start(t, filled, fromRollup)
	expiring := with(modelFile(t, "fills"), "version = 2", "version = 2\nretention = { max_offsets = 5 }")
	p.WriteFilters(expiring)
	_, err := p.TryCompile()
	mentions(t, err, "retention removes rows of fills", `retention = "follow"`)

	p.Install(with(filled, "version = 2", "version = 2\nretention = 'follow'"))
	commit(p, 20, fill("alice", 1, "16"))
	p.Strict().Expect(filledRows, "alice|1|16")
	p.Strict().Expect("SELECT * FROM cindex.doubled ORDER BY 1", "alice|46", "bob|16")
	mentions(t, p.Serve().Post("/query/filled", "{}").Body, fmt.Sprintf(`"history_from":%s`, p.Value("SELECT history_from FROM cindex._status WHERE name = 'fills'")))
	p.Run("verify")
}

func TestAComputedViewThatFailsSaysSoAndQuotesNoRow(t *testing.T) {
	p := start(t, filled, with(totals, "sum(total)", "taker::numeric"), with(totals, `"totals"`, `"twice"`, "sum(total)", "total", "GROUP BY taker", ""))
	mentions(t, p.Serve().Post("/query/totals", "{}"), "422", "view_failed", "invalid input syntax")
	mentions(t, p.ServeAuth().As("bob").Post("/query/totals", "{}"), "422", "SQLSTATE 22P02")
	mentions(t, p.Serve().Post("/query/twice", `{"limit": 1}`), "422", "two rows with the same key")
	mentions(t, p.TryRun("verify", "twice"), "exit status 1", "duplicate")
}
