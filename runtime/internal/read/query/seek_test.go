package query

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	forward  = "_offset, _node_id"
	backward = "_offset DESC, _node_id DESC"
)

// seeks pairs each kind of request that one database index serves with the same in plain SQL.
var seeks = []struct{ body, where, order string }{
	{`{}`, "true", forward},
	{`{"sort": ["-_offset"]}`, "true", backward},
	{`{"filter": {"_offset": {"$gte": 1000}}}`, "_offset >= 1000", forward},
	{`{"filter": {"owner": "whale"}}`, "owner = 'whale'", forward},
	{`{"filter": {"owner": "late"}}`, "owner = 'late'", forward},
	{`{"filter": {"owner": null}}`, "owner IS NULL", forward},
	{`{"filter": {"tier": "gold"}}`, "tier = 'gold'", forward},
	{`{"filter": {"tier": "plain"}, "sort": ["-tier"]}`, "tier = 'plain'", backward},
	{`{"filter": {"owner": "whale", "tier": "gold"}}`, "owner = 'whale' AND tier = 'gold'", forward},
	{`{"sort": ["amount"]}`, "true", "amount, " + forward},
	{`{"sort": ["-amount"]}`, "true", "amount DESC NULLS LAST, " + backward},
	{`{"sort": ["tier"]}`, "true", "tier, " + forward},
	{`{"sort": ["-owner"]}`, "true", "owner DESC NULLS LAST, " + backward},
	{`{"filter": {"amount": {"$gt": 100, "$lte": 900}}, "sort": ["amount"]}`, "amount > 100 AND amount <= 900", "amount, " + forward},
	{`{"filter": {"amount": {"$gt": 100, "$lte": 900}}, "sort": ["-amount"]}`, "amount > 100 AND amount <= 900", "amount DESC, " + backward},
	{`{"filter": {"owner": "whale"}, "sort": ["amount"]}`, "owner = 'whale'", "amount, " + forward},
	{`{"filter": {"owner": "late"}, "sort": ["-amount"]}`, "owner = 'late'", "amount DESC NULLS LAST, " + backward},
	{`{"filter": {"owner": null}, "sort": ["-amount"]}`, "owner IS NULL", "amount DESC NULLS LAST, " + backward},
}

// Buffers count what rows cannot: the entries that a scan passes over inside a database index.
func TestEveryPageIsOneSeek(t *testing.T) {
	const descents = 16
	reader := ledger(t)
	for _, c := range seeks {
		request := parsed(t, c.body)
		request.Fields = []string{"_offset", "_node_id"}
		got := everyPage(t, reader, Everything(), "ledger", request, func(plan planNode, after int) {
			if read := plan.of("ledger").buffers; read < 3 || read > smallPage+descents {
				t.Errorf("%s: a page of %d after %d rows read %d buffers", c.body, smallPage, after, read)
			}
		})
		expectRows(t, reader, got, fmt.Sprintf(
			`SELECT format('{"_offset":%%s,"_node_id":%%s}', _offset, _node_id) FROM cindex.ledger WHERE %s ORDER BY %s`, c.where, c.order))
	}
}

// No one plan suits a range in ledger order: a wide one is best filtered, and a narrow one sorted.
func TestOtherPagesArePlannedForTheirOperands(t *testing.T) {
	reader := ledger(t)
	for _, bound := range []string{"0", "998"} {
		plan := explained(t, reader, Everything(), "ledger", parsed(t, `{"limit": 10, "filter": {"amount": {"$gt": `+bound+`}}}`))
		if read := plan.of("ledger").buffers; read < 3 || read > 40 {
			t.Errorf("amount > %s read %d buffers", bound, read)
		}
	}
}

// BenchmarkPage interleaves a page's stages, and gives each in microseconds. "bare" is the
// default order's plain SELECT, and "pgx" the page's own statement: both scan every value.
func BenchmarkPage(b *testing.B) {
	reader := fixture("ledger", 200000)(b)
	scan := func(sql string, args ...any) {
		rows, _ := reader.pool.Query(b.Context(), sql, args...)
		_, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
		check(b, err)
	}
	for _, body := range []string{`{}`, `{"sort":["-amount"]}`, `{"filter":{"owner":"late"},"sort":["-amount"]}`} {
		first := parsed(b, body)
		last := lastPage(b, reader, first)
		s := preparedOn(b, reader, Everything(), "ledger", first)
		read := func(request Request) {
			page, err := reader.Read(b.Context(), Everything(), "ledger", request)
			check(b, err)
			page.JSON()
		}
		stages := map[string]func(){
			"print": func() { preparedOn(b, reader, Everything(), "ledger", parsed(b, body)) },
			"bare":  func() { scan("SELECT * FROM cindex.ledger ORDER BY " + forward + " LIMIT 100") },
			"pgx":   func() { scan(s.sql, s.args...) },
			"first": func() { read(first) },
			"last":  func() { read(last) },
		}
		b.Run(body, func(b *testing.B) { reportMedians(b, stages) })
	}
}

// lastPage returns the request for the last full page.
func lastPage(b *testing.B, reader *Reader, request Request) Request {
	last, walk := request, request
	walk.Fields = []string{"_offset"}
	for {
		page, err := reader.Read(b.Context(), Everything(), "ledger", walk)
		check(b, err)
		if page.Next == "" {
			return last
		}
		last.After, walk.After = walk.After, page.Next
	}
}

func reportMedians(b *testing.B, stages map[string]func()) {
	took := map[string][]time.Duration{}
	for b.Loop() {
		for name, stage := range stages {
			start := time.Now()
			stage()
			took[name] = append(took[name], time.Since(start))
		}
	}
	for name, times := range took {
		slices.Sort(times)
		b.ReportMetric(float64(times[len(times)/2].Microseconds()), name+"-µs")
	}
}
