package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// A tapper is a party whose every step is a mint of 1.
type tapper struct {
	party string
	steps int
}

func (p *tapper) step(offset int64) harness.Transaction {
	p.steps++
	tap := harness.Exercise("bank:Main:Rules", "Tap", "rules", `{}`, `{"meta": {"values": {"splice.lfdecentralizedtrust.org/tx-kind": "mint"}}}`)
	tap.LastDescendant = new(1)
	view := fmt.Sprintf(`{"owner": %q, "instrumentId": {"admin": "bank", "id": "EUR"}, "amount": "1", "lock": null}`, p.party)
	return harness.Tx(offset, tap.ControlledBy(p.party).WitnessedBy(p.party),
		harness.Create("bank:Main:Cash", fmt.Sprintf("%064x", offset), `{}`).WithView(holdingView, view).SignedBy("bank", p.party).WitnessedBy(p.party))
}

// statementStep refreshes one new step of a party with a short history, and of one with a long history, in one database.
func statementStep(t *testing.T, results *table) {
	p, offset := harness.New(t), int64(0)
	p.Run("init", "--tokens")
	p.Install()
	long, short := &tapper{party: "long"}, &tapper{party: "short"}
	var history []harness.Transaction
	for i := range 100_100 {
		offset++
		history = append(history, map[bool]*tapper{true: short, false: long}[i%1001 == 0].step(offset))
	}
	p.Ingest(history...)
	p.Admin.Exec("VACUUM (ANALYZE)")
	results.figure("the first fill, of 100,100 steps", timed(func() { p.Refresh() }).Seconds(), "s", target{})
	p.Admin.Exec("VACUUM (ANALYZE)")
	step := func(who *tapper) func() time.Duration {
		return func() time.Duration {
			offset++
			p.Ingest(who.step(offset))
			// This is the window alone. A whole refresh would also scan for redactions, which hides any difference.
			took := timed(func() { p.Exec(oneWindow, catalog.Version) })
			p.Expect(fmt.Sprintf("SELECT balance FROM cindex.token_history WHERE party = '%s' AND ledger_offset = %d", who.party, offset), fmt.Sprint(who.steps))
			return took
		}
	}
	times := interleave(10**rounds, step(short), step(long))
	results.milliseconds("a step after 100", times[0].median(), target{})
	results.milliseconds("a step after 100,000", times[1].median(), target{})
	results.ratio("long / short", times[1], times[0], atMost(1.5))
	p.Expect("TABLE cindex.token_mismatches")
}

const oneWindow = `SELECT cindex_internal.advance($1, w.source, w.batch, w.to_offset, w.caught_up, false)
	FROM cindex_internal.due_windows(cindex_internal.check_sources($1), NULL, NULL, now() - interval '1 hour', false) AS w`
