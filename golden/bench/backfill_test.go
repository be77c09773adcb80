package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// baselineSettings spare the baselines compilation, and plans made for any offsets.
const baselineSettings = "SET search_path = " + harness.Schema + "; SET jit = off; SET plan_cache_mode = force_custom_plan"

// race is one backfill, done in several ways. The baselines fill the very tables that
// cindex last filled, emptied, so columns, database indexes and rollup triggers are the same.
type race struct {
	t       *testing.T
	p       *harness.Project
	indexes []index
	// first and last are the ledger's offsets.
	first, last int64
	// want has the first contender's checksums: of whole rows, and of their reserved columns.
	want map[bool][]string
}

// index is what a baseline needs to know of one filter.
type index struct {
	catalog.Entry
	filter *grammar.Filter
	// records reads one record for each row. A contract's create also tells of its archive.
	records compiler.RecordQuery
	known   []string
	// templates is how the table spells each template, unless by its name.
	templates map[string]string
}

func (x index) holdsContracts() bool {
	return x.filter.Source == grammar.SourceLifecycle || x.filter.Source == grammar.SourceActive
}

func backfillOf(filters filterSet, headline bool) func(*testing.T, *table) {
	return func(t *testing.T, results *table) {
		r := newRace(t, sharedLedger(t, *records, filters))
		byHand, floor := func() { r.insert(true) }, func() { r.insert(false) }
		entrants := []struct {
			name    string
			payload bool
			run     func() time.Duration
		}{
			{"cindex --workers 1", true, refreshAfresh(t, r.p, "--workers", "1")},
			{"cindex", true, refreshAfresh(t, r.p)},
			{"hand-written", true, r.baseline(byHand, false)},
			{"hand-written, indexes afterwards", true, r.baseline(byHand, true)},
			{"pull", true, r.baseline(r.pull, false)},
			{"floor", false, r.baseline(floor, false)},
			{"floor, indexes afterwards", false, r.baseline(floor, true)},
		}
		var contenders []func() time.Duration
		for _, entrant := range entrants {
			contenders = append(contenders, func() time.Duration {
				took := entrant.run()
				t.Logf("%s: %.2f s", entrant.name, took.Seconds())
				r.compare(entrant.name, entrant.payload)
				return took
			})
		}
		times := interleave(*rounds, contenders...)
		var rows float64
		_, err := fmt.Sscan(r.p.Value("SELECT sum(documents) FROM cindex._status"), &rows)
		must(t, err)
		results.figure("rows", rows/1000, "thousand", target{})
		for i, entrant := range entrants {
			results.seconds(entrant.name, times[i])
		}
		ratio := func(a, b int, goal target) {
			results.ratio(entrants[a].name+" / "+entrants[b].name, times[a], times[b], goal)
		}
		var againstHand target
		if headline {
			againstHand = atMost(0.75)
		}
		ratio(0, 2, againstHand)
		ratio(0, 3, target{})
		ratio(4, 1, atLeast(6))
		ratio(1, 5, atMost(2.5))
		ratio(1, 6, target{})
	}
}

func newRace(t *testing.T, p *harness.Project) *race {
	r := &race{t: t, p: p, want: map[bool][]string{}}
	_, err := fmt.Sscanf(p.Owner.Value("SELECT oldest_offset(), latest_offset()"), "%d|%d", &r.first, &r.last)
	must(t, err)
	p.Exec(baselineSettings)
	filters, err := grammar.Load(p.Filters)
	must(t, err)
	records, err := p.Database().Explore(t.Context(), grammar.FromPQS)
	if err != nil {
		t.Fatal(err)
	}
	types, err := records.Types(t.Context())
	must(t, err)
	for _, planned := range p.Plan().Indexes {
		x := index{Entry: planned.Entry}
		x.filter, err = filters[slices.IndexFunc(filters, func(f *grammar.Filter) bool { return f.Name == x.Name })].Bind(p.Params)
		must(t, err)
		source := x.filter.Source
		if x.holdsContracts() {
			source = grammar.SourceCreates
		}
		x.records = compiler.Records(source, x.filter.Fields(), &x.filter.Where)
		x.known = slices.DeleteFunc(slices.Clone(x.records.Names), func(name string) bool {
			return !slices.ContainsFunc(types, func(known runtime.Type) bool { return known.Name == name })
		})
		r.indexes = append(r.indexes, x)
	}
	return r
}

// baseline times fill, and ANALYZE as cindex runs it. With late, database indexes are built
// afterwards, except the unique ones, those of audiences and those that rollup triggers read.
func (r *race) baseline(fill func(), late bool) func() time.Duration {
	return func() time.Duration {
		tables, finish := []string{"audiences"}, []string{"ANALYZE cindex_internal.audiences"}
		for i, x := range r.indexes {
			r.indexes[i].templates = r.storedTemplates(x)
			partition := r.p.Value("SELECT cindex_internal.partition_name(g) FROM cindex_internal.generations AS g WHERE index_name = $1", x.Name)
			tables, finish = append(tables, partition), append(finish, "ANALYZE cindex_internal."+partition)
			for _, rollup := range x.Rollups {
				tables = append(tables, rollup.Objects.Table)
			}
		}
		for _, name := range tables {
			r.p.Exec("TRUNCATE cindex_internal." + name)
			const secondary = ` FROM pg_index JOIN pg_class ON oid = indexrelid
				WHERE indrelid = $1::text::regclass AND NOT indisunique AND NOT relispartition`
			if late && name != "audiences" {
				finish = append(r.p.Rows("SELECT pg_get_indexdef(indexrelid)"+secondary, "cindex_internal."+name), finish...)
				r.execute(r.p.Rows("SELECT 'DROP INDEX ' || indexrelid::regclass"+secondary, "cindex_internal."+name))
			}
		}
		r.p.Admin.Exec("CHECKPOINT")
		return timed(func() {
			fill()
			r.execute(finish)
		})
	}
}

func (r *race) execute(statements []string) {
	for _, statement := range statements {
		r.p.Exec(statement)
	}
}

func (r *race) generation(x index) string {
	return r.p.Value("SELECT id FROM cindex_internal.generations WHERE index_name = $1", x.Name)
}

// compare fails the test unless a contender stored the rows of the first.
func (r *race) compare(name string, payload bool) {
	if len(r.want) == 0 {
		r.want[true], r.want[false] = r.checksums(true), r.checksums(false)
	} else if diff := cmp.Diff(r.want[payload], r.checksums(payload)); diff != "" {
		r.t.Errorf("%s stored other rows than cindex first did (-want +got):\n%s", name, diff)
	}
}

func (r *race) checksums(payload bool) (sums []string) {
	add := func(columns, relation string) {
		sums = append(sums, relation+" "+checksum(r.p, "SELECT "+columns+" FROM "+relation))
	}
	for _, x := range r.indexes {
		if !payload {
			names := x.given(false)
			if x.filter.Source != grammar.SourceExercises {
				names = append(names, catalog.KeyColumn, catalog.TieColumn)
			}
			add(strings.Join(names, ", "), "cindex_internal."+x.Objects.All)
			continue
		}
		add("*", "cindex."+x.Name)
		for _, rollup := range x.Rollups {
			add("*", "cindex."+rollup.Name)
		}
	}
	return sums
}
