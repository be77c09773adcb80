package bench

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	followedIndexes = 20
	queryRate       = 50
	// sightingGap is the resolution of the measured delay.
	sightingGap = 10 * time.Millisecond
)

// sighting is the source's latest offset and the slowest index's, in one snapshot.
type sighting struct {
	at                   time.Time
	committed, queryable int64
}

func followAt(transactionRate int, statements bool) func(*testing.T, *table) {
	return func(t *testing.T, results *table) { follow(t, results, transactionRate, statements) }
}

// follow measures, for each transaction, the time from when the source shows it until every index does.
// The source's writer, cindex, the clients and PostgreSQL share the machine.
func follow(t *testing.T, results *table, transactionRate int, statements bool) {
	p := caughtUp(t, exampleFilters, func(t *testing.T, p *harness.Project) {
		wideCopies(followedIndexes-len(p.Plan().Indexes))(t, p)
		if statements {
			p.Run("init", "--tokens")
		}
	})
	indexes, server, stop := p.Statuses(), p.Serve(), p.Follow(runtime.RefreshOptions{})
	queried := slices.DeleteFunc(slices.Clone(indexes), func(index runtime.IndexStatus) bool { return index.Source == "sql" })
	p.Admin.Exec("SET search_path = " + harness.Schema)
	transactions := transactionRate * min(max(*records/5000, 2), 10)
	var delays, answers, writing samples
	var rates []float64
	for range *rounds {
		before := p.Owner.Value("SELECT latest_offset()")
		ctx, written := context.WithCancel(t.Context())
		var group errgroup.Group
		var seen []sighting
		var asked samples
		group.Go(func() (err error) { seen, err = watch(ctx, p); return err })
		group.Go(func() (err error) { asked, err = ask(ctx, server, queried); return err })
		took := timed(func() {
			write(t, p, runtime.SyntheticOptions{Transactions: transactions, Rate: float64(transactionRate)})
		})
		written()
		must(t, group.Wait())
		each := delaysOf(t, p.Owner.Rows(`SELECT "offset" FROM transactions WHERE "offset" > `+before+" ORDER BY 1"), seen)
		t.Logf("delay: median %s, p95 %s, most %s", each.median(), each.p95(), slices.Max(each))
		delays, answers, rates = append(delays, each.p95()), append(answers, asked.p95()), append(rates, float64(len(asked))/took.Seconds())
		// From the first transaction to the commit of the last, which leaves out the writer's start.
		span, err := time.ParseDuration(p.Owner.Value(
			`SELECT extract(epoch FROM $1::timestamptz - min(effective_at)) || 's' FROM transactions WHERE "offset" > `+before,
			firstSight(seen, func(s sighting) bool { return s.committed == seen[len(seen)-1].committed })))
		must(t, err)
		writing = append(writing, span)
	}
	must(t, stop())
	verification, err := p.Database().Verify(t.Context(), []string{"wide_0", "holdings"}, 0)
	must(t, err)
	if !verification.OK() {
		t.Errorf("the followed indexes differ from the ledger: %+v", verification)
	}
	results.milliseconds(fmt.Sprintf("commit to queryable in all %d indexes and views, p95", len(indexes)), delays.median(), under(250))
	results.figure(fmt.Sprintf("transactions written, of %d asked for", transactionRate),
		float64(transactions)/writing.median().Seconds(), "a second", atLeast(float64(transactionRate)*0.95))
	results.figure("queries answered, in the worst round", slices.Min(rates), "a second", target{})
	results.milliseconds("query, p95", answers.median(), target{})
}

// watch samples until writing has ended and the indexes have caught up.
func watch(writing context.Context, p *harness.Project) (seen []sighting, err error) {
	const patience = 5 * time.Minute
	for tick, start := time.Tick(sightingGap), time.Now(); time.Since(start) < patience; <-tick {
		ended := writing.Err() != nil
		rows, err := p.Admin.TryRows(`SELECT (SELECT latest_offset()), min("offset") FROM cindex_internal.generations WHERE objects IS NULL`)
		if err != nil {
			return nil, err
		}
		s := sighting{at: time.Now()}
		if _, err := fmt.Sscanf(rows[0], "%d|%d", &s.committed, &s.queryable); err != nil {
			return nil, err
		}
		if seen = append(seen, s); ended && s.queryable == s.committed {
			return seen, nil
		}
	}
	return nil, fmt.Errorf("the indexes did not catch up within %s", patience)
}

func firstSight(seen []sighting, shows func(sighting) bool) time.Time {
	return seen[sort.Search(len(seen), func(i int) bool { return shows(seen[i]) })].at
}

func delaysOf(t *testing.T, offsets []string, seen []sighting) (delays samples) {
	for _, text := range offsets {
		offset, err := strconv.ParseInt(text, 10, 64)
		must(t, err)
		committed := firstSight(seen, func(s sighting) bool { return s.committed >= offset })
		delays = append(delays, firstSight(seen, func(s sighting) bool { return s.queryable >= offset }).Sub(committed))
	}
	return delays
}

// ask requests the newest page of each index in turn, on schedule however slow the answers are.
func ask(ctx context.Context, server *harness.Server, indexes []runtime.IndexStatus) (times samples, err error) {
	var group errgroup.Group
	var mu sync.Mutex
	for n, tick := 0, time.Tick(time.Second/queryRate); ctx.Err() == nil; n++ {
		group.Go(func() error {
			start := time.Now()
			_, err := post(server, indexes[n%len(indexes)].Name, `{"sort": ["-_offset"], "limit": 100}`)
			took := time.Since(start)
			mu.Lock()
			defer mu.Unlock()
			times = append(times, took)
			return err
		})
		<-tick
	}
	err = group.Wait()
	client.CloseIdleConnections()
	return times, err
}
