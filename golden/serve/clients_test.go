package serve_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestSchemasNeedNoDatabase(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.WriteExamples()
	p.Install()
	var printed, served any
	must(t, json.Unmarshal([]byte(p.Serve().Get("/openapi.json").Body), &served))
	p.Env = append(p.Env, "CINDEX_PQS_URL=")
	must(t, json.Unmarshal([]byte(p.Run("schema", "openapi", "filters").Stdout), &printed))
	if diff := cmp.Diff(served, printed); diff != "" {
		t.Errorf("the document (-served +printed):\n%.3000s", diff)
	}
	if _, err := gqlparser.LoadSchema(&ast.Source{Input: p.Run("schema", "graphql", "filters").Stdout}); err != nil {
		t.Error(err)
	}
}

func TestThePageOfAProxiedServerIsLetIn(t *testing.T) {
	t.Parallel()
	server := harness.New(t, feeLedger).ServeWith(runtime.ServeOptions{Auth: &runtime.AuthOptions{HS256Secret: harness.Secret, CORSOrigins: []string{"https://app.example"}}})
	origin := []string{"http://cindex.example"}
	expect(t, server.Do(http.MethodGet, "/console/main.js", "", http.Header{"Origin": origin}), 200, "import")
	expect(t, server.Do(http.MethodPost, "/query/fees", "", http.Header{"Origin": origin, "X-Requested-With": {"cindex"}}), 200, "documents")
	expect(t, server.Do(http.MethodPost, "/query/fees", "", http.Header{"Origin": origin, "Sec-Fetch-Site": {"same-origin"}}), 200, "documents")
	preflight := func(origin string) harness.Response {
		return server.Do(http.MethodOptions, "/graphql", "", http.Header{
			"Origin": {origin}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {"apollo-require-preflight,sentry-trace,traceparent,x-requested-with"},
		})
	}
	contains(t, preflight("https://app.example").Header.Get("Access-Control-Allow-Headers"), "traceparent")
	expectProblem(t, preflight("https://other.example"), 403, "forbidden_origin", "other.example")
}

func TestWhatGraphQLClientsSend(t *testing.T) {
	t.Parallel()
	server := harness.New(t, feeLedger).Serve()
	batch := server.Post("/graphql", `[{"query": "{a: __typename}"}, {"query": "{b: __typename}"}]`).Body
	contains(t, strings.ReplaceAll(batch, "\n", ""), `[{"data":{"a":"Query"}},{"data":{"b":"Query"}}]`)
	contains(t, server.Post("/graphql", `{"extensions": {"persistedQuery": {"version": 1, "sha256Hash": "00"}}}`).Body, `"message":"PersistedQueryNotSupported"`)
	expectData(t, server, `query ($f: FeesFilter) {fees(filter: $f) {nodes {serial}}}`, `"f": {"memo": null, "serial": {"gt": 7, "lt": null, "in": null}}`,
		`{"fees":{"nodes":[{"serial":"9007199254740993"}]}}`)
	directives := ask(server, `{__type(name: "__DirectiveLocation") {enumValues {name}} __schema {directives {locations}}}`, "").Body
	if !strings.Contains(directives, "FIELD") || strings.Contains(directives, "DIRECTIVE_DEFINITION") {
		t.Errorf("introspection gives %s", directives)
	}
}

func TestASocketTakesItsTokenUnderHeaders(t *testing.T) {
	t.Parallel()
	server := harness.New(t, feeLedger).ServeAuth()
	conn, _, err := websocket.Dial(t.Context(), server.URL+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}})
	must(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	for _, exchange := range [][2]string{
		{`{"type": "connection_init", "payload": {"headers": {"Authorization": "Bearer ` + server.As("alice").Token() + `"}}}`, "connection_ack"},
		{`{"type": "subscribe", "id": "1", "payload": {"query": "{fees {totalCount}}"}}`, `"totalCount":"4"`},
	} {
		must(t, conn.Write(t.Context(), websocket.MessageText, []byte(exchange[0])))
		_, answer, err := conn.Read(t.Context())
		must(t, err)
		contains(t, string(answer), exchange[1])
	}
}
