package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/canton"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

// transferRecords is the size of a synthetic transfer: a consuming exercise and two creates, each with a view.
const transferRecords = 3

// ingestLedger times the command against a participant on loopback, and compares its peak
// memory with that for half the ledger.
func ingestLedger(t *testing.T, results *table) {
	const coin, holding = "coin:Coin:Coin", "coin-api:Api:Holding"
	id := func(n int) string { return fmt.Sprintf("00%0136x", uint64(n)*0x9e3779b97f4a7c15) }
	var updates []canton.Element
	for n := range ingestTransactions() {
		owner := fmt.Sprintf("owner-%d::1220%s", n%100, strings.Repeat("ab", 32))
		payload := fmt.Sprintf(`{"owner": %q, "amount": "%d.0000000000", "round": {"number": "%d"}}`, owner, n, n/1000)
		create := func(n int) harness.Event {
			return harness.Create(coin, id(n), payload).SignedBy(owner).WithView(holding, payload)
		}
		spend := harness.Exercise(coin, "Transfer", id(2*max(n-5000, 0)), payload, "{}").Consuming()
		updates = append(updates, canton.Transaction(harness.Tx(int64(n+1), spend, create(2*n+1), create(2*n+2))))
	}
	var peak [2]float64
	run := func(which int, updates []canton.Element) func() time.Duration {
		s := (&canton.Server{Updates: updates, Interfaces: []string{holding}}).Start(t)
		return func() time.Duration {
			p := harness.New(t)
			p.WriteFile("cindex.toml", fmt.Sprintf("[sources.ledger]\nurl = %q\nstart = 'beginning'\ninterfaces = [%q]", s.URL, holding))
			took, megabytes := command(t, p, "ingest", "ledger", "--pqs-url", p.Owner.URL)
			peak[which] = max(peak[which], megabytes)
			p.Owner.Expect("SELECT count(*) FROM transactions", fmt.Sprint(len(updates)))
			return took
		}
	}
	times := interleave(*rounds, run(0, updates), run(1, updates[:len(updates)/2]))
	results.figure(fmt.Sprintf("transactions of %d records", transferRecords), float64(len(updates))/times[0].median().Seconds(), "/s", atLeast(2000))
	if peak[1] > 0 {
		results.figure("peak memory", peak[0], "MB", target{})
		results.figure("peak memory over that of half the ledger", peak[0]/peak[1], "x", atMost(1.25))
	}
}
