package store

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// versions has a line for each version: the digest of its step, and that of its routines. Add lines, and change none.
var versions = []struct{ step, routines string }{
	{"9bb745652bd5afdc", "db161b371604c676"},
	{"27722742da17d43b", "e8e89d572062266f"},
	{"7707e45f67042016", "faddaf37d89bcfdc"},
	{"e2dfb22be28843ca", "f3f74b4c487dd19e"},
}

func TestChangedSQLHasANewVersion(t *testing.T) {
	modern, older := mustDefine(t, Dialect35), mustDefine(t, Dialect34)
	digest := func(modern, older string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(modern+older))) }
	last := modern.version() - 1
	if len(versions) != modern.version() {
		t.Fatalf("sql/steps has %d steps, and versions has %d lines. The last should be {%q, %q}",
			modern.version(), len(versions), digest(modern.steps[last], older.steps[last]), digest(modern.routines, older.routines))
	}
	for i, version := range versions {
		if got := digest(modern.steps[i], older.steps[i]); got != version.step {
			t.Errorf("step %d has changed to %s, and stores have already taken it: restore it, and add a step", i+1, got)
		}
	}
	if got := digest(modern.routines, older.routines); got != versions[last].routines {
		t.Errorf("the routines have changed to %s, and no existing store would get them: add a file to sql/steps", got)
	}
}

func mustDefine(t *testing.T, dialect string) definition {
	d, err := define(variant{dialect: dialect})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// next returns the version after d, with each pair of texts in its routines replaced.
func (f *fixture) next(d definition, step string, pairs ...string) definition {
	f.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if strings.Count(d.routines, pair[0]) != 1 {
			f.Fatalf("the routines do not have this once: %s", pair[0])
		}
	}
	return definition{steps: slices.Concat(d.steps, []string{step}), routines: strings.NewReplacer(pairs...).Replace(d.routines)}
}

func (f *fixture) upgradeTo(d definition) error {
	return f.store.bringTo(f.Context(), f.conn, d, d.version()-1)
}

func (f *fixture) mustUpgradeTo(d definition) {
	f.Helper()
	if err := f.upgradeTo(d); err != nil {
		f.Fatal(err)
	}
}

// widened puts a column in front of those of a function and of the view, gives a function
// another argument, changes the body of one, drops one, and adds a field to a type.
func (f *fixture) widened() definition {
	return f.next(mustDefine(f.T, Dialect35), "ALTER TYPE trace_context ADD ATTRIBUTE extra text;",
		"RETURNS TABLE (template_fqn text, choice_fqn text,", "RETURNS TABLE (added integer, template_fqn text, choice_fqn text,",
		"SELECT e.template_fqn, e.choice_fqn, e.choice, e.consuming, count(*)", "SELECT 7, e.template_fqn, e.choice_fqn, e.choice, e.consuming, count(*)",
		"GROUP BY 1, 2, 3, 4", "GROUP BY 2, 3, 4, 5",
		`SELECT t.ix, t."offset", t.transaction_id,`, `SELECT 8 AS added, t.ix, t."offset", t.transaction_id,`,
		"lookup_contract(contract_id text, qname text = NULL)", "lookup_contract(contract_id text, qname text = NULL, added integer = 0)",
		`count(*) FROM active(NULL, "offset") c`, `100 * count(*) FROM active(NULL, "offset") c`,
		"FUNCTION summary_transients(", "FUNCTION summary_passing(")
}

const leftovers = `SELECT name FROM (SELECT proname FROM pg_proc UNION ALL SELECT relname FROM pg_class) found (name) WHERE name ~ '^__before_' ORDER BY 1`

func TestUpgradeChangesSignatures(t *testing.T) {
	f := loaded(t)
	// Predefined roles stand in for users' roles, which the whole cluster would share.
	f.expect(`
		REVOKE ALL ON FUNCTION summary_exercises, lookup_contract, summary_active FROM PUBLIC
		GRANT EXECUTE ON FUNCTION summary_exercises, lookup_contract, summary_active TO pg_monitor WITH GRANT OPTION
		GRANT SELECT ON transactions TO pg_monitor; GRANT SELECT ("offset") ON transactions TO pg_signal_backend
		CREATE FUNCTION summary_transients(mine text) RETURNS text RETURN mine`)
	const lasting = `SELECT 'contract'::regtype::oid, 'summary_active'::regproc::oid, ARRAY(SELECT unnest(relacl)::text FROM pg_class WHERE oid = 'transactions'::regclass ORDER BY 1), ` +
		`ARRAY(SELECT proacl::text FROM pg_proc WHERE proname IN ('summary_exercises', 'lookup_contract', 'summary_active') ORDER BY proname)`
	before := ask(f, f.conn, lasting)
	d := f.widened()
	f.mustUpgradeTo(d)
	f.load(WriteOptions{}, line(60, spend("a")))
	f.expect(`
		SELECT format FROM __cindex_store => ` + fmt.Sprint(d.version()) + `
		` + lasting + ` => ` + before + `
		SELECT attname FROM pg_attribute WHERE attrelid = 'transactions'::regclass AND has_column_privilege('pg_signal_backend', attrelid, attnum, 'SELECT') => offset
		SELECT added, count FROM summary_exercises() WHERE choice = 'Pay' => 7|1
		SELECT added, "offset", (trace_context).extra FROM transactions WHERE "offset" = 60 => 8|60|NULL
		SELECT contract_id FROM lookup_contract('d', 'Coin') => d
		SELECT count FROM summary_active() WHERE template_fqn = 'app:Main:Coin' => 100
		SELECT oid::regprocedure FROM pg_proc WHERE proname = 'summary_transients' => summary_transients(text)
		` + leftovers)

	_, err := Open(t.Context(), f.url, Options{})
	f.expectError(err, fmt.Sprintf("has store version %d and this cindex knows up to %d: upgrade cindex", d.version(), d.version()-1))
}

func TestUpgradeKeepsUsersObjects(t *testing.T) {
	f := loaded(t)
	f.expect(`
		CREATE VIEW choices AS SELECT * FROM summary_exercises() WHERE choice = 'Pay'
		CREATE VIEW latest AS SELECT max("offset") FROM transactions
		CREATE VIEW coins AS SELECT count FROM summary_active() WHERE template_fqn = 'app:Main:Coin'
		CREATE FUNCTION created(id text) RETURNS bigint RETURN (SELECT created_at_offset FROM lookup_contract(id, 'Coin'))`)
	d := f.widened()
	f.mustUpgradeTo(d)
	f.load(WriteOptions{}, line(60, exercise("rules", "app:Main:Rules", "Pay", false)))
	f.expect(`
		SELECT *, created('d') FROM choices, latest, coins => app:Main:Rules|app:Main:Rules:Pay|Pay|f|2|60|200|50
		DROP VIEW latest; DROP FUNCTION created`)

	// The next upgrade reaches them too, and drops what they no longer need.
	f.mustUpgradeTo(f.next(d, "", "e.consuming, count(*)", "e.consuming, -count(*)"))
	f.expect(`
		SELECT count FROM choices => -2
		` + leftovers + fmt.Sprintf(" => __before_%d_summary_exercises", d.version()))
}

func TestRefusedUpgradeChangesNothing(t *testing.T) {
	for mine, refusal := range map[string]string{
		"CREATE VIEW mine AS SELECT count FROM summary_transients()":                     "view mine depends on function",
		"CREATE FUNCTION summary_passing(a bigint, b bigint) RETURNS text RETURN 'mine'": `"summary_passing" already exists`,
	} {
		f := loaded(t)
		f.expect(mine)
		const state = "SELECT format, (SELECT md5(string_agg(p::text, '' ORDER BY oid)) FROM pg_proc p WHERE pronamespace = 'pqs'::regnamespace), " +
			"(SELECT count(*) FROM pg_attribute WHERE attname = 'extra' AND attrelid = 'trace_context'::regclass) FROM __cindex_store"
		before := ask(f, f.conn, state)
		f.expectError(f.upgradeTo(f.widened()), refusal)
		f.expect(state + " => " + before)
	}
}

func TestUpgradeStopsARunningIngest(t *testing.T) {
	f := loaded(t)
	writer := f.store.NewWriter(WriteOptions{})
	if err := writer.Claim(t.Context()); err != nil {
		t.Fatal(err)
	}
	f.mustUpgradeTo(f.widened())
	_, err := writer.Write(t.Context(), ledger.Read(strings.NewReader(line(60, spend("a"))), "test.jsonl"))
	f.expectError(err, "another ingest")
}

// Version 1 did not record its objects, so step 2 lists them.
func TestOpenUpgradesVersion1(t *testing.T) {
	for _, dialect := range []string{Dialect35, Dialect34} {
		f := newFixture(t, dialect)
		const objects = "SELECT format, identity, name FROM __cindex_store, __cindex_objects ORDER BY 2"
		fresh := ask(f, f.conn, objects)
		f.expect("DROP TABLE __cindex_objects, __revisions CASCADE; ALTER TABLE __contracts DROP row_number; UPDATE __cindex_store SET format = 1")
		for _, added := range regexp.MustCompile(`ALTER TABLE (\w+)([^;]*);`).FindAllStringSubmatch(mustDefine(t, dialect).steps[3], -1) {
			for _, column := range regexp.MustCompile(`ADD (\w+)`).FindAllStringSubmatch(added[2], -1) {
				f.expect("ALTER TABLE " + added[1] + " DROP " + column[1] + " CASCADE")
			}
		}
		upgraded, err := Open(t.Context(), f.url, Options{})
		if err != nil {
			t.Fatal(err)
		}
		upgraded.Close()
		f.expect(objects + " => " + fresh + "\n" + leftovers)
	}
}
