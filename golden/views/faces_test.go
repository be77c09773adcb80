package views_test

import (
	"encoding/json"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func graphQL(s *harness.Server, query string) string {
	text, _ := json.Marshal(query)
	return with(s.Post("/graphql", `{"query":`+string(text)+`}`).Body, `"`, "'", "\n", "")
}

func TestViewsOverHTTPAndGraphQL(t *testing.T) {
	p := start(t, filled+"[relations.parts]\nto = 'fills'\non = { taker = 'taker', order_ref = 'order_ref' }\n",
		totals+"[relations.orders]\nto = 'filled'\non = { taker = 'taker' }\n")
	alice, everyone := p.ServeAuth().As("alice"), p.Serve()
	mentions(t, alice.Post("/query/filled", `{"filter": {"total": {"$gt": "3"}}, "count": true}`).Body,
		`[{"taker":"alice","order_ref":2,"total":"4"}]`, `"count":1`, `"offset":2`)
	mentions(t, everyone.Post("/query/totals", `{"sort": ["-total"], "limit": 1, "include": ["orders"]}`).Body,
		`[{"taker":"bob","total":"8","orders":[{"taker":"bob","order_ref":1,"total":"8"}]}]`)
	mentions(t, graphQL(alice, "{ totals { nodes { total orders { nodes { order_ref parts { nodes { quantity } } } } } } }"),
		"[{'total':'7','orders':{'nodes':[{'order_ref':'1','parts':{'nodes':[{'quantity':'1'},{'quantity':'2'}]}},{'order_ref':'2','parts':{'nodes':[{'quantity':'4'}]}}]}}]")
	mentions(t, alice.Post("/query/filled", `{"as_of": 1}`), "400", "a view")
	mentions(t, alice.Get("/v1/indexes").Body, `"key":["taker","order_ref"]`)
	mentions(t, alice.Get("/openapi.json").Body, "Query the view totals")
	expect(t, documents(p.ServeAuth().AsAuditor("alice"), "filled"))
}

func TestOwnTablesAreForThoseWhoReadEverything(t *testing.T) {
	p := start(t)
	p.Exec("CREATE SCHEMA crm; CREATE TABLE crm.customers AS VALUES ('alice', 1), ('bob', 2)")
	joined := with(totals, `["filled"]`, "['fills']\ntables = ['crm.customers']", "sum(total)", "max(column2)", "FROM filled GROUP BY taker", "FROM (SELECT column1 AS taker, column2 FROM crm.customers) AS c LEFT JOIN fills USING (taker) GROUP BY 1")
	p.Install(joined, with(joined, `name = "totals"`, "name = 'mine'\nvisible_to = 'taker'"))
	p.Strict().Expect(totalRows, "alice|1", "bob|2")
	role, bob := p.PartyRole(false, "bob"), p.ServeAuth().As("bob")
	role.Expect("TABLE totals")
	role.Expect("TABLE mine", "bob|2")
	expect(t, documents(bob, "totals"))
	expect(t, rowsOf(documents(bob, "mine")), "bob|2")
}

func TestEveryTypeIsSpeltAlikeInPagesAndEvents(t *testing.T) {
	p := start(t, `name = "typed"
source = "sql"
version = 2
per = ["at", "quantity"]
inputs = { fills = ["_effective_at", "quantity"] }
sql = '''SELECT E'"<\n\u00e9' AS t, 9007199254740993 AS b, 1 AS i, true AS yes, 'infinity'::timestamptz AS never, '{"a": [1.50]}'::jsonb AS j, ARRAY['x', NULL] AS list, per.quantity * 1.0 AS n,
  '0044-03-15Z BC'::timestamptz AS long_ago, '0001-02-29Z BC'::timestamptz AS zero, '12345-01-01Z'::timestamptz AS far'''
[columns]
t = "text"
b = "bigint"
i = "integer"
yes = "boolean"
never = "timestamptz"
j = "jsonb"
list = "text[]"
n = "numeric"
long_ago = "timestamptz"
zero = "timestamptz"
far = "timestamptz"
`)
	server, m := p.Serve(), newMirror()
	m.follow(t, server, "index=typed")
	expect(t, m.documents(), documents(server, "typed")...)
	mentions(t, m.documents()[0], `{"at":"2026-01-01T00:00:01.000000Z","quantity":"1",`, `"never":"infinity","j":{"a":[1.50]},"list":["x",null],"n":"1.0",`)
}

func TestTheCommandsKnowViews(t *testing.T) {
	p := start(t, filled, totals)
	mentions(t, p.Run("status").Stdout, "filled  live", "totals  live")
	mentions(t, p.Run("explain", "filters").Stdout, "fills, by taker, order_ref", "names the group", "computed on request")
	mentions(t, p.Run("doctor").Stdout, "ok")
	mentions(t, p.TryRun("run", "filters/filled.toml").Stderr, "is a view")
	p.Run("status", "--check")
	table := "cindex_internal." + p.Value("SELECT objects ->> 'table' FROM cindex_internal.serving WHERE name = 'filled'")
	p.Exec("UPDATE " + table + " SET total = 5 WHERE total = 4; DELETE FROM " + table + " WHERE total = 8")
	mentions(t, p.TryRun("verify", "filled"), "exit status 1", "1 matching", "1 missing", "1 changed", `"taker": "bob"`)
	p.Run("rebuild", "filled")
	p.Run("verify")
}

func TestARunningTotalRewritesOnlyTheRowsAfterAChange(t *testing.T) {
	p := start(t, with(modelFile(t, "steps"), "count(*) OVER () > 2", "true"))
	for offset := range int64(50) {
		p.Ingest(harness.Tx(10+offset, fill("alice", int(10+offset), "1")))
	}
	p.Refresh()
	server, m := p.Serve(), newMirror()
	m.follow(t, server, "index=steps")
	const versions = "SELECT count(DISTINCT xmin::text), count(*) FILTER (WHERE age(xmin) = (SELECT min(age(xmin)) FROM $)) FROM $"
	table := "cindex_internal." + p.Value("SELECT objects ->> 'table' FROM cindex_internal.serving WHERE name = 'steps'")
	commit(p, 100, fill("alice", 100, "0.5"))
	mentions(t, p.Value(with(versions, "$", table))+".", "|1.")
	expect(t, m.follow(t, server, "index=steps"), "upserted {'taker':'alice','order_ref':100,'_offset':100,'_node_id':0,'quantity':'0.5','busy':true,'so_far':'57.5','number':54,'nodes':'1'}")

	p.Run("redact", "58:0")
	mentions(t, p.Value(with(versions, "$", table))+".", "|2.")
	p.Strict().Expect("SELECT _offset, so_far, number FROM cindex.steps WHERE _offset > 56 ORDER BY 1", "57|55|51", "59|56|52", "100|56.5|53")
}
