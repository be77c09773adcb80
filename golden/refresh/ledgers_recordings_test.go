package refresh_test

import (
	"flag"
	"maps"
	"slices"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const wallet = "amulet-0.1.22-wallet"

// Databases with every example migrated, by the library or by the command and tern.
var (
	withExamples = harness.Prepared(func(p *harness.Project) {
		p.WriteExamples()
		p.Install()
	})
	withExamplesByTern = harness.Prepared(func(p *harness.Project) {
		p.WriteExamples()
		p.Run("compile", "filters", "migrations")
		p.Tern("migrate")
	})
)

// ways are the ways of getting from filter files to rows. All must give the same rows.
var ways = map[string]struct {
	start   harness.Option
	refresh func(*harness.Project)
}{
	"commands and tern": {withExamplesByTern, func(p *harness.Project) { p.Run("refresh") }},
	"window 1":          {withExamples, func(p *harness.Project) { p.RefreshWith(runtime.RefreshOptions{Window: 1}) }},
	"window 3":          {withExamples, func(p *harness.Project) { p.RefreshWith(runtime.RefreshOptions{Window: 3}) }},
	"call": {withExamples, func(p *harness.Project) {
		p.Run("params", "--apply")
		p.Exec("CALL cindex.refresh()")
	}},
}

var all = flag.Bool("all", false, "take every recording through every way, where otherwise they take turns")

func TestRecordings(t *testing.T) {
	t.Parallel()
	for i, name := range harness.Recordings(t) {
		transactions := harness.Recording(t, name)
		for turn, label := range slices.Sorted(maps.Keys(ways)) {
			if !*all && turn != i%len(ways) {
				continue
			}
			way := ways[label]
			t.Run(name+"/"+label, func(t *testing.T) {
				t.Parallel()
				p := harness.New(t, way.start)
				p.IngestRecording(name)
				p.Params = ownIDs(t, transactions)
				way.refresh(p)
				checkTables(t, p, allExamples(), transactions)
				checkQueries(t, p, transactions)
				p.Expect(`SELECT index_name, "offset", event_type, column_name FROM cindex._rejects`)
			})
		}
	}
}

// PQS 3.4 rounds a lower bound down, so a window that starts in a gap of this
// recording's offsets is offered the last transaction again.
func TestDialect34(t *testing.T) {
	t.Parallel()
	transactions := harness.Recording(t, "utility-registry")
	p := harness.New(t, harness.Dialect34)
	p.Ingest(transactions[:9]...)
	p.Params = ownIDs(t, transactions)
	p.WriteExamples()
	p.Install()
	p.Refresh()
	p.Ingest(transactions[9:]...)
	p.RefreshWith(runtime.RefreshOptions{Window: 2})
	checkTables(t, p, allExamples(), transactions)
}

// indexed returns a project with every example installed and refreshed.
func indexed(t *testing.T, transactions []harness.Transaction) *harness.Project {
	t.Helper()
	p := harness.New(t, withExamples)
	p.Ingest(transactions...)
	p.Params = ownIDs(t, transactions)
	p.Refresh()
	return p
}

// The other tests prove their point only while the harness stays unforgiving.
func TestSetUpIsUnforgiving(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Expect("SELECT rolsuper, pg_has_role('"+harness.OwnerRole+"', 'MEMBER') FROM pg_roles WHERE rolname = current_user", "f|f")
	p.Expect("SELECT extract(timezone FROM now()) <> 0, to_regproc('creates')", "t|NULL")
	p.Expect("SELECT has_schema_privilege('"+harness.Schema+"', 'CREATE'), has_database_privilege(current_database(), 'TEMP')", "f|f")
	p.Expect("SELECT 'a' < 'B' OR datcollate NOT IN ('C', 'POSIX') FROM pg_database WHERE datname = current_database()", "t")
}
