package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// smallWindow refreshes the same ten new transactions into small tables and into large ones.
func smallWindow(t *testing.T, results *table) {
	var projects []*harness.Project
	window := func(rows int) func() time.Duration {
		p := caughtUp(t, wideFilter, lifecycleFilter)
		multiply(p, "wide", rows)
		multiply(p, "holdings", rows)
		projects = append(projects, p)
		return func() time.Duration {
			write(t, p, runtime.SyntheticOptions{Transactions: 10})
			return timed(func() { p.Refresh() })
		}
	}
	times := interleave(15**rounds, window(*records/100), window(*records))
	for i, p := range projects {
		stored := p.Value("SELECT (SELECT count(*) FROM cindex.wide) || ' and ' || count(*) FROM cindex.holdings")
		results.milliseconds(fmt.Sprintf("10 transactions onto %s rows", stored), times[i].median(), target{})
	}
	results.ratio("large / small", times[1], times[0], atMost(1.2))
	for _, name := range []string{"wide", "holdings"} {
		read := "SELECT * FROM cindex." + name + " WHERE _offset > 0"
		if small, large := checksum(projects[0], read), checksum(projects[1], read); small != large {
			t.Errorf("%s has the rows %s in the small table and %s in the large", name, small, large)
		}
	}
}
