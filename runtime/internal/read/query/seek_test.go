package query

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/golden/pgtest"
	"github.com/cindex-project/cindex/runtime/internal/pg"
)

//go:embed testdata/ledger.sql
var ledgerSQL string

func ledger(t testing.TB, rows int) *Reader {
	pool, err := pg.Pool(t.Context(), pgtest.Database(t))
	check(t, err)
	t.Cleanup(pool.Close)
	_, err = pool.Exec(t.Context(), strings.ReplaceAll(ledgerSQL, "{rows}", strconv.Itoa(rows)))
	check(t, err)
	return NewReader(pool, slog.New(slog.DiscardHandler), time.Hour)
}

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

func preparedOn(t testing.TB, reader *Reader, request Request) *statement {
	index, err := reader.catalog.Lookup(t.Context(), "ledger")
	check(t, err)
	s, err := prepare(index, nil, Everything(), false, request)
	check(t, err)
	return s
}

// explained runs a request as a reader does: prepared, and under its settings.
func explained(t *testing.T, reader *Reader, request Request) (plan planNode) {
	s := preparedOn(t, reader, request)
	operands := make([]string, len(s.args))
	for i, arg := range s.args {
		operands[i] = "$operand$" + arg.(string) + "$operand$"
	}
	check(t, pgx.BeginFunc(t.Context(), reader.pool, func(tx pgx.Tx) error {
		_, err := tx.Exec(t.Context(), settingsSQL, settings(Everything(), s.planning, false)...)
		check(t, err)
		_, err = tx.Conn().PgConn().Exec(t.Context(), "PREPARE page AS\n"+s.sql).ReadAll()
		check(t, err)
		results, err := tx.Conn().PgConn().Exec(t.Context(),
			"EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) EXECUTE page("+strings.Join(operands, ", ")+"); DEALLOCATE page").ReadAll()
		check(t, err)
		var plans []struct{ Plan planNode }
		check(t, json.Unmarshal(results[0].Rows[0][0], &plans))
		plan = plans[0].Plan
		return nil
	}))
	return plan
}

// Buffers count what rows cannot: the entries that a scan passes over inside a database index.
func TestEveryPageIsOneSeek(t *testing.T) {
	const limit, descents = 10, 16
	reader := ledger(t, 12000)
	for _, c := range seeks {
		request := parsed(t, c.body)
		request.Fields = []string{"_offset", "_node_id"}
		var got []string
		for more := true; more; more = request.After != "" {
			request.Limit = limit
			if plan := explained(t, reader, request); plan.Hit+plan.Read < 3 || plan.Hit+plan.Read > limit+descents {
				t.Errorf("%s: a page of %d after %d rows read %d buffers", c.body, limit, len(got), plan.Hit+plan.Read)
			}
			request.Limit = MaxLimit - 1
			page, err := reader.Read(t.Context(), Everything(), "ledger", request)
			check(t, err)
			for _, document := range page.Documents {
				got = append(got, string(document))
			}
			request.After = page.Next
		}
		rows, _ := reader.pool.Query(t.Context(), fmt.Sprintf(
			`SELECT format('{"_offset":%%s,"_node_id":%%s}', _offset, _node_id) FROM cindex_internal.ledger WHERE %s ORDER BY %s`, c.where, c.order))
		want, err := pgx.CollectRows(rows, pgx.RowTo[string])
		check(t, err)
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: the pages' %d rows are not the %d of plain SQL, in its order", c.body, len(got), len(want))
		}
	}
}

// No one plan suits a range in ledger order: a wide one is best filtered, and a narrow one sorted.
func TestOtherPagesArePlannedForTheirOperands(t *testing.T) {
	reader := ledger(t, 12000)
	for _, bound := range []string{"0", "998"} {
		plan := explained(t, reader, parsed(t, `{"limit": 10, "filter": {"amount": {"$gt": `+bound+`}}}`))
		if plan.Hit+plan.Read > 40 {
			t.Errorf("amount > %s read %d buffers", bound, plan.Hit+plan.Read)
		}
	}
}

// BenchmarkPage interleaves a page's stages, and gives each in microseconds. "bare" is the
// default order's plain SELECT, and "pgx" the page's own statement: both scan every value.
func BenchmarkPage(b *testing.B) {
	reader := ledger(b, 200000)
	scan := func(sql string, args ...any) {
		rows, _ := reader.pool.Query(b.Context(), sql, args...)
		_, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
		check(b, err)
	}
	for _, body := range []string{`{}`, `{"sort":["-amount"]}`, `{"filter":{"owner":"late"},"sort":["-amount"]}`} {
		first := parsed(b, body)
		last := lastPage(b, reader, first)
		s := preparedOn(b, reader, first)
		read := func(request Request) {
			page, err := reader.Read(b.Context(), Everything(), "ledger", request)
			check(b, err)
			page.JSON()
		}
		stages := map[string]func(){
			"print": func() { preparedOn(b, reader, parsed(b, body)) },
			"bare":  func() { scan("SELECT * FROM cindex_internal.ledger_1 ORDER BY " + forward + " LIMIT 100") },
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
