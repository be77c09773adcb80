package serve_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

var coinsWithAColumn = strings.Replace(coins, "[select]\n", "[select]\nadded = '1'\n", 1)

func TestPartysViewOfARetiredVersionRaises(t *testing.T) {
	r := hundredCoins(t)
	r.Refresh()
	r.Install(coinsWithAColumn)
	r.alice.Exec("BEGIN; SELECT FROM balances")
	r.Refresh()
	r.Ingest(harness.Tx(2, harness.Archive(coin, "a1"), mint("a2", "alice", "3")))
	r.Refresh()
	expectRaises(t, r.alice.Another(), sumOfTotals+"balances", "a new version has taken over")
	expectRaises(t, r.alice, sumOfTotals+"balances", "a new version has taken over")
	r.alice.Exec("ROLLBACK")
	r.Refresh()
	r.expectBalance("3")
}

// The readers' transactions overlap, so the view is never free. The longer ones outlast the wait of a swap.
func TestBusyPartyGetsTheNewVersion(t *testing.T) {
	for _, c := range []struct{ seconds, stale string }{{"0.05", "off"}, {"1", "off"}, {"1", "on"}} {
		t.Run(c.seconds+" "+c.stale, func(t *testing.T) {
			r := hundredCoins(t)
			r.Refresh()
			r.Install(coinsWithAColumn)
			var spent, done atomic.Bool
			var readers, reading sync.WaitGroup
			defer readers.Wait()
			defer done.Store(true)
			for range 3 {
				reader := r.alice.Another()
				reader.Exec("SET cindex.allow_stale = " + c.stale)
				reading.Add(1)
				began := sync.OnceFunc(reading.Done)
				readers.Go(func() {
					for ; !done.Load(); began() {
						mustBeNew := spent.Load() && c.stale == "off"
						rows, err := reader.TryRows("SELECT sum(total), pg_sleep(" + c.seconds + ") FROM balances")
						if err != nil && !strings.Contains(err.Error(), "CX006") || err == nil && mustBeNew && rows[0] != "3|" {
							t.Errorf("a reader got %q and %v", rows, err)
						}
					}
				})
			}
			reading.Wait()
			r.Follow(runtime.RefreshOptions{})
			r.Await("SELECT next FROM cindex._status WHERE name = 'coins'", "NULL")
			r.Ingest(harness.Tx(2, harness.Archive(coin, "a1"), mint("a2", "alice", "3")))
			r.Await(sumOfTotals+"cindex.balances", "3")
			spent.Store(true)
			r.Await("SELECT count(*) FROM cindex_internal.party_changes", "0")
			r.expectBalance("3")
		})
	}
}
