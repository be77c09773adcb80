package authoring_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/migrate"
	"github.com/cindex-project/cindex/sqlgen"
)

const (
	baseMigration  = "migrations/001_cindex.sql"
	firstMigration = "migrations/002_a.sql"
)

func namedFilter(name string) string {
	return fmt.Sprintf("name = %q\nsource = 'lifecycle'\nversion = 1\nwhere = '.template_fqn == \"app:Main:Iou\"'\n"+
		"[select]\namount = 'decimal(.payload.amount)'\n", name)
}

func project(t *testing.T, names ...string) *harness.Project {
	t.Helper()
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(10, harness.Create("app:Main:Iou", "c1", `{"amount": "1.50"}`)))
	for _, name := range names {
		p.WriteFilters(namedFilter(name))
		p.Compile()
	}
	return p
}

func projectFile(t *testing.T, p *harness.Project, path string) string {
	t.Helper()
	return harness.ReadFile(t, filepath.Join(p.Dir, path))
}

func fails(t *testing.T, outcome harness.Outcome, message string) {
	t.Helper()
	if outcome.Code == 0 || !strings.Contains(outcome.Stderr, message) {
		t.Errorf("want a failure that says %q, got status %d and %s", message, outcome.Code, outcome.Stderr)
	}
}

func TestAddingAFilterAppendsOnlyThatFilter(t *testing.T) {
	p := project(t, "a")
	before := projectFile(t, p, firstMigration)
	p.Tern("migrate")
	p.Refresh()

	p.WriteFilters("# A comment.\r\n" + strings.ReplaceAll(namedFilter("a"), "decimal(", "decimal( "))
	if result := p.Compile(); result != nil {
		t.Errorf("a comment and a space gave %v", result)
	}
	p.WriteFilters(namedFilter("b"))
	p.Compile()
	if second := projectFile(t, p, "migrations/003_b.sql"); strings.Contains(second, "cindex_internal.a_") || projectFile(t, p, firstMigration) != before {
		t.Error("adding b touched a")
	}
	for _, made := range regexp.MustCompile(`CREATE .*?(cindex\w*\.\w+)`).FindAllStringSubmatch(before, -1) {
		if !strings.HasPrefix(made[1], "cindex_internal.a_") {
			t.Errorf("the migration of a makes %s", made[1])
		}
	}
	p.Tern("migrate")
	p.Expect(`SELECT name, "offset" FROM cindex._status ORDER BY 1`, "a|10", "b|NULL")
}

func TestPrintedMigrationIsContinuedByAFolder(t *testing.T) {
	p := project(t, "a")
	printed, err := migrate.Print(p.Plan().Indexes)
	if err != nil || !strings.Contains(printed, sqlgen.Base(0)) || !strings.Contains(printed, p.Plan().Indexes[0].SQL) {
		t.Fatalf("the printed migration lacks the base or the filter: %v", err)
	}
	if err := os.RemoveAll(p.Migrations); err != nil {
		t.Fatal(err)
	}
	p.WriteFile(baseMigration, printed)
	// With no tern.conf, tern records this in its default table.
	p.Tern("migrate", "--conn-string", p.URL)
	p.Refresh()

	p.WriteFilters(namedFilter("b"))
	p.Compile()
	p.Tern("migrate")
	p.Expect(`SELECT name, "offset", documents FROM cindex._status ORDER BY 1`, "a|10|1", "b|NULL|0")
}

func TestSkippedMigrationFails(t *testing.T) {
	p := project(t, "a", "b")
	p.Exec("CREATE TABLE public.cindex_schema_version AS SELECT 1 AS version")
	fails(t, p.TryTern("migrate"), "migration 1 was skipped")
}

func TestEditedMigrationFails(t *testing.T) {
	p := project(t, "a")
	p.WriteFile(firstMigration, strings.Replace(projectFile(t, p, firstMigration), "amount numeric", "amount float8", 1))
	fails(t, p.TryTern("migrate"), "was edited")
	fails(t, p.TryRun("migrate", "migrations"), "was edited")
	fails(t, p.TryRun("compile", "filters", "migrations", "--check"), "was edited")
}

func TestMigrationsSurviveCRLF(t *testing.T) {
	p := project(t, "a")
	for _, path := range []string{baseMigration, firstMigration, "migrations/tern.conf", "migrations/cindex.lock"} {
		p.WriteFile(path, strings.ReplaceAll(projectFile(t, p, path), "\n", "\r\n"))
	}
	p.WriteFilters(namedFilter("b"))
	p.Compile()
	p.Tern("migrate")
	p.Refresh()
	p.Expect("SELECT a.amount, b.amount FROM cindex.a, cindex.b", "1.50|1.50")
}

func TestMissingMigrationFails(t *testing.T) {
	p := project(t, "a", "b", "c")
	for _, step := range []struct{ file, message string }{{"004_c.sql", "migration 4 is missing"}, {"001_cindex.sql", "migration 1 is missing"}} {
		if err := os.Remove(filepath.Join(p.Migrations, step.file)); err != nil {
			t.Fatal(err)
		}
		fails(t, p.TryRun("compile", "filters", "migrations"), step.message)
	}
}

func TestAnotherFoldersMigrationFails(t *testing.T) {
	p := project(t, "a")
	p.Tern("migrate")
	if err := os.RemoveAll(p.Migrations); err != nil {
		t.Fatal(err)
	}
	p.RemoveFilter("a")
	for _, name := range []string{"b", "c"} {
		p.WriteFilters(namedFilter(name))
		p.Compile()
	}
	fails(t, p.TryTern("migrate"), "another cindex migration 2")
	fails(t, p.TryRun("migrate", "migrations"), "another migration 2")
}

func TestLostVersionTable(t *testing.T) {
	p := project(t, "a", "b")
	p.Migrate()
	p.Refresh()
	p.Exec("DROP TABLE cindex_migrations.cindex_schema_version")
	p.WriteFilters(namedFilter("c"))
	p.Compile()
	if applied := p.Migrate(); len(applied) != 1 {
		t.Errorf("applied %v, want only the last", applied)
	}
	p.Exec("DROP TABLE cindex_migrations.cindex_schema_version")
	p.Tern("migrate")
	p.Expect("SELECT name, documents FROM cindex._status ORDER BY 1", "a|1", "b|1", "c|0")
}
