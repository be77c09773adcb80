package bench

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

var (
	//go:embed testdata/join.toml
	joinView string
	//go:embed testdata/join_rivals.sql
	joinRivals string
	//go:embed testdata/join_insert.sql
	joinInsert string
)

const (
	joinRows      = 800_000
	fillsForOrder = 4
	joinQuery     = "SELECT o.order_id, o.trader, o.price, sum(f.quantity) AS filled, count(*) AS fills " +
		"FROM rival.orders AS o JOIN rival.fills AS f ON f.order_id = o.order_id GROUP BY o.order_id, o.trader, o.price"
)

// A joinSite has orders and their fills, with a view that joins them. The index bare_fills has the same fills, and no view.
type joinSite struct {
	*harness.Project
	orders int
}

func newJoinSite(t *testing.T, rows int, keys string) joinSite {
	s := joinSite{harness.New(t), rows / fillsForOrder}
	write(t, s.Project, runtime.SyntheticOptions{Transactions: 1, Exchange: true})
	example := func(name string) string { return harness.ReadFile(t, "../../examples/orderbook/"+name+".toml") }
	fills := example("fills") + "\n"
	s.Install(example("order_versions"), fills, strings.Replace(fills, `"fills"`, `"bare_fills"`, 1))
	s.Refresh()
	s.Exec(s.Value(joinInsert, "order_versions", fmt.Sprintf(`SELECT n AS _offset, n AS _created_at_offset, 0 AS _created_node_id, now() AS _created_effective_at,
		'tx' AS _created_transaction_id, false AS _divulged_only, false AS _create_kept, 'trader ' || n %% 1000 AS trader, 'order ' || n AS order_id, 1.5 AS price FROM generate_series(1, %d) AS n`, s.orders)))
	for _, name := range []string{"fills", "bare_fills"} {
		s.Exec(s.fillsInto(name, fmt.Sprintf("SELECT n, 'order ' || 1 + n %% %d FROM generate_series(1, %d) AS n", s.orders, rows)))
	}
	s.Install(strings.Replace(joinView, "per =", keys+"\nper =", 1))
	s.Refresh()
	return s
}

// fillsInto is the statement that stores a fill for each id and order that a query gives.
func (s joinSite) fillsInto(index, query string) string {
	return s.Value(joinInsert, index, "SELECT *, 2.5 AS quantity FROM ("+query+") AS given (_offset, order_id)")
}

// contender times a statement that adds some fills to orders at random, and any that must follow it before the commit.
func (s joinSite) contender(size int, statement string, after ...string) func() time.Duration {
	random, next := rand.New(rand.NewPCG(1, uint64(size))), size*10_000_000
	conn := s.Admin.Another()
	return func() time.Duration {
		ids, orders := make([]int, size), make([]string, size)
		for i := range size {
			next++
			ids[i], orders[i] = next, fmt.Sprint("order ", 1+random.IntN(s.orders))
		}
		conn.Exec("BEGIN")
		defer conn.Exec("COMMIT")
		return timed(func() {
			conn.Exec(statement, ids, orders)
			for _, statement := range after {
				conn.Exec(statement)
			}
		})
	}
}

const newFills = "SELECT * FROM unnest($1::bigint[], $2::text[])"

// upkeep is what a view adds to the median time of storing some fills.
func upkeep(with, without samples) samples { return samples{with.median() - without.median()} }

// joinUpkeep keeps a join current for small changes, beside pg_ivm if the server has that.
func joinUpkeep(t *testing.T, results *table) {
	large, small, silent := newJoinSite(t, joinRows, ""), newJoinSite(t, joinRows/10, ""), newJoinSite(t, joinRows, "events = false")
	large.Admin.Exec(joinRivals)
	raced := large.Admin.TryExec("CREATE EXTENSION pg_ivm") == nil
	if raced {
		large.Admin.Exec("SELECT pgivm.create_immv('rival.joined', $1)", joinQuery)
	} else {
		t.Log("this PostgreSQL has no pg_ivm, so cindex runs alone")
	}
	for _, s := range []joinSite{large, small, silent} {
		s.Admin.Exec("VACUUM (ANALYZE)")
	}
	large.Admin.Exec("CHECKPOINT")
	for _, size := range []int{10, 1000} {
		var contenders []func() time.Duration
		for _, s := range []joinSite{large, small, silent} {
			contenders = append(contenders, s.contender(size, s.fillsInto("fills", newFills), "SELECT cindex_internal.follow_changes()"),
				s.contender(size, s.fillsInto("bare_fills", newFills)))
		}
		for _, schema := range []string{"rival", "bare"} {
			contenders = append(contenders, large.contender(size, "INSERT INTO "+schema+".fills SELECT *, 2.5 FROM ("+newFills+") AS given"))
		}
		times := interleave(*rounds*map[int]int{10: 100, 1000: 10}[size], contenders...)
		what := fmt.Sprintf("%d fills: ", size)
		var upkeeps []samples
		for i, name := range []string{"cindex", "cindex, on a tenth of the rows", "cindex, with events = false", "pg_ivm"} {
			if upkeeps = append(upkeeps, upkeep(times[2*i], times[2*i+1])); raced || i < 3 {
				results.milliseconds(what+name, upkeeps[i][0], target{})
			}
		}
		results.ratio(what+"ten times the rows", upkeeps[0], upkeeps[1], atMost(1.2))
		if raced {
			results.ratio(what+"cindex / pg_ivm", upkeeps[0], upkeeps[3], atMost(0.8))
			results.ratio(what+"cindex with events = false / pg_ivm", upkeeps[2], upkeeps[3], atMost(0.8))
		}
	}
	want := checksum(large.Project, "TABLE cindex.joined")
	queries := []string{joinQuery}
	if raced {
		queries = append(queries, "SELECT order_id, trader, price, filled, fills FROM rival.joined")
	}
	for _, query := range queries {
		if got := large.Admin.Value("SELECT count(*), sum(hashtextextended(r::text, 0)) FROM (" + query + ") AS r"); got != want {
			t.Errorf("the view has the checksum %s, and %s has %s", want, query, got)
		}
	}
}
