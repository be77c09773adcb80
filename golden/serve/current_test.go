package serve_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const sumOfTotals = "SELECT sum(total) FROM "

func expectRaises(t *testing.T, session *harness.Session, sql, mention string) {
	t.Helper()
	rows, err := session.TryRows(sql)
	if raised, ok := errors.AsType[*pgconn.PgError](err); !ok || raised.Code != "CX006" || !strings.Contains(raised.Message, mention) {
		t.Errorf("%s gave %q and %v, want CX006 with %q", sql, rows, err, mention)
	}
}

// routes are the ways to read the index coins and its rollup, as alice or as someone who sees everything.
type routes struct {
	*harness.Project
	t          *testing.T
	server     *harness.Server
	sql, alice *harness.Session
}

// hundredCoins has installed the indexes, with a holding of 100 at offset 1 for them to read.
func hundredCoins(t *testing.T) routes {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, mint("a1", "alice", "100"), exerciseCoin("a1", "Peek")))
	p.Install(coins, choices)
	return routes{p, t, p.Serve(), p.Strict(), p.PartyRole(false, "alice")}
}

func (r routes) expectBalance(total string) {
	r.t.Helper()
	r.sql.Expect(sumOfTotals+"cindex.balances", total)
	r.alice.Expect(sumOfTotals+"balances", total)
	expect(r.t, r.server.Get("/query/balances"), 200, `"total":"`+total+`"`)
	expectData(r.t, r.server, "{ balances { nodes { total } } }", "", `{'balances':{'nodes':[{'total':'`+total+`'}]}}`)
}

// expectRefused checks that every route refuses coins in a state, and gives so many rows when asked for stale ones.
func (r routes) expectRefused(state, rows string) {
	r.t.Helper()
	mention := "index coins is not current: its state is " + state
	for _, name := range []string{"coins", "balances"} {
		expectRaises(r.t, r.sql, "SELECT FROM cindex."+name+" WHERE owner = 'nobody'", mention)
		expectRaises(r.t, r.sql, "SELECT v.* FROM (VALUES ('alice'), ('bob')) AS o (owner) LEFT JOIN cindex."+name+" AS v USING (owner)", mention)
		expectRaises(r.t, r.alice, "SELECT count(*) FROM "+name, mention)
		expectProblem(r.t, r.server.Get("/query/"+name), 503, "index_not_current", mention)
		expectProblem(r.t, r.server.Post("/query/"+name, `{"allow_stale": false, "filter": {"owner": "nobody"}}`), 503, "index_not_current", mention)
		expect(r.t, ask(r.server, "{ "+name+" { totalCount } }", ""), 200, `"code":"index_not_current"`)

		r.Expect("SELECT count(*) FROM cindex."+name, rows)
		r.alice.Exec("SET cindex.allow_stale = on")
		r.alice.Expect("SELECT count(*) FROM "+name, rows)
		r.alice.Exec("RESET cindex.allow_stale")
		expect(r.t, r.server.Post("/query/"+name, `{"allow_stale": true, "count": true}`), 200, `"count":`+rows+"}")
		expectData(r.t, r.server, "{ rows: "+name+"(allowStale: true) { totalCount } }", "", `{'rows':{'totalCount':'`+rows+`'}}`)
	}
}

func (r routes) expectRefreshFails(mention string) {
	r.t.Helper()
	if out := r.TryRun("refresh"); out.Code != 1 || !strings.Contains(out.Stderr, mention) {
		r.t.Errorf("want exit status 1 and %q, got %s", mention, out)
	}
}

func TestOnlyALiveIndexIsServed(t *testing.T) {
	r := hundredCoins(t)
	r.expectRefused("backfilling", "0")
	r.Refresh()
	r.expectBalance("100")

	r.Ingest(
		harness.Tx(2, harness.Create(coin, "bad", `{"owner": "bob", "amount": "secret"}`)),
		harness.Tx(3, exerciseCoin("a1", "Spend").Consuming(), mint("a2", "alice", "3")))
	r.expectRefreshFails("halted")
	r.expectRefused("halted", "1")
	if body := r.server.Get("/query/coins").Body; strings.Contains(body, "secret") {
		t.Errorf("the refusal quotes a record: %s", body)
	}

	// Another index is served, except where it leads to this one.
	expect(t, r.server.Post("/query/exercises", `{"count": true}`), 200, `"count":2`)
	expectProblem(t, r.server.Post("/query/exercises", `{"include": ["coin"]}`), 503, "index_not_current", "coins")
	expect(t, r.server.Post("/query/exercises", `{"include": ["coin"], "allow_stale": true}`), 200, `"amount":"100"`)
	const related = `(first: 1, allowStale: $stale) { nodes { coin { nodes { choices { nodes { choice } } } } } } }`
	expect(t, ask(r.server, "query ($stale: Boolean) { exercisesIndex"+related, ""), 200, `"code":"index_not_current"`)
	expect(t, ask(r.server, "query ($stale: Boolean) { exercisesIndex"+related, `"stale": true`), 200, `{"choice":"Spend"}`)

	// What it has read is still right about the past.
	r.sql.Expect("SELECT amount FROM cindex.coins_as_of(1)", "100")
	r.alice.Expect("SELECT amount FROM coins_as_of(1)", "100")
	expect(t, r.server.Post("/query/coins", `{"as_of": 1}`), 200, `"amount":"100"`)
	expect(t, r.server.Get("/v1/events?index=coins"), 200, `"amount":"100"`)
	expect(t, r.server.Get("/openapi.json"), 200, `"allow_stale"`)
	r.Run("verify")

	skipping := strings.Replace(coins, "[select]", "on_error = \"skip\"\n[select]", 1)
	r.Install(skipping)
	r.Refresh()
	r.expectBalance("3")
}

func TestRewoundOrRemovedIndexIsNotServed(t *testing.T) {
	r := hundredCoins(t)
	r.Refresh()
	r.Ingest(harness.Tx(2, harness.Archive(coin, "a1"), mint("a2", "alice", "3")))
	r.Refresh()
	r.Owner.Exec("SELECT reset_to_offset(1)")
	r.Ingest(harness.Tx(3, harness.Archive(coin, "a1"), mint("a3", "alice", "5")))
	r.Refresh("exercises")
	r.expectRefused("backfilling", "1")
	r.Refresh()
	r.expectBalance("5")

	r.RemoveFilter("coins")
	r.RemoveFilter("exercises")
	r.Install()
	expectRaises(t, r.sql, sumOfTotals+"cindex.balances", "removed")
	expectRaises(t, r.alice, "SELECT FROM coins", "removed")
	expectProblem(t, r.server.Get("/query/coins"), 503, "index_not_current", "removed")
}

func TestUnreadableSourceStopsItsIndexes(t *testing.T) {
	for name, c := range map[string]struct{ cause, cure, mention string }{
		"view":     {cause: "REVOKE SELECT ON transactions FROM " + harness.Role, mention: "permission denied for view transactions"},
		"table":    {cause: "REVOKE SELECT ON __watermark FROM " + harness.Role, mention: "permission denied for table __watermark"},
		"function": {"ALTER FUNCTION latest_checkpoint RENAME TO gone", "ALTER FUNCTION gone RENAME TO latest_checkpoint", "no PQS found"},
	} {
		t.Run(name, func(t *testing.T) {
			r := hundredCoins(t)
			r.Refresh()
			r.Ingest(harness.Tx(2, harness.Archive(coin, "a1"), mint("a2", "alice", "2")))
			r.Owner.Exec(c.cause)
			r.expectRefreshFails(c.mention)
			if status := r.Status("coins"); status.State != "failed" || !strings.Contains(status.Message, c.mention) {
				t.Errorf("the status is %+v", status)
			}
			expect(t, r.server.Get("/v1/metrics"), 200, `cindex_index_state{index="coins",state="failed"} 1`)
			r.expectRefused("failed", "1")
			if out := r.TryRun("verify"); out.Code != 1 {
				t.Errorf("verify passes without a source: %s", out)
			}

			r.Owner.Exec(c.cure)
			r.GrantReading()
			r.Refresh("exercises")
			r.expectRefused("backfilling", "1")
			r.Refresh()
			r.expectBalance("2")
		})
	}
}

func TestFollowerOutlastsARevokedRight(t *testing.T) {
	r := hundredCoins(t)
	r.Follow(runtime.RefreshOptions{})
	const state = "SELECT state, \"offset\" FROM cindex._status WHERE name = 'coins'"
	r.Await(state, "live|1")
	r.Owner.Exec("REVOKE SELECT ON transactions FROM " + harness.Role)
	r.Await(state, "failed|1")
	r.Ingest(harness.Tx(2, harness.Archive(coin, "a1"), mint("a2", "alice", "2")))
	r.GrantReading()
	expect(t, patiently(r.server, "balances", `{"min_offset": 2}`), 200, `"total":"2"`)
	r.expectBalance("2")
}

func TestWaitingIndexIsServedOnceItsSourceHasBegun(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Install(coins, choices)
	r := routes{p, t, p.Serve(), p.Strict(), p.PartyRole(false, "alice")}
	r.Refresh()
	r.expectRefused("waiting", "0")
	r.Ingest(harness.Tx(1, harness.Create(note, "n", `{}`)))
	r.Refresh()
	r.sql.Expect("SELECT state, (SELECT count(*) FROM cindex.coins) FROM cindex._status WHERE name = 'coins'", "waiting|0")
	expect(t, r.server.Get("/query/balances"), 200, `"documents":[]`)
	r.Ingest(harness.Tx(2, mint("a1", "alice", "100")))
	r.Refresh()
	r.expectBalance("100")
}

func TestLedgerWideFieldsNeedCurrentIndexes(t *testing.T) {
	t.Parallel()
	p := harness.New(t, coinLedger)
	server := p.Serve()
	fields := map[string]string{
		"activeContracts(%) { contractId }": `"a2"`, `contract(contractId: "a2", %) { status }`: `"active"`,
		`contractLifecycle(contractId: "a1", %) { events { eventType } }`: `"archive"`, "partyActivity(%) { contractId }": `"a1"`,
		"exercises(%) { choiceName }": `"Peek"`, "templateStats(%) { activeCount }": `"3"`, "health(%) { activeCount }": `"3"`,
	}
	p.Owner.Exec("REVOKE SELECT ON transactions FROM " + harness.Role)
	p.Exec("CALL cindex.refresh()")
	for field, value := range fields {
		expect(t, ask(server, "{ "+strings.Replace(field, "%", "allowStale: false", 1)+" }", ""), 200, `"code":"index_not_current"`)
		expect(t, ask(server, "{ "+strings.Replace(field, "%", "allowStale: true", 1)+" }", ""), 200, value)
	}
	expectData(t, server, "{ health { status } }", "", `{'health':{'status':'failed'}}`)
}

func TestRollupThatMayCountARedactedRecordIsNeverServed(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, mint("a1", "alice", "77777")), harness.Tx(2, harness.Archive(coin, "a1")), harness.Tx(9, mint("a2", "alice", "4")))
	filter, _, _ := strings.Cut(coins, "[relations")
	p.Install(strings.Replace(filter, `"lifecycle"`, "\"creates\"\nretention = { max_offsets = 2 }", 1))
	p.Refresh()
	r := routes{p, t, p.Serve(), p.Strict(), p.PartyRole(false, "alice")}
	r.expectBalance("77781")

	_, err := p.Database().Redact(t.Context(), "a1")
	must(t, err)
	expectRaises(t, p.Session, sumOfTotals+"cindex.balances", "redacted")
	expectRaises(t, r.alice, sumOfTotals+"balances", "redacted")
	expectProblem(t, r.server.Post("/query/balances", `{"allow_stale": true}`), 503, "index_not_current", "redacted")
	r.sql.Expect("SELECT amount FROM cindex.coins", "4")
	p.Run("rebuild", "coins")
	r.expectBalance("4")
}

func TestGuardKeepsAPlanParallelAndFreeOfJoins(t *testing.T) {
	r := hundredCoins(t)
	// PostgreSQL 18 does not share out a table of one row.
	for offset := range int64(20) {
		r.Ingest(harness.Tx(offset+2, mint(fmt.Sprint("empty", offset), "bob", "0")))
	}
	r.Refresh()
	r.sql.Exec("SET cpu_tuple_cost = 100; SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0; SET enable_indexscan = off; SET enable_bitmapscan = off")
	const sum = "SELECT sum(amount) FROM cindex.coins"
	plan := strings.Join(r.sql.Rows("EXPLAIN "+sum), "\n")
	if !strings.Contains(plan, "Parallel Seq Scan") || !strings.Contains(plan, "One-Time Filter") || strings.Contains(plan, "audiences") {
		t.Errorf("the plan is\n%s", plan)
	}
	r.sql.Expect(sum, "100")
}
