// Package bench measures cindex beside other ways to do the same work, on a synthetic
// ledger in a durable PostgreSQL, and holds it under a long load. `make bench` and
// `make soak` run it; without -records or -duration it does nothing.
//
// A missed target is reported. Contenders that give different rows fail the test.
package bench

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	goruntime "runtime"
	"slices"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/golden/pgtest"
)

var (
	records = flag.Int("records", 0, "the size of the synthetic ledger; 0 skips the benchmark")
	rounds  = flag.Int("rounds", 3, "how many times each contender runs")
	only    = flag.String("only", "", "a regular expression for the sections to run")
	data    = flag.String("data", "", "a folder that keeps the loaded ledger between runs")
)

type section struct {
	name string
	run  func(*testing.T, *table)
}

var sections = []section{
	{"backfill-wide", backfill{ledger: wideLedger, filters: wideFilter, own: "wide", oneWorker: atMost(1), pulled: true}.run},
	{"backfill-holdings", backfill{ledger: wholeLedger, filters: lifecycleFilter, own: "holdings", oneWorker: atMost(1.6), twoWorkers: atMost(0.9), pulled: true}.run},
	{"backfill-examples", backfill{ledger: wholeLedger, filters: exampleFilters, pulled: true}.run},
	{"backfill-each", backfill{ledger: wholeLedger, filters: legsFilter, own: "legs", twoWorkers: atMost(1.5)}.run},
	{"scale", scale},
	{"window", smallWindow},
	{"join", joinUpkeep},
	{"statement", statementStep},
	{"idle", idleRefresh},
	{"idle-history", idleHistory},
	{"follow", followAt(500, false)},
	{"follow-tokens-500", followAt(500, true)},
	{"follow-tokens-100", followAt(100, true)},
	{"dev", editLoop},
	{"reconcile", reconciling},
	{"pages", pages},
	{"export", export},
	{"totals", totals},
	{"scoped", scoped},
	{"graphql", graphQL},
	{"live", liveEvents},
	{"deliveries", deliveries},
	{"events", eventHistory},
	{"writer", writerSlowdown},
	{"ingest-scan", ingestScan},
	{"ingest-ledger", ingestLedger},
	{"ingest-pqs", ingestPQS},
}

// settings are all that differs from PostgreSQL's defaults, which include fsync,
// synchronous commits, full-page writes and autovacuum.
var settings = map[string]string{
	"shared_buffers": "4GB", "effective_cache_size": "6GB", "work_mem": "32MB", "maintenance_work_mem": "256MB",
	"max_wal_size": "8GB", "checkpoint_timeout": "15min", "random_page_cost": "1.1", "timezone": "UTC",
}

func TestMain(m *testing.M) {
	if flag.Parse(); *duration > 0 {
		settings = map[string]string{"shared_buffers": "512MB"}
	}
	pgtest.Settings, pgtest.KeptDir = settings, *data
	harness.Main(m)
}

func TestBench(t *testing.T) {
	if *records == 0 {
		t.Skip("run `make bench` or `make bench-quick`")
	}
	if *records < 3000 || *rounds < 1 {
		t.Fatal("the benchmark needs at least 3000 records and one round")
	}
	picked, err := regexp.Compile(*only)
	must(t, err)
	if !slices.ContainsFunc(sections, func(s section) bool { return picked.MatchString(s.name) }) {
		t.Fatalf("no section in main_test.go matches %q", *only)
	}
	results := &table{}
	for _, s := range sections {
		if picked.MatchString(s.name) {
			results.section = s.name
			t.Run(s.name, func(t *testing.T) { s.run(t, results) })
		}
	}
	fmt.Printf("\n%d synthetic records, medians of %d rounds, %d cores, PostgreSQL %s with fsync and\n",
		*records, *rounds, goruntime.NumCPU(), harness.New(t).Value("SHOW server_version"))
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		fmt.Printf(" %s=%s", name, settings[name])
	}
	fmt.Print("\n\n")
	must(t, results.print(os.Stdout))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
