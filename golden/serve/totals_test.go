package serve_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const feesFilter = `name = "fees"
source = "lifecycle"
version = 2
where = '.template_fqn == "app:Main:Fee"'
[select]
contract_id = '.contract_id'
payer = 'party(.payload.payer)'
amount = 'decimal(.payload.amount)'
memo = 'text_or_null(.payload.memo)'
serial = 'int_or_null(.payload.serial)'
legs = '.payload.legs'
[rollups.owed]
group_by = ["payer"]
values = { total = "sum(amount)", largest = "max(amount)" }
`

// manyRows is a view with 70,000 wide rows for each fee.
const manyRows = `name = "many"
source = "sql"
version = 2
key = ["n"]
inputs = ["fees"]
sql = "SELECT n::bigint, repeat('x', 500) AS padding FROM fees, generate_series(1, 70000) AS n"
[columns]
n = "bigint"
padding = "text"
`

func feeAt(offset int64, at string, events ...harness.Event) harness.Transaction {
	tx := harness.Tx(offset, events...)
	tx.EffectiveAt, _ = time.Parse(time.RFC3339, at)
	return tx
}

func fee(id, payer, amount, more string) harness.Event {
	return harness.Create("app:Main:Fee", id, fmt.Sprintf(`{"payer": %q, "amount": %q%s}`, payer, amount, more))
}

// feeLedger has a transaction at 40 whose ledger time is before that of 30.
var feeLedger = harness.Prepared(func(p *harness.Project) {
	p.Install(feesFilter)
	p.Ingest(
		feeAt(10, "2026-10-31T23:30:00Z", fee("a", "alice", "1234567890123456789012345678.0000000001", `, "memo": "=SUM(A1)", "serial": "9007199254740993"`)),
		feeAt(20, "2026-11-15T12:00:00Z", fee("b", "alice", "0.1", `, "memo": "rent, \"May\"\n", "serial": "7", "legs": [{"to": "bob", "n": "1"}, {"to": "carol", "n": "5"}]`)),
		feeAt(30, "2026-11-30T22:00:00Z", fee("c", "bob", "-0.2", `, "memo": "", "legs": [{"to": "bob", "n": "5"}]`)),
		feeAt(40, "2026-11-30T21:59:00Z", harness.Archive("app:Main:Fee", "a")),
		feeAt(50, "2026-12-01T00:00:00Z", fee("d", "bob", "3", "")))
	p.Refresh()
})

func expectDocuments(t *testing.T, server *harness.Server, index, request, want string) {
	t.Helper()
	expect(t, server.Post("/query/"+index, request), 200, `{"documents":[`+want+`],`)
}

func TestTotalsAreExact(t *testing.T) {
	t.Parallel()
	server := harness.New(t, feeLedger).Serve()
	for _, c := range [][2]string{
		{`{"values": {"sum": "sum(amount)", "n": "count()", "memos": "count(memo)", "payers": "count_distinct(payer)"}}`,
			`{"sum":"1234567890123456789012345680.9000000001","n":4,"memos":3,"payers":2}`},
		{`{"values": {"sum": "sum(amount)", "n": "count()"}, "filter": {"payer": "nobody"}}`, `{"sum":null,"n":0}`},
		{`{"live": true, "group_by": ["payer"], "values": {"sum": "sum(amount)", "last": "last(amount)"}, "sort": ["-sum"]}`,
			`{"payer":"bob","sum":"2.8","last":"3"},{"payer":"alice","sum":"0.1","last":"0.1"}`},
		{`{"bucket": {"column": "_created_effective_at", "every": "1mo", "timezone": "Europe/Zurich"}, "values": {"n": "count()"}}`,
			`{"_created_effective_at":"2026-10-31T23:00:00.000000Z","n":3},{"_created_effective_at":"2026-11-30T23:00:00.000000Z","n":1}`},
	} {
		expectDocuments(t, server, "fees", c[0], c[1])
	}
	expectDocuments(t, server, "owed", `{"values": {"all": "sum(total)"}}`, `{"all":"2.9"}`)
	first := server.Query("fees", `{"group_by": ["payer"], "limit": 1}`)
	expectDocuments(t, server, "fees", `{"group_by": ["payer"], "after": "`+*first.Next+`"}`, `{"payer":"bob"}`)
	expectData(t, server, `{feesTotals(live: true, groupBy: {payer: true}, orderBy: {sum: {amount: DESC}}) {nodes {group {payer} sum {amount} count}}}`, "",
		`{"feesTotals":{"nodes":[{"group":{"payer":"bob"},"sum":{"amount":"2.8"},"count":"2"},{"group":{"payer":"alice"},"sum":{"amount":"0.1"},"count":"1"}]}}`)
	expectProblem(t, server.Post("/query/fees", `{"values": {"x": "sum(memo)"}}`), 400, "invalid_request", "sum cannot take")
	expectProblem(t, server.Post("/query/fees", `{"group_by": ["payer"], "values": {"payer": "count()"}}`), 400, "invalid_request", "taken")
}

func TestCostlyTotalsAreRefused(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Install(manyRows, feesFilter)
	p.Ingest(harness.Tx(1, fee("a", "alice", "1", "")))
	p.Refresh()
	values := map[string]string{}
	for i := range 32 {
		values[fmt.Sprint("v", i)] = "count_distinct(n)"
	}
	server := p.Serve()
	expectProblem(t, server.Post("/query/many", encode(t, map[string]any{"values": values})), 400, "limit_exceeded", "62500")
	expectDocuments(t, server, "many", `{"values": {"n": "count()"}}`, `{"n":70000}`)
}

func TestAsOfATime(t *testing.T) {
	t.Parallel()
	p := harness.New(t, feeLedger)
	server := p.Serve()
	for at, want := range map[string]string{
		"2026-11-01T00:30:00+01:00": "1234567890123456789012345678.0000000001",
		// The archive at 40 is early enough, but comes after a transaction that is not.
		"2026-11-30T21:59:30Z":      "1234567890123456789012345678.1000000001",
		"2026-11-30T23:59:59+01:00": "0.1",
	} {
		expectDocuments(t, server, "owed", `{"as_of": "`+at+`", "filter": {"payer": "alice"}, "fields": ["total"]}`, `{"total":"`+want+`"}`)
		expectDocuments(t, server, "fees", `{"as_of": "`+at+`", "filter": {"payer": "alice"}, "live": true, "values": {"total": "sum(amount)"}}`, `{"total":"`+want+`"}`)
		p.Strict().Expect("SELECT total FROM cindex.owed_as_of(cindex.offset_at('"+at+"')) WHERE payer = 'alice'", want)
	}
	expect(t, server.Post("/query/fees", `{"as_of": "2026-11-16T00:00:00Z"}`), 200, `"as_of":20`)
	p.Owner.Exec("SELECT prune_archived_to_offset(40)")
	p.Refresh()
	expect(t, server.Post("/query/fees", `{"as_of": "2026-11-16T00:00:00Z"}`), 200, `"as_of":20`)
	for at, cause := range map[string]string{"2026-10-01T00:00:00Z": "goes on only from", "2026-12-01T00:00:00Z": "more of that time may come"} {
		expectProblem(t, server.Post("/query/owed", `{"as_of": "`+at+`"}`), 422, "unanswerable_offset", cause)
	}
	expectProblem(t, server.Post("/query/owed", `{"as_of": "2026-11-30"}`), 400, "invalid_request", "with its zone")
}

func TestAsOfATimeInPrunedHistoryIsRefused(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(feeAt(10, "2026-11-01T00:00:00Z", fee("a", "alice", "1", ""), fee("kept", "alice", "2", "")), feeAt(20, "2026-11-10T00:00:00Z", harness.Archive("app:Main:Fee", "a")),
		feeAt(30, "2026-11-20T00:00:00Z", fee("b", "alice", "4", "")), feeAt(40, "2026-11-30T00:00:00Z", fee("c", "alice", "8", "")))
	p.Owner.Exec("SELECT prune_archived_to_offset(20)")
	p.Install(feesFilter)
	p.Refresh()
	server := p.Serve()
	expectProblem(t, server.Post("/query/owed", `{"as_of": "2026-11-05T00:00:00Z"}`), 422, "unanswerable_offset", "2026-11-05")
	expectDocuments(t, server, "owed", `{"as_of": "2026-11-25T00:00:00Z"}`, `{"payer":"alice","total":"6","largest":"4"}`)
}

func TestNegationsPrefixesAndLists(t *testing.T) {
	t.Parallel()
	server := harness.New(t, feeLedger).Serve()
	for filter, want := range map[string]string{
		`{"serial": {"$nin": [7]}}`: "a c d", `{"serial": {"$nin": [7, null]}}`: "a", `{"$not": {"serial": {"$gt": 7}}}`: "b c d",
		`{"memo": {"$prefix": "re"}}`: "b", `{"memo": {"$prefix": "%"}}`: "", `{"memo": {"$not": {"$prefix": "="}}}`: "b c d",
		`{"legs": {"$any": {"to": "bob", "n": {"$gt": 2}}}}`: "c", `{"$not": {"legs": {"$any": {}}}}`: "a d", `{"_readers": {"$any": {"$prefix": "ali"}}}`: "a b c d",
	} {
		if got := ids(server.Query("fees", `{"sort": ["_contract_id"], "filter": `+filter+`}`)); got != want {
			t.Errorf("%s: got %q, want %q", filter, got, want)
		}
	}
	expectProblem(t, server.Post("/query/fees", `{"filter": {"legs": {"gt": "1"}}}`), 400, "unknown_operator", "lack their $")
	expectProblem(t, server.Post("/query/fees", `{"filter": {"legs": {"$any": {"gt": "1"}}}}`), 400, "unknown_operator", "lack their $")
	expectData(t, server, `{fees(filter: {memo: {in: null}, legs: {any: null}}) {totalCount}}`, "", `{"fees":{"totalCount":"4"}}`)
}

func TestTotalsThatCannotBeKnownAsOfThenAreRefused(t *testing.T) {
	t.Parallel()
	made := strings.NewReplacer(`"fees"`, `"made"`, "lifecycle", "creates", "owed", "paid").Replace(feesFilter)
	p := harness.New(t)
	p.Install(feesFilter, "retention = { max_offsets = 5 }\n"+made)
	p.Ingest(harness.Tx(10, fee("a", "alice", "1", `, "tip": "50"`)), harness.Tx(15, harness.Archive("app:Main:Fee", "a")), harness.Tx(20, fee("b", "alice", "2", `, "tip": "1"`)),
		harness.Tx(30, fee("c", "alice", "400", `, "tip": "1"`)), harness.Tx(50, fee("d", "alice", "8", `, "tip": "1"`)))
	p.Refresh()
	p.Owner.Exec("SELECT prune_archived_to_offset(15)")
	p.Refresh()
	p.Install(made, strings.Replace(feesFilter, "[rollups", "tip = 'decimal(.payload.tip)'\n[rollups", 1))
	p.Refresh()
	server := p.Serve()
	expectProblem(t, server.Post("/query/paid", `{"as_of": 20}`), 422, "unanswerable_offset", "pruned")
	expectDocuments(t, server, "paid", `{"as_of": 50}`, `{"payer":"alice","total":"411","largest":"400"}`)
	expectProblem(t, server.Post("/query/fees", `{"as_of": 10, "live": true, "values": {"tips": "sum(tip)"}}`), 422, "unanswerable_offset", "only from offset 16")
	expectDocuments(t, server, "fees", `{"as_of": 30, "live": true, "values": {"tips": "sum(tip)"}}`, `{"tips":"2"}`)
	contains(t, fmt.Sprint(p.Strict().TryExec("SELECT * FROM cindex.owed_as_of(10)")), "CX003")
}

func TestRejectedCountsWhatARelationSkipped(t *testing.T) {
	t.Parallel()
	p := twoNotes(t, scopedIndexes)
	p.Ingest(harness.Tx(4, harness.Exercise(template, "Use", "private", `{"id": "bad", "amount": "much"}`, `{}`)))
	p.Refresh()
	const unused = `{"filter": {"$not": {"uses": {"$any": {}}}}}`
	server := p.ServeAuth()
	expect(t, server.As("alice").Post("/query/notes", unused), 200, `"rejected":1`)
	expect(t, server.As("bob").Post("/query/notes", unused), 200, `"rejected":0`)
}
