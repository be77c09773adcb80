package serve_test

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestOpenAPIDescribesTheAnswers(t *testing.T) {
	_, server := notes(t)
	document, err := openapi3.NewLoader().LoadFromData([]byte(server.Get("/openapi.json").Body))
	check(t, err)
	check(t, document.Validate(t.Context()))
	conforms := func(content openapi3.Content, kind, text string) {
		t.Helper()
		var value any
		check(t, json.Unmarshal([]byte(text), &value))
		check(t, content.Get(kind).Schema.Value.VisitJSON(value))
	}
	for _, path := range []string{"/v1/health", "/v1/indexes"} {
		conforms(document.Paths.Find(path).Get.Responses.Status(200).Value.Content, "application/json", server.Get(path).Body)
	}
	for _, path := range []string{"/query/notes", "/query/reads"} {
		operation, request := document.Paths.Find(path).Post, `{"count": true, "sort": ["-_offset"], "filter": {"$or": [{}]}}`
		conforms(operation.RequestBody.Value.Content, "application/json", request)
		conforms(operation.Responses.Status(200).Value.Content, "application/json", server.Post(path, request).Body)
		conforms(operation.Responses.Default().Value.Content, "application/problem+json", server.Post(path, "?").Body)
	}
	if format := document.Components.Schemas["NotesRow"].Value.Properties["amount"].Value.Format; format != "decimal" {
		t.Errorf("amount has format %q", format)
	}
	indexes := server.Get("/v1/indexes").Body
	for _, want := range []string{`"name":"reads"`, `"offset":30`, `"documents":5`, `{"name":"amount","sql_name":"amount","type":"numeric"`} {
		if !strings.Contains(indexes, want) {
			t.Errorf("/v1/indexes lacks %s: %s", want, indexes)
		}
	}
}

func TestWebPagesAreKeptOut(t *testing.T) {
	_, server := notes(t)
	for _, header := range []http.Header{
		{"Host": {"localhost:8080"}}, {"Host": {"[::1]:8080"}}, {"Origin": {server.URL}},
		{"Sec-Fetch-Site": {"cross-site"}, "Sec-Fetch-Dest": {"document"}},
	} {
		if response := server.Do("GET", "/v1/health", "", header); response.Status != 200 {
			t.Errorf("%v: %s", header, response.Body)
		}
	}
	for _, host := range []string{"site.example", "127.0.0.1.site.example", "localhost.site.example:8080"} {
		expectProblem(t, server.Do("POST", "/query/notes", "{}", http.Header{"Host": {host}, "Origin": {"http://" + host}}), 403, "forbidden_host", host)
	}
	for _, origin := range []string{"https://site.example", "null", "http://127.0.0.1:1"} {
		expectProblem(t, server.Do("POST", "/query/notes", "{}", http.Header{"Origin": {origin}}), 403, "forbidden_origin", origin)
	}
	expectProblem(t, server.Do("GET", "/v1/indexes", "", http.Header{"Sec-Fetch-Site": {"cross-site"}}), 403, "forbidden_origin", "another site")
}

// posingAsPublic listens on loopback and claims to listen everywhere.
type posingAsPublic struct{ net.Listener }

func (posingAsPublic) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero, Port: 8080} }

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	return listener
}

// serveOn returns a client, and a channel with what Serve returns once ctx has ended.
func serveOn(ctx context.Context, p *harness.Project, listener net.Listener) (*harness.Server, <-chan error) {
	database, stopped := p.Database(), make(chan error, 1)
	go func() { stopped <- database.Serve(ctx, posingAsPublic{listener}, runtime.ServeOptions{NoAuth: true}) }()
	return p.ServerAt(listener.Addr().String()), stopped
}

func TestPublicAddressNeedsNoAuth(t *testing.T) {
	p, _ := notes(t)
	if err := p.Database().Serve(t.Context(), posingAsPublic{listen(t)}, runtime.ServeOptions{}); !errors.Is(err, runtime.ErrPublicAddress) {
		t.Fatalf("got %v", err)
	}
	ctx, stop := context.WithCancel(t.Context())
	server, stopped := serveOn(ctx, p, listen(t))
	if response := server.Do("GET", "/v1/health", "", http.Header{"Host": {"index.example"}}); response.Status != 200 {
		t.Errorf("any Host should do: %s", response.Body)
	}
	expectProblem(t, server.Do("POST", "/query/notes", "{}", http.Header{"Origin": {"https://site.example"}}), 403, "forbidden_origin", "site.example")
	stop()
	check(t, <-stopped)
}

func TestShutdownFinishesRequests(t *testing.T) {
	p, _ := notes(t)
	ctx, stop := context.WithCancel(t.Context())
	server, stopped := serveOn(ctx, p, listen(t))
	server.Query("notes", `{}`)
	p.Exec("BEGIN; LOCK cindex_internal.sources")
	answered := make(chan error, 1)
	go func() {
		_, err := post(t.Context(), server, "notes", `{}`)
		answered <- err
	}()
	p.Admin.Await("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'", "1")
	stop()
	p.Exec("COMMIT")
	check(t, <-answered)
	check(t, <-stopped)
}

func TestServeNeedsAMigration(t *testing.T) {
	t.Parallel()
	err := harness.New(t).Database().Serve(t.Context(), listen(t), runtime.ServeOptions{})
	if err == nil || !strings.Contains(err.Error(), "not installed") {
		t.Errorf("got %v", err)
	}
}
