package serve_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestObserverMissesUnwitnessedExercise(t *testing.T) {
	t.Parallel()
	p := twoNotes(t, scopedIndexes)
	p.Refresh()
	for _, observer := range []bool{false, true} {
		p.PartyRole(observer, "bob").Expect("SELECT id FROM uses ORDER BY id", "consumed", "witnessed")
	}
	p.PartyRole(false, "alice").Expect("SELECT id FROM uses ORDER BY id", "consumed", "unseen", "witnessed")
}

func TestScopedViewsAreEmptyWithoutAScope(t *testing.T) {
	t.Parallel()
	p := twoNotes(t, scopedIndexes)
	p.Refresh()
	id := "cindex_internal." + p.Value("SELECT definition, id FROM cindex_internal.generations WHERE index_name = 'notes'")
	id, generation, _ := strings.Cut(id, "|")
	counts := "SELECT (SELECT count(*) FROM " + id + "_scoped), (SELECT count(*) FROM " + id + "_scoped_as_of(" + generation + ", 1))"
	p.Expect(counts, "0|0")
	p.Exec("BEGIN; SET LOCAL cindex.parties = '{bob}'")
	p.Expect(counts, "1|1")
	p.Exec("COMMIT")
	p.Expect(counts, "0|0")
}

func TestRoleStaysInItsScope(t *testing.T) {
	t.Parallel()
	p := twoNotes(t, scopedIndexes)
	p.Refresh()
	bob := p.PartyRole(false, "bob")
	for _, statement := range []string{
		"SELECT FROM cindex.notes", "SELECT FROM cindex.notes_as_of(1)", "SELECT FROM cindex_internal.rejects", "SELECT FROM ledger.creates()",
		"CREATE TABLE mine ()", "SET ROLE " + harness.Role,
		"SELECT FROM " + p.PartyRole(false, "alice").Value("SELECT current_user") + ".notes_as_of(1)",
	} {
		if err := bob.TryExec(statement); err == nil || !strings.Contains(err.Error(), "permission denied") {
			t.Errorf("%s: got %v", statement, err)
		}
	}
	bob.Expect("SELECT has_table_privilege('notes', 'INSERT, UPDATE, DELETE')::text", "false")
	bob.Exec(`SET cindex.parties = '{alice}';
		CREATE FUNCTION pg_temp.check(id text) RETURNS boolean LANGUAGE plpgsql STABLE COST 0.0001
		AS $$ BEGIN ASSERT id = 'shared'; RETURN true; END $$`)
	bob.Expect("SELECT id FROM notes WHERE pg_temp.check(id)", "shared")
	bob.Expect("SELECT id FROM notes_as_of(1) WHERE pg_temp.check(id)", "shared")
}

func TestExplainTellsNothingOfHiddenRows(t *testing.T) {
	t.Parallel()
	p := twoNotes(t, scopedIndexes)
	p.Refresh()
	bob, hidden := p.PartyRole(false, "bob"), p.Value("SELECT _contract_id FROM cindex.notes WHERE 'bob' <> ALL (_readers)")
	bob.Exec("SET enable_seqscan = off")
	plan := func(id string) string {
		lines := bob.Rows("EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, BUFFERS OFF, SUMMARY OFF) SELECT FROM notes WHERE _contract_id = '" + id + "'")
		return strings.ReplaceAll(strings.Join(lines, "\n"), "'"+id+"'", "ID")
	}
	if there, absent := plan(hidden), plan("absent"); there != absent {
		t.Errorf("a hidden contract gives\n%s\nand an absent one\n%s", there, absent)
	}
}

func TestViewsFollowTheCatalog(t *testing.T) {
	t.Parallel()
	p := twoNotes(t)
	p.Install(scopedNotesFilter)
	p.Refresh()
	bob := p.PartyRole(false, "bob")
	const views = "SELECT viewname FROM pg_views WHERE schemaname = current_user AND viewname NOT IN ('_rejects', '_status') ORDER BY 1"
	p.Install(scopedNotesFilter+notesExtras, usesFilter)
	p.Refresh()
	bob.Expect(views, "balances", "notes", "supply", "uses")

	// Neither an object on the view nor an open transaction holds up a swap that drops a column.
	p.Install(strings.Replace(scopedNotesFilter, "owner =", "holder =", 1))
	bob.Exec("CREATE TEMPORARY VIEW mine AS SELECT owner FROM notes")
	bob.Exec("BEGIN; SELECT FROM notes")
	p.Refresh()
	p.Expect("SELECT count(holder) FROM cindex.notes", "2")
	if listed := p.Run("party", "list").Stdout; !strings.Contains(listed, "view notes is out of date") {
		t.Errorf("party list printed %s", listed)
	}
	bob.Exec("COMMIT")
	p.Refresh()
	bob.Expect("SELECT id, holder FROM notes_as_of(1)", "shared|bob")
	p.Expect("SELECT reason FROM cindex_internal.party_roles", "NULL")

	p.RemoveFilter("uses")
	p.Install()
	p.Run("drop", "uses")
	p.Run("drop", "notes", "--retired")
	bob.Expect(views, "notes")
}

func TestObjectsOnAPartysViewSurviveANewColumn(t *testing.T) {
	t.Parallel()
	p := twoNotes(t)
	p.Install(scopedNotesFilter)
	p.Refresh()
	bob := p.PartyRole(false, "bob")
	bob.Exec("CREATE TEMPORARY VIEW mine AS SELECT id, owner FROM notes; CREATE TEMPORARY VIEW earlier AS SELECT id FROM notes_as_of(1)")
	const formers = "SELECT count(*) FROM pg_views WHERE schemaname = current_user AND starts_with(viewname, '_former_')"

	first := strings.Replace(scopedNotesFilter, "[select]\n", "[select]\nfirst = '1'\n", 1)
	p.Install(first)
	p.Refresh()
	bob.Expect("SELECT first, id FROM notes", "1|shared")
	bob.Expect("SELECT * FROM mine", "shared|bob")
	bob.Expect("SELECT * FROM earlier", "shared")

	// They go on following the index and the role's parties, and show nothing of other parties.
	p.Run("drop", "notes", "--retired")
	p.Run("party", "add", "alice", "--role", bob.Value("SELECT current_user"), "--pqs-url", p.Admin.URL)
	bob.Expect("SELECT id FROM mine ORDER BY id", "private", "shared")
	bob.Expect("SELECT id FROM earlier ORDER BY id", "private", "shared")
	bob.Expect(formers, "1")

	bob.Exec("DROP VIEW mine, earlier")
	p.Run("rebuild", "notes")
	bob.Expect(formers, "0")
}

func TestPartyCommands(t *testing.T) {
	t.Parallel()
	p := twoNotes(t, scopedIndexes)
	p.Refresh()
	role := harness.RoleName()
	if out := p.TryRun("party", "add", "bob", "--role", role); out.Code != 1 || !strings.Contains(out.Stderr, `CREATE ROLE "`+role+`" LOGIN;`) {
		t.Errorf("without CREATEROLE: %s", out)
	}
	created := p.Run("party", "add", "bob", `o'd"d\`, "--role", role, "--pqs-url", p.Admin.URL)
	_, password, _ := strings.Cut(created.Stdout, "shown only now: ")
	reader := p.Login(role, strings.TrimSpace(password))
	reader.Expect("SELECT id FROM notes", "shared")
	p.Run("party", "add", "alice", "--role", role, "--pqs-url", p.Admin.URL)
	reader.Expect("SELECT id FROM notes ORDER BY id", "private", "shared")
	p.Run("party", "remove", role, "--pqs-url", p.Admin.URL)
	reader.Expect("SELECT to_regclass('notes')", "NULL")
}

func TestWiderRolesAreRefused(t *testing.T) {
	t.Parallel()
	p := harness.New(t, scopedIndexes)
	for rights, want := range map[string]string{
		"IN ROLE " + p.PartyRole(false, "alice").Value("SELECT current_user"): "reads as other parties",

		"SUPERUSER": "superuser", "BYPASSRLS": "BYPASSRLS", "CREATEROLE": "CREATEROLE", "IN ROLE pg_read_all_data": "rights in schema cindex",
		"NOINHERIT IN ROLE " + harness.Role: "cindex runs as", "IN ROLE " + harness.OwnerRole: "rights in schema ledger",
	} {
		role := harness.RoleName()
		p.Admin.Exec("CREATE ROLE " + role + " " + rights)
		_, err := p.Database().AddPartyRole(t.Context(), runtime.PartyRoleOptions{Role: role, Parties: []string{"bob"}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", rights, err)
		}
	}
}

func TestRoleMadeWithoutASuperuser(t *testing.T) {
	t.Parallel()
	p := twoNotes(t)
	p.Install(scopedNotesFilter)
	p.Refresh()
	maker, role := harness.RoleName(), harness.RoleName()
	p.Admin.Exec("CREATE ROLE " + maker + " LOGIN CREATEROLE PASSWORD 'maker' IN ROLE " + harness.Role)
	database := p.Value("SELECT current_database()")
	p.Admin.Exec("GRANT CONNECT ON DATABASE " + database + " TO " + maker + " WITH GRANT OPTION")
	args := []string{"party", "add", "bob", "--role", role, "--password-env", "BOB_PASSWORD", "--pqs-url", p.Login(maker, "maker").URL}
	if out := p.TryRun(args...); out.Code != 2 {
		t.Errorf("without the variable: %s", out)
	}
	const password = `it's a \ secret`
	command := p.Command(harness.Binary(t), args...)
	command.Env = append(command.Environ(), "BOB_PASSWORD="+password)
	if out := p.StartCommand(command).Wait(); out.Code != 0 || strings.Contains(out.Stdout+out.Stderr, "password") {
		t.Fatalf("with the variable: %s", out)
	}
	bob := p.Login(role, password)
	bob.Expect("SELECT id FROM notes", "shared")

	// Whoever made the views, cindex's own role keeps them current.
	p.Install(strings.Replace(scopedNotesFilter, "owner =", "holder =", 1))
	p.Refresh()
	bob.Expect("SELECT id, holder FROM notes", "shared|bob")
}
