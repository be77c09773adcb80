package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/runtime"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// race is a backfill by the pull design. It fills the very tables that
// cindex last filled, emptied, so columns, database indexes and rollup triggers are the same.
type race struct {
	t       *testing.T
	p       *harness.Project
	indexes []index
	// first and last are the ledger's offsets.
	first, last int64
}

// index is what the pull design needs to know of one filter.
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

func newRace(t *testing.T, p *harness.Project) *race {
	r := &race{t: t, p: p}
	_, err := fmt.Sscanf(p.Owner.Value("SELECT oldest_offset(), latest_offset()"), "%d|%d", &r.first, &r.last)
	must(t, err)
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

// timedPull includes ANALYZE, as cindex runs it. It fails the test unless it stores the rows that cindex did.
func (r *race) timedPull() time.Duration {
	want, tables := r.checksums(), "cindex_internal.audiences"
	for i, x := range r.indexes {
		r.indexes[i].templates = r.storedTemplates(x)
		tables += ", cindex_internal." + r.p.Value("SELECT cindex_internal.partition_name(g) FROM cindex_internal.generations AS g WHERE index_name = $1", x.Name)
		for _, rollup := range x.Rollups {
			tables += ", cindex_internal." + rollup.Objects.Table
		}
	}
	r.p.Exec("TRUNCATE " + tables)
	r.p.Admin.Exec("CHECKPOINT")
	took := timed(func() {
		r.pull()
		r.p.Exec("ANALYZE " + tables)
	})
	if diff := cmp.Diff(want, r.checksums()); diff != "" {
		r.t.Errorf("the pull design stored other rows than cindex (-cindex +pull):\n%s", diff)
	}
	return took
}

func (r *race) generation(x index) string {
	return r.p.Value("SELECT id FROM cindex_internal.generations WHERE index_name = $1", x.Name)
}

func (r *race) checksums() (sums []string) {
	for _, x := range r.indexes {
		sums = append(sums, x.Name+" "+checksum(r.p, "TABLE cindex."+x.Name))
		for _, rollup := range x.Rollups {
			sums = append(sums, rollup.Name+" "+checksum(r.p, "TABLE cindex."+rollup.Name))
		}
	}
	return sums
}
