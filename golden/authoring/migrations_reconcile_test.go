package authoring_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/migrate"
)

const (
	totalOfA    = "[rollups.total]\nvalues = { amount = 'sum(amount)' }\n"
	generations = "SELECT id, index_name, phase, state, documents FROM cindex_internal.generations ORDER BY id"
)

func iouFilter(name string) string {
	return strings.Replace(namedFilter(name), "version = 1", "version = 2", 1)
}

// branch replaces the project's filters and migrations with those of another branch, which compiled each step in turn.
func branch(t *testing.T, p *harness.Project, steps ...string) {
	t.Helper()
	for _, dir := range []string{p.Filters, p.Migrations} {
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := migrate.Append(p.Migrations, nil, nil); err != nil {
		t.Fatal(err)
	}
	for _, filter := range steps {
		p.WriteFilters(filter)
		p.Compile()
	}
}

func TestReconcileAfterAMerge(t *testing.T) {
	p := project(t)
	p.Ingest(harness.Tx(20, harness.Archive("app:Main:Iou", "c1")), iouAt(30, "c2", "2"), iouAt(40, "c3", "3"))
	wider := func(name string) string { return iouFilter(name) + "id = '.contract_id'\n" }
	branch(t, p, iouFilter("a"), iouFilter("changed"), iouFilter("a")+totalOfA, wider("changed"), wider("mine"), iouFilter("dropped"))
	p.Migrate()
	p.Refresh()
	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	p.Exec("CREATE VIEW cindex.own AS SELECT amount FROM cindex.total")
	kept := "SELECT id FROM cindex_internal.generations WHERE index_name IN ('a', 'mine') ORDER BY id"
	before, ids := p.Rows(generations), p.Rows(kept)

	// Replaying this folder would drop the rollup, and start a version of mine, on the way to what the database has already.
	branch(t, p, iouFilter("a"), iouFilter("changed"), iouFilter("theirs"), iouFilter("a")+"[rollups.other]\nvalues = { n = 'count()' }\n",
		iouFilter("mine"), wider("mine"), iouFilter("a")+totalOfA)
	for _, line := range []string{"migrate", "migrate --dry-run"} {
		fails(t, p.TryRun(strings.Fields(line)...), "cindex migrate --reconcile")
	}
	fails(t, p.TryTern("migrate"), "cindex migrate --reconcile")
	expectOutcome(t, p.TryRun("doctor"), 1, "cindex migrate --reconcile", "")
	preview := p.Run("migrate", "--reconcile", "--dry-run").Stdout
	p.Expect(generations, before...)
	done := p.Run("migrate", "--reconcile", "--pqs-url", p.Admin.URL).Stdout
	for _, want := range []string{"a keeps its rows (3)", "mine keeps its rows (3)", "changed differs", "dropped is removed", "theirs is added"} {
		if !strings.Contains(preview, want) || !strings.Contains(done, want) {
			t.Errorf("want %q in both of:\n%s%s", want, preview, done)
		}
	}
	p.Refresh()
	p.Expect(kept, ids...)
	p.Expect("SELECT name, state, documents, next FROM cindex._status ORDER BY 1",
		"a|live|3|NULL", "changed|live|3|NULL", "dropped|removed|3|NULL", "mine|live|3|NULL", "theirs|live|2|NULL")
	p.Expect("SELECT amount FROM cindex.own", "5")
	p.Expect("SELECT count(*) FROM cindex.changed AS c WHERE to_jsonb(c) ? 'id'", "0")
	p.Run("verify")

	expectOutcome(t, p.TryRun("migrate", "--reconcile"), 0, "nothing to apply", "")
	p.WriteFilters(iouFilter("dropped"))
	p.Compile()
	p.Tern("migrate")
	p.WriteFilters(wider("later"))
	p.Compile()
	expectOutcome(t, p.TryRun("migrate"), 0, "applied 010_later.sql", "")
	p.Refresh()
	p.Expect("SELECT state, documents FROM cindex._status WHERE name = 'dropped'", "live|3")
}

func TestReconcileGoesBackToAShorterFolder(t *testing.T) {
	p := project(t)
	branch(t, p, iouFilter("a"), iouFilter("b"))
	p.Migrate()
	p.Refresh()
	branch(t, p, iouFilter("a"))
	fails(t, p.TryRun("migrate"), "cindex migrate --reconcile")
	p.Run("migrate", "--reconcile")
	p.Tern("migrate")
	p.Expect("SELECT version, (SELECT count(*) FROM cindex_internal.migrations) FROM cindex_migrations.cindex_schema_version", "2|2")
	p.Expect("SELECT name, state, documents FROM cindex._status ORDER BY 1", "a|live|1", "b|removed|1")
}

func TestReconcileFollowsRenames(t *testing.T) {
	p := project(t)
	own := iouFilter("b") + "id = '.contract_id'\n"
	branch(t, p, iouFilter("a")+totalOfA, own)
	p.Migrate()
	p.Refresh()

	branch(t, p, iouFilter("a")+totalOfA)
	p.RemoveFilter("a")
	p.WriteFilters(iouFilter("b") + totalOfA)
	p.Compile()
	expectOutcome(t, p.TryRun("migrate", "--reconcile"), 0, "a is renamed to b.\n  b is renamed to b_removed.\n", "")
	p.Expect(generations, "1|b|serving|live|1", "2|b_removed|serving|removed|1")

	branch(t, p, iouFilter("a")+totalOfA, own)
	p.Run("migrate", "--reconcile")
	p.Ingest(iouAt(20, "c2", "2"))
	p.Refresh()
	p.Expect(generations, "1|a|serving|live|2", "2|b|serving|live|2")
	p.Expect("SELECT amount FROM cindex.total", "3.50")
	p.Run("verify")
}

func TestFailedReconcileChangesNothing(t *testing.T) {
	p := project(t)
	branch(t, p, iouFilter("a")+totalOfA, iouFilter("b"))
	p.Migrate()
	p.Refresh()
	p.Exec("CREATE VIEW cindex.own AS SELECT amount FROM cindex.total")
	const hashes = "SELECT hash FROM cindex_internal.migrations ORDER BY number"
	before, applied := p.Rows(generations), p.Rows(hashes)
	branch(t, p, iouFilter("a"))
	fails(t, p.TryRun("migrate", "--reconcile"), "view cindex.own reads")
	p.Expect(generations, before...)
	p.Expect(hashes, applied...)
}

func TestDryRunListsWhatIsDue(t *testing.T) {
	p := project(t)
	branch(t, p, iouFilter("a"))
	const schemas = "SELECT nspname FROM pg_namespace ORDER BY 1"
	before := p.Rows(schemas)
	expectOutcome(t, p.TryRun("migrate", "--dry-run"), 0, "would apply 002_a.sql\n  a is added", "")
	p.Expect(schemas, before...)
	expectOutcome(t, p.TryRun("doctor"), 1, "2 pending, from 001_cindex.sql on", "")
	p.Migrate()
	p.Refresh()
	expectOutcome(t, p.TryRun("migrate", "--dry-run"), 0, "nothing to apply", "")
	expectOutcome(t, p.TryRun("doctor"), 0, "has applied all of the folder", "")

	p.WriteFilters(iouFilter("a") + "id = '.contract_id'\n")
	cost := p.Compile()[0].Changes[0]
	before = p.Rows(generations)
	for _, flags := range [][]string{nil, {"--reconcile"}} {
		out := p.Run(slices.Concat([]string{"migrate", "--dry-run"}, flags)...).Stdout
		if want := "would apply 003_a.sql\n  " + cost + "\n  Rows of a in this database: 1.\n"; out != want {
			t.Errorf("got %q, want %q", out, want)
		}
	}
	p.Expect(generations, before...)
	expectOutcome(t, p.TryRun("doctor", "migrations"), 1, "1 pending, from 003_a.sql on", "")
	expectOutcome(t, p.TryRun("doctor", "mistyped"), 1, "holds no migration", "")
}
