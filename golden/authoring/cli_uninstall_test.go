package authoring_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// footprint leaves out the base that the harness keeps hidden.
const footprint = `SELECT nspname FROM pg_namespace WHERE nspname !~ '^(hidden|pg)_'
	UNION ALL SELECT oid::regclass::text FROM pg_class WHERE relnamespace IN ('public'::regnamespace, 'ledger'::regnamespace)
	UNION ALL SELECT datacl::text FROM pg_database WHERE datname = current_database() ORDER BY 1`

func TestUninstallLeavesWhatWasThereBefore(t *testing.T) {
	p := project(t)
	p.Ingest(harness.Tx(20, harness.Exercise("app:Main:Iou", "Pay", "c1", `{}`, `{}`).Consuming()), iouAt(30, "c2", "2"))
	before := p.Rows(footprint)
	expectOutcome(t, p.TryRun("uninstall", "--yes"), 0, "nothing to remove", "")
	p.WriteFilters(iouFilter("a")+totalOfA, "name = 'calls'\nsource = 'exercises'\nversion = 2\n[select]\nchoice = '.choice'\n")
	p.WriteFilters("name = 'commits'\nsource = 'transactions'\nversion = 2\n[select]\nid = '.transaction_id'\n")
	for _, source := range []string{"active", "creates", "archives"} {
		p.WriteFilters(strings.Replace(iouFilter(source), "lifecycle", source, 1))
	}
	p.Compile()
	p.Tern("migrate")
	p.Refresh()
	p.Run("party", "add", "alice", "--role", harness.RoleName(), "--pqs-url", p.Admin.URL)
	p.Run("rebuild", "a")

	expectOutcome(t, p.TryRun("uninstall"), 1, "schema cindex_internal", "run `cindex uninstall --yes`")
	expectOutcome(t, p.TryRun("uninstall", "--discard"), 1, "the ledger in schema ledger", "nothing was removed")
	p.Expect("SELECT count(*) FROM cindex.a", "2")
	expectOutcome(t, p.TryRun("uninstall", "--yes", "--pqs-url", p.Admin.URL), 0, "cindex is uninstalled", "")
	p.Expect(footprint, before...)

	for _, again := range []func(){func() { p.Tern("migrate") }, func() { p.Run("migrate") }} {
		again()
		p.Run("refresh")
		p.Expect("SELECT amount FROM cindex.a ORDER BY 1", "1.50", "2")
		p.Run("uninstall", "--yes")
		p.Expect(footprint, before...)
	}
}

func TestUninstallNamesWhatCannotBeRebuilt(t *testing.T) {
	p := project(t)
	p.Ingest(harness.Tx(20, harness.Archive("app:Main:Iou", "c1")), iouAt(30, "c2", "2"), iouAt(40, "c3", "3"), iouAt(50, "c4", "4"))
	p.Install(iouFilter("a"), "retention = { max_offsets = 15 }\n"+strings.Replace(iouFilter("recent"), "lifecycle", "creates", 1)+totalOfA)
	p.Refresh()
	p.Run("rebuild", "a")
	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	p.Run("redact", "c4")
	p.Exec(`CREATE SCHEMA mine; CREATE TABLE mine.apart (n int); CREATE TABLE cindex.notes (n int); CREATE TABLE cindex_internal.memos (n int);
		CREATE VIEW mine.near AS TABLE cindex.a; CREATE MATERIALIZED VIEW mine.far AS SELECT amount FROM mine.near;
		CREATE TABLE mine.copies (n int, copy cindex.a); CREATE VIEW mine.numbers AS SELECT n FROM mine.copies`)

	refused := p.TryRun("uninstall", "--yes")
	expectOutcome(t, refused, 1, `These go with it, and cannot be rebuilt:
  your materialized view mine.far, which depends on cindex
  your table column mine.copies.copy, which depends on cindex
  your view mine.near, which depends on cindex
  your table cindex.notes
  your table cindex_internal.memos
  the list of records that `+"`cindex redact`"+` erased (1): a new installation would store them again
`, "--yes --discard")
	expectOutcome(t, refused, 1, `
  rows of an old version of index a (1): its source no longer has them
  rows of index a (1): its source no longer has them
  the totals of rows that retention has removed from index recent: its source no longer has them
These stay:`, "")
	p.Expect("SELECT count(*) FROM mine.near", "3")

	p.Owner.Exec("REVOKE SELECT ON transactions FROM " + harness.Role)
	expectOutcome(t, p.TryRun("uninstall", "--yes"), 1, "rows of index a (3): its source cannot be read", "--yes --discard")
	p.Run("uninstall", "--yes", "--discard")
	p.Expect("SELECT relname FROM pg_class WHERE relnamespace = 'mine'::regnamespace ORDER BY 1", "apart", "copies", "numbers")
	p.Owner.Expect("SELECT count(*) FROM active()", "3")
}

func TestUninstallSparesStores(t *testing.T) {
	p := project(t)
	p.Install("from = 'scan'\n" + iouFilter("a"))
	p.IngestScan(iouAt(1, "s1", "1"))
	expectOutcome(t, p.TryRun("uninstall", "--yes"), 1, "the Scan store", "--yes --discard")
	p.Run("uninstall", "--yes", "--discard")
	p.Expect("SELECT nspname FROM pg_namespace WHERE nspname ~ '^cindex'")

	p.Admin.Exec("ALTER SCHEMA ledger RENAME TO cindex")
	expectOutcome(t, p.TryRun("uninstall", "--yes", "--discard", "--pqs-url", p.Admin.URL), 1, "", "schema cindex holds PQS or a local store")
}

func TestUninstallDropsOnlyItsOwnVersionTable(t *testing.T) {
	p := project(t, "a")
	p.WriteFile("migrations/tern.conf", "[database]\nversion_table = mine.versions\n")
	p.Exec("CREATE SCHEMA mine")
	p.Run("migrate")
	expectOutcome(t, p.TryRun("uninstall", "--yes"), 0, "tern's version table mine.versions", "")
	p.Exec("CREATE TABLE mine.versions AS SELECT 7 AS version")
	p.Run("uninstall", "--yes")
	p.Expect("TABLE mine.versions", "7")
}
