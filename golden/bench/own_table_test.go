package bench

import (
	"embed"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var (
	//go:embed testdata/legs.toml
	legs string
	//go:embed testdata/own
	ownTables embed.FS
)

func legsFilter(_ *testing.T, p *harness.Project) { p.WriteFilters(legs) }

// againstOwnTable races one index with the table that an engineer would build for it: the columns that
// are needed, with bare casts, and then a key, a few database indexes and ANALYZE. The rows must be the same.
func againstOwnTable(filters filterSet, index string, goal target) func(*testing.T, *table) {
	return func(t *testing.T, results *table) {
		p := sharedLedger(t, *records, filters)
		script, err := ownTables.ReadFile("testdata/own/" + index + ".sql")
		must(t, err)
		p.Exec(baselineSettings)
		const drop = "DROP SCHEMA IF EXISTS own CASCADE"
		defer p.Exec(drop)
		byHand := func() time.Duration {
			p.Exec(drop + "; CREATE SCHEMA own")
			p.Admin.Exec("CHECKPOINT")
			return timed(func() { p.Exec(string(script)) })
		}
		times := interleave(*rounds, byHand, refreshAfresh(t, p, "--workers", "1"), refreshAfresh(t, p))

		columns := p.Value("SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0", "own."+index)
		if own, ours := checksum(p, "TABLE own."+index), checksum(p, "SELECT "+columns+" FROM cindex."+index); own != ours {
			t.Errorf("the engineer's table has the checksum %s, and cindex's %s", own, ours)
		}
		results.figure("rows", float64(p.Status(index).Documents)/1000, "thousand", target{})
		for i, name := range []string{"the engineer's table", "cindex --workers 1", "cindex"} {
			results.seconds(name, times[i])
		}
		results.ratio("cindex --workers 1 / the engineer's table", times[1], times[0], goal)
		results.ratio("cindex / the engineer's table", times[2], times[0], goal)
	}
}

// refreshAfresh times `cindex refresh` on empty indexes.
func refreshAfresh(t *testing.T, p *harness.Project, args ...string) func() time.Duration {
	return func() time.Duration {
		reinstall(p)
		took, _ := command(t, p, append([]string{"refresh"}, args...)...)
		return took
	}
}
