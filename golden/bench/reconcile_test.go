package bench

import (
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	coin       = "app:Main:Coin"
	coinFilter = `name = "coins"
source = "active"
version = 2
where = '.template_fqn == "` + coin + `"'
[select]
owner = 'party(.payload.owner)'
amount = 'decimal(.payload.amount)'
[rollups.balances]
group_by = ["owner"]
values = { total = "sum(amount)" }
`
	coinsInTransaction = 10
	// spendingRate is in transactions a second, each of which spends one contract and makes another.
	spendingRate, spendingBatch = 500, 100
	spendingTime                = 15 * time.Second
)

func mint(n int) harness.Event {
	return harness.Create(coin, fmt.Sprintf("%0138x", n*2654435761), fmt.Sprintf(`{"owner": "party-%d", "amount": "%d.5"}`, n%1000, n))
}

// reconciling follows an index with as many live contracts as there are records, and sets PostgreSQL's time in
// fingerprints and comparisons against its time in all of the follower's routines.
func reconciling(t *testing.T, results *table) {
	p := harness.New(t)
	p.Admin.Exec(fmt.Sprintf("ALTER DATABASE %s SET track_functions = pl", p.Value("SELECT current_database()")))
	var offset int64
	minted := 0
	ingest := func(transactions int, events func() []harness.Event) {
		batch := make([]harness.Transaction, transactions)
		for i := range batch {
			offset++
			batch[i] = harness.Tx(offset, events()...)
		}
		p.Ingest(batch...)
	}
	for minted < *records {
		ingest(spendingBatch*10, func() (events []harness.Event) {
			for range coinsInTransaction {
				minted, events = minted+1, append(events, mint(minted))
			}
			return events
		})
	}
	live := minted
	p.Admin.Exec("VACUUM ANALYZE")
	p.Install(coinFilter)
	p.Run("refresh")
	p.Admin.Exec("VACUUM ANALYZE")

	inRoutines := func(names string) time.Duration {
		p.Admin.Await("SELECT pid FROM pg_stat_activity WHERE application_name LIKE 'cindex%' AND usename = '" + harness.Role + "'")
		total, err := time.ParseDuration(p.Admin.Value("SELECT coalesce(sum(total_time), 0)::numeric || 'ms' FROM pg_stat_user_functions WHERE funcname ~ $1", "^("+names+")$"))
		must(t, err)
		return total
	}
	p.Exec("UPDATE cindex_internal.comparisons SET due_at = now()")
	p.Admin.Exec("SELECT pg_stat_reset()")
	p.Run("refresh")
	comparison := inRoutines("compare_history")
	pause, err := strconv.ParseFloat(p.Value("SELECT extract(epoch FROM due_at - now()) FROM cindex_internal.comparisons"), 64)
	must(t, err)

	p.Admin.Exec("SELECT pg_stat_reset()")
	follower := p.Start("refresh", "--follow")
	took := timed(func() {
		for tick, start := time.Tick(time.Second*spendingBatch/spendingRate), time.Now(); time.Since(start) < spendingTime; <-tick {
			ingest(spendingBatch, func() []harness.Event {
				minted++
				return []harness.Event{harness.Archive(coin, mint(minted-1-live).ContractID), mint(minted - 1)}
			})
		}
		p.Await(`SELECT "offset" FROM cindex._status`, fmt.Sprint(offset))
	})
	follower.Stop(os.Interrupt)
	p.Expect("SELECT count(*) FROM cindex.coins", strconv.Itoa(live))
	following := inRoutines("check_sources|due_windows|advance|compare_history")
	fingerprints := inRoutines("take_fingerprint|keep_fingerprint|reconcile|compare_history")
	// A comparison is too rare to fall into the run, so it counts by the share of its interval that the run took.
	comparing := time.Duration(float64(comparison) * took.Seconds() / pause)
	results.figure(fmt.Sprintf("one comparison of %d live contracts", live), comparison.Seconds(), "s", target{})
	results.figure("the time until the next", pause, "s", target{})
	results.figure("comparisons, of the follower's database time", 100*float64(comparing)/float64(following+comparing), "%", under(5))
	results.figure("with the fingerprints of windows and the checks at each look", 100*float64(fingerprints+comparing)/float64(following+comparing), "%", target{})
}
