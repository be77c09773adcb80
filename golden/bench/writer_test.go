package bench

import (
	"context"
	"fmt"
	goruntime "runtime"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const gentleDuty = 0.15

// writerSlowdown times the source's writer, flat out on a copy of the ledger: alone, and
// while the example set backfills. The slowdown is the share of its speed that it loses.
func writerSlowdown(t *testing.T, results *table) {
	p := compiled(t, harness.New(t, ledger(t, *records)), exampleFilters)
	// At a rate, a transaction is effective when it is written. That leaves out the writer's start and its ANALYZE.
	load := func() time.Duration {
		before := p.Owner.Value("SELECT latest_offset()")
		write(t, p, runtime.SyntheticOptions{Transactions: max(*records/200, 2000), Rate: 1e6})
		took, err := time.ParseDuration(p.Owner.Value(
			`SELECT extract(epoch FROM max(effective_at) - min(effective_at)) || 's' FROM transactions WHERE "offset" > ` + before))
		must(t, err)
		return took
	}
	alone := func() time.Duration {
		reinstall(p)
		return load()
	}
	overlap := 1.0
	beside := func(options runtime.RefreshOptions) func() time.Duration {
		return func() time.Duration {
			reinstall(p)
			database, err := runtime.Open(t.Context(), runtime.Options{URL: p.URL, Params: p.Params})
			must(t, err)
			defer database.Close()
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			backfilled := make(chan time.Duration, 1)
			go func() {
				backfilled <- timed(func() {
					if err := database.Refresh(ctx, options); err != nil && ctx.Err() == nil {
						t.Error(err)
					}
				})
			}()
			took := load()
			stop()
			overlap = min(overlap, float64(<-backfilled)/float64(took))
			return took
		}
	}
	write(t, p, runtime.SyntheticOptions{Transactions: 100}) // So that no contender pays for connecting.
	times := interleave(*rounds, alone, beside(runtime.RefreshOptions{}), beside(runtime.RefreshOptions{Duty: gentleDuty}),
		beside(runtime.RefreshOptions{Workers: max(goruntime.NumCPU()-1, 1)}))
	results.seconds("the writer alone", times[0])
	results.figure("slowdown at default settings", 100*(1-times[0].over(times[1])), "%", under(20))
	results.figure("slowdown with one worker fewer than there are cores", 100*(1-times[0].over(times[3])), "%", under(20))
	results.figure(fmt.Sprintf("slowdown at a duty of %g", gentleDuty), 100*(1-times[0].over(times[2])), "%", under(20))
	results.figure("least share of the writing that a backfill lasted", 100*overlap, "%", target{})
}
