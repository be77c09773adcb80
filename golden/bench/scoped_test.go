package bench

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const scopedFilter = `name = "typed"
source = "creates"
version = 2
where = '.template_fqn == "app:Main:Note"'
indexes = [["amount"], ["round"], ["at"], ["label"], ["locked"]]
[select]
amount = 'decimal(.payload.amount)'
round = 'int(.payload.round)'
at = 'time(.payload.at)'
label = '.payload.label | tostring'
locked = '.payload.locked == true'
meta = '.payload.meta'
`

// scopedPages gives a request on each column type, and the same in GraphQL and in SQL. No database index serves jsonb.
var scopedPages = []struct{ name, request, arguments, sql string }{
	{"by offset", `{}`, "", "ORDER BY _offset, _node_id"},
	{"numeric", `{"filter": {"amount": {"$gt": "500"}}, "sort": ["amount"]}`,
		`filter: {amount: {gt: "500"}}, orderBy: {amount: ASC}`, "WHERE amount > 500 ORDER BY amount, _offset"},
	{"bigint", `{"filter": {"round": {"$lt": 900}}, "sort": ["-round"]}`,
		`filter: {round: {lt: 900}}, orderBy: {round: DESC}`, "WHERE round < 900 ORDER BY round DESC, _offset DESC"},
	{"time", `{"sort": ["at"]}`, `orderBy: {at: ASC}`, "ORDER BY at, _offset"},
	{"text", `{"filter": {"label": {"$gte": "4"}}, "sort": ["label"]}`,
		`filter: {label: {gte: "4"}}, orderBy: {label: ASC}`, "WHERE label >= '4' ORDER BY label, _offset"},
	{"boolean", `{"filter": {"locked": true}}`, `filter: {locked: {eq: true}}`, "WHERE locked ORDER BY _offset, _node_id"},
	{"jsonb", `{"filter": {"meta.tier": "gold"}}`,
		`filter: {meta: {path: ["tier"], eq: "gold"}}`, `WHERE meta -> 'tier' = '"gold"' ORDER BY _offset, _node_id`},
}

// scopedGraphQL selects what a document has over HTTP.
func scopedGraphQL(arguments string) string {
	const fields = "_offset _node_id _effective_at _transaction_id _contract_id _template_fqn _readers _observers amount round at label locked meta"
	return fmt.Sprintf(`{"query": %q}`, "{ typed(first: 100 "+arguments+") { nodes { "+fields+" } } }")
}

func partyID(name string) string { return fmt.Sprintf("%s::1220%x", name, sha256.Sum256([]byte(name))) }

// scoped times a page for a party that reads one row in a thousand, and for one that reads half, beside a page with no scope.
func scoped(t *testing.T, results *table) {
	p := typedIndex(t)
	open, guarded, owner := p.Serve(), p.ServeAuth(), connect(t, p)
	defer client.CloseIdleConnections()
	for _, party := range []struct{ name, id string }{{"0.1%", partyID("few")}, {"half", partyID("half")}} {
		server := guarded.As(party.id)
		role, err := pgx.Connect(t.Context(), p.PartyRole(false, party.id).URL)
		must(t, err)
		for _, page := range scopedPages {
			want := p.Value("SELECT count(*) FROM (SELECT FROM (SELECT * FROM cindex.typed WHERE $1 = ANY (_readers)) AS own "+page.sql+" LIMIT 100) AS page", party.id)
			if got := fmt.Sprint(len(server.Query("typed", page.request).Documents)); got != want {
				t.Fatalf("%s gave %s documents, and SQL %s", page.request, got, want)
			}
			graph := scopedGraphQL(page.arguments)
			if got := server.Post("/graphql", graph).Body; fmt.Sprint(strings.Count(got, `"_contract_id"`)) != want {
				t.Fatalf("%s gave %.300s, and SQL %s rows", graph, got, want)
			}
			name := party.name + ", " + page.name + ": "
			for _, face := range []struct{ name, path, body string }{{"HTTP", "/query/typed", page.request}, {"GraphQL", "/graphql", graph}} {
				times := interleave(50**rounds, timedPost(t, server, face.path, face.body), timedPost(t, open, face.path, face.body))
				results.milliseconds(name+face.name, times[0].median(), target{})
				results.ratio(name+face.name+", scoped / unscoped", times[0], times[1], atMost(2))
			}
			times := interleave(3**rounds, timedSelect(t, role, "typed "+page.sql), timedSelect(t, owner, "cindex.typed "+page.sql))
			results.milliseconds(name+"SQL role", times[0].median(), target{})
			results.ratio(name+"SQL role / unscoped", times[0], times[1], atMost(2))
		}
		must(t, role.Close(t.Context()))
	}
}

// typedIndex copies a small index up to the benchmark's size, and then has its database indexes built again.
func typedIndex(t *testing.T) *harness.Project {
	p, random := harness.New(t), rand.New(rand.NewPCG(1, 1))
	var ledger []harness.Transaction
	for n := range min(*records/1000, 8) * 1000 {
		observers := []string{partyID([]string{"half", "other"}[random.IntN(2)])}
		if n%1000 == 500 {
			observers = append(observers, partyID("few"))
		}
		payload := fmt.Sprintf(`{"amount": "%.10f", "round": "%d", "at": %q, "label": "%x", "locked": %t, "meta": {"tier": %q}}`,
			random.Float64()*1000, random.IntN(1000), time.Unix(1767225600+random.Int64N(1e7), 0).UTC().Format(time.RFC3339),
			random.Uint64(), n%3 > 0, []string{"plain", "gold", "gold"}[n%3])
		create := harness.Create("app:Main:Note", fmt.Sprintf("%0138d", n), payload).SignedBy(partyID("bank")).ObservedBy(observers...)
		ledger = append(ledger, harness.Tx(int64(n+1), create))
	}
	p.Ingest(ledger...)
	p.Install(scopedFilter)
	p.Refresh()
	p.Exec(p.Value("SELECT 'DROP INDEX ' || string_agg(oid::regclass::text, ', ') FROM pg_class WHERE starts_with(relname, '_order_')"))
	multiply(p, "typed", *records)
	p.Exec("UPDATE cindex_internal.generations SET indexed = NULL")
	p.Refresh()
	p.Admin.Exec("ANALYZE")
	return p
}

func timedPost(t *testing.T, server *harness.Server, path, query string) func() time.Duration {
	return func() time.Duration {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+path, strings.NewReader(query))
		must(t, err)
		request.Header.Set("Content-Type", "application/json")
		if server.Token() != "" {
			request.Header.Set("Authorization", "Bearer "+server.Token())
		}
		return timed(func() {
			response, err := client.Do(request)
			must(t, err)
			defer response.Body.Close()
			if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
				t.Fatalf("%s: %s, %v", query, response.Status, err)
			}
		})
	}
}

func timedSelect(t *testing.T, conn *pgx.Conn, from string) func() time.Duration {
	return func() time.Duration {
		return timed(func() {
			_, err := conn.Exec(t.Context(), "SELECT * FROM "+from+" LIMIT 100")
			must(t, err)
		})
	}
}
