package bench

import (
	"strconv"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// ingestPQS times the copying of every create, archive and exercise of the ledger into another database.
func ingestPQS(t *testing.T, results *table) {
	source := harness.New(t, ledger(t, *records), harness.InPlace)
	const held = "SELECT (SELECT count(*) + count(archived_at_ix) FROM creates()) + (SELECT count(*) FROM exercises())"
	want, peak := source.Owner.Value(held), 0.0
	times := interleave(*rounds, func() time.Duration {
		p := harness.New(t)
		p.Install("version = 2\nname = 'contracts'\nsource = 'creates'\n[select]\nid = '.contract_id'", "version = 2\nname = 'choices'\nsource = 'exercises'\n[select]\nchoice = '.choice'")
		p.CopyFrom(source.URL)
		p.Admin.Exec("CHECKPOINT")
		took, megabytes := command(t, p, "--config", "copy.toml", "--pqs-url", p.Owner.URL, "ingest", "pqs")
		peak = max(peak, megabytes)
		p.Owner.Expect(held, want)
		return took
	})
	count, err := strconv.ParseFloat(want, 64)
	must(t, err)
	results.figure("records", count/times[0].median().Seconds(), "/s", atLeast(20_000))
	results.figure("peak memory", peak, "MB", under(100))
}
