package serve_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func refusesParty(t *testing.T, p *harness.Project, code int, line, message string) {
	t.Helper()
	if out := p.TryRun(strings.Fields("party " + line)...); out.Code != code || !strings.Contains(out.Stderr, message) {
		t.Errorf("party %s: want status %d and %q, got %s", line, code, message, out)
	}
}

func TestRoleThatReadsEverything(t *testing.T) {
	t.Parallel()
	p := twoNotes(t)
	p.Ingest(harness.Tx(4, harness.Create(template, "carols", `{"owner": "carol", "amount": 1}`).SignedBy("carol").WitnessedBy("carol"),
		harness.Exercise(template, "Use", "private", `{"id": "bad", "amount": "x"}`, `{}`)))
	p.Install(scopedNotesFilter)
	p.Refresh()
	role := harness.RoleName()
	// It was first given a grant by hand.
	p.Admin.Exec("CREATE ROLE " + role + " LOGIN PASSWORD 'bi'; GRANT USAGE ON SCHEMA cindex TO " + role)
	p.Run("party", "add", "--all", "--role", role, "--pqs-url", p.Admin.URL)
	bi := p.Login(role, "bi")
	bi.Expect("SELECT id FROM notes ORDER BY id", "carols", "private", "shared")

	p.Install(scopedNotesFilter+"at = '.offset'\n"+notesExtras, usesFilter)
	p.Refresh()
	for _, from := range []string{"notes", "notes_as_of(2)", "uses", "balances", "supply", "_rejects"} {
		want := p.Rows("SELECT r::text COLLATE \"C\" FROM cindex." + from + " AS r ORDER BY 1")
		if len(want) == 0 {
			t.Errorf("%s is empty", from)
		}
		bi.Expect("SELECT r::text COLLATE \"C\" FROM "+from+" AS r ORDER BY 1", want...)
	}
	bi.Exec("SET enable_seqscan = off")
	if plan := strings.Join(bi.Rows("EXPLAIN SELECT id FROM notes WHERE amount = 7"), "\n"); !strings.Contains(plan, "Index Cond: (amount = 7)") {
		t.Errorf("its condition does not reach the database index:\n%s", plan)
	}
	if err := bi.TryExec("SELECT FROM cindex_internal.catalog"); err == nil {
		t.Error("it reads the catalog")
	}
	if listed := p.Run("party", "list").Stdout; !strings.Contains(listed, "everyone") {
		t.Error(listed)
	}

	bob := p.PartyRole(false, "bob").Value("SELECT current_user")
	group := harness.RoleName()
	p.Admin.Exec("CREATE ROLE " + group + " ROLE " + bob)
	refusesParty(t, p, 1, "add --all --role "+group, "is kept to some parties")
	refusesParty(t, p, 1, "add --all --role "+bob, "without --all")
	refusesParty(t, p, 1, "add --all --role "+harness.Role, "the role that cindex runs as")
	refusesParty(t, p, 1, "remove "+role+" --party bob", "reads everything")
	refusesParty(t, p, 2, "add bob --all --role "+role, "takes no PARTY")
	refusesParty(t, p, 2, "add --role "+role, "PARTY is missing")

	p.Run("party", "remove", role, "--pqs-url", p.Admin.URL)
	p.Admin.Exec("REVOKE USAGE ON SCHEMA cindex FROM " + role + "; DROP ROLE " + role)
}

func TestTakingAPartyOffARole(t *testing.T) {
	t.Parallel()
	p := twoNotes(t, scopedIndexes)
	p.Refresh()
	desk := p.PartyRole(false, "alice", "bob")
	role := desk.Value("SELECT current_user")
	desk.Exec("CREATE TEMPORARY VIEW own AS SELECT id FROM notes")
	refusesParty(t, p, 1, "remove "+role+" --party alice --party alicia", `does not read as "alicia"`)
	desk.Exec("BEGIN; SELECT FROM uses")
	refusesParty(t, p, 1, "remove "+role+" --party alice", "was not changed")
	desk.Exec("COMMIT")
	desk.Expect("SELECT id FROM own ORDER BY id", "private", "shared")

	p.Run("party", "remove", role, "--party", "alice")
	for _, from := range []string{"own", "notes", "notes_as_of(2)"} {
		desk.Expect("SELECT id FROM "+from, "shared")
	}
	desk.Expect("SELECT id FROM uses ORDER BY id", "consumed", "witnessed")
	p.Run("party", "remove", role, "--party", "bob", "--pqs-url", p.Admin.URL)
	for _, from := range []string{"notes", "notes_as_of(2)", "uses", "balances"} {
		desk.Expect("SELECT count(*) FROM "+from, "0")
	}
}
