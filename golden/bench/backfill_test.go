package bench

import (
	"embed"
	"fmt"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// baselineSettings spare the baselines compilation, and plans made for any offsets.
const baselineSettings = "SET search_path = " + harness.Schema + "; SET jit = off; SET plan_cache_mode = force_custom_plan"

//go:embed testdata/own
var ownTables embed.FS

// A backfill is one workload, which cindex does with one worker and with its default of two.
type backfill struct {
	ledger  func(*testing.T) harness.Option
	filters filterSet
	// own names the index for which testdata/own has the table that an engineer would build: the columns
	// that are needed, with bare casts, and then a key, a few database indexes and ANALYZE.
	own string
	// oneWorker and twoWorkers are the targets against that table.
	oneWorker, twoWorkers target
	// pulled also races the pull design.
	pulled bool
}

func (b backfill) run(t *testing.T, results *table) {
	p := inPlace(t, b.ledger(t), b.filters)
	p.Exec(baselineSettings)
	names := []string{"cindex --workers 1", "cindex"}
	contenders := []func() time.Duration{refreshAfresh(t, p, "--workers", "1"), refreshAfresh(t, p)}
	if b.pulled {
		names, contenders = append(names, "pull"), append(contenders, newRace(t, p).timedPull)
	}
	if b.own != "" {
		defer p.Exec(dropOwn)
		names, contenders = append(names, "the engineer's table"), append(contenders, b.byHand(t, p))
	}
	times := interleave(*rounds, contenders...)
	for i, name := range names {
		results.seconds(name, times[i])
	}
	if b.pulled {
		results.ratio("pull / cindex", times[2], times[1], atLeast(8))
	}
	contenders[1]()
	var rows float64
	_, err := fmt.Sscan(p.Value("SELECT sum(documents) FROM cindex._status"), &rows)
	must(t, err)
	results.figure("rows", rows/1000, "thousand", target{})
	results.figure("cindex, for each row", bytesIn(t, p, "cindex%")/rows, "bytes", target{})
	if b.own != "" {
		b.expectSameRows(t, p)
		results.figure("the engineer's table, for each row", bytesIn(t, p, "own")/rows, "bytes", target{})
		results.ratio("cindex --workers 1 / the engineer's table", times[0], times[len(times)-1], b.oneWorker)
		results.ratio("cindex / the engineer's table", times[1], times[len(times)-1], b.twoWorkers)
	}
}

const dropOwn = "DROP SCHEMA IF EXISTS own CASCADE"

func (b backfill) byHand(t *testing.T, p *harness.Project) func() time.Duration {
	script, err := ownTables.ReadFile("testdata/own/" + b.own + ".sql")
	must(t, err)
	return func() time.Duration {
		p.Exec(dropOwn + "; CREATE SCHEMA own")
		p.Admin.Exec("CHECKPOINT")
		return timed(func() { p.Exec(string(script)) })
	}
}

func (b backfill) expectSameRows(t *testing.T, p *harness.Project) {
	columns := p.Value("SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0", "own."+b.own)
	if own, ours := checksum(p, "TABLE own."+b.own), checksum(p, "SELECT "+columns+" FROM cindex."+b.own); own != ours {
		t.Errorf("the engineer's table has the checksum %s, and cindex's %s", own, ours)
	}
}

// bytesIn is the size of the tables and database indexes in the schemas that match a pattern.
func bytesIn(t *testing.T, p *harness.Project, schemas string) (bytes float64) {
	_, err := fmt.Sscan(p.Value("SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relnamespace::regnamespace::text LIKE $1", schemas), &bytes)
	must(t, err)
	return bytes
}

// refreshAfresh times `cindex refresh` on empty indexes.
func refreshAfresh(t *testing.T, p *harness.Project, args ...string) func() time.Duration {
	return func() time.Duration {
		reinstall(p)
		took, _ := command(t, p, append([]string{"refresh"}, args...)...)
		return took
	}
}
