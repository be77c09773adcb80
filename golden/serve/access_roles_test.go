package serve_test

import (
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func expectExit(t *testing.T, outcome harness.Outcome, code int, text string) {
	t.Helper()
	if outcome.Code != code || !strings.Contains(outcome.Stdout+outcome.Stderr, text) {
		t.Errorf("want status %d and %q, got %s", code, text, outcome)
	}
}

func TestRolesByCommand(t *testing.T) {
	t.Parallel()
	p := harness.New(t, sharedNotes)
	server := p.ServeAuth()
	user := server.WithToken(p.Token("cn=u,o=acme"))
	expectSeen(t, user, "")
	p.Run("org", "create", "acme")
	p.Run("role", "create", "desk", "--org", "acme", "--party", "bob", "--party", "carol", "--user", "cn=u,o=acme")
	expectSeen(t, user, "b c")
	expectExit(t, p.TryRun("role", "revoke", "desk", "--party", "bob", "--party", "karol"), 1, "nothing was revoked")
	p.Run("role", "revoke", "desk", "--party", "carol")
	expectSeen(t, user, "b")
	expectExit(t, p.Run("role", "list", "--json"), 0, `"cn=u,o=acme"`)
	expectExit(t, p.TryRun("org", "drop", "acme"), 1, "still has roles")
	expectExit(t, p.TryRun("role", "grant", "desk"), 2, "--party or --user")
	p.Run("role", "drop", "desk")
	expectSeen(t, user, "")
	p.Expect("SELECT string_agg(action, ' ' ORDER BY id) FROM cindex_internal.audit", "created created granted granted granted revoked dropped")
	expectExit(t, p.Run("audit"), 0, "party carol")
	expectSeen(t, server.AsAuditor("alice"), "b")
}

func TestOperatorRoutes(t *testing.T) {
	t.Parallel()
	server := harness.New(t, sharedNotes).ServeAuth()
	alice, operator := server.As("alice"), server.AsOperator()
	expectSeen(t, operator, "")
	for path, text := range map[string]string{"/v1/metrics": "cindex_index_documents", "/v1/audit": "operator role"} {
		expect(t, server.Get(path), 401, "token_required")
		expect(t, alice.Get(path), 403, "operator_required")
		expect(t, operator.Get(path), 200, text)
	}
	expect(t, operator.Get("/v1/indexes"), 200, `"documents":3`)
	outline := alice.Get("/v1/indexes")
	expect(t, outline, 200, `"amount"`)
	if regexp.MustCompile(`documents|rejected|message|warning|progress`).MatchString(outline.Body) {
		t.Errorf("a reader learns of others' rows: %s", outline.Body)
	}
	expect(t, server.As("carol").Get("/v1/rejects?index=notes"), 200, `"bad"`)
	expect(t, alice.Get("/v1/rejects"), 200, `"documents":[]`)
}

func TestRefusalsAreBounded(t *testing.T) {
	t.Parallel()
	p := harness.New(t, sharedNotes)
	p.Exec(`INSERT INTO cindex_internal.audit (actor, action, target, detail)
		SELECT CASE n WHEN 0 THEN 'known' ELSE '' END, 'refused', '', '' FROM generate_series(0, 10000) AS n`)
	expect(t, p.ServeAuth().WithToken("x").Get("/query/notes"), 401, "invalid_token")
	p.Expect("SELECT actor, count(*), max(target) FROM cindex_internal.audit GROUP BY 1 ORDER BY 1", "|10000|/query/{name}", "known|1|")
}

func TestETags(t *testing.T) {
	t.Parallel()
	p := harness.New(t, sharedNotes)
	one, other := p.ServeAuth(), p.ServeAuth()
	path := "/query/notes?q=" + url.QueryEscape(`{"fields": ["amount"]}`)
	first := one.As("alice").Get(path)
	expect(t, first, 200, `[{"amount":"1"},{"amount":"2"}]`)
	if first.Header.Get("Cache-Control") != "private, no-cache" || !strings.Contains(strings.Join(first.Header.Values("Vary"), ","), "Authorization") {
		t.Errorf("a proxy could share this: %v", first.Header)
	}
	held := http.Header{"If-None-Match": {`"x", W/` + first.Header.Get("ETag")}}
	expect(t, other.As("alice").Do("GET", path, "", held), 304, "")
	expect(t, other.As("bob").Do("GET", path, "", held), 200, `[{"amount":"2"}]`)
	p.Ingest(harness.Tx(20, sharedNote("d", "4", "alice")))
	p.Refresh()
	expect(t, one.As("alice").Do("GET", path, "", held), 200, `"4"`)
}

func TestOrigins(t *testing.T) {
	t.Parallel()
	const site = "https://app.example.com"
	server := harness.New(t, sharedNotes).ServeWith(runtime.ServeOptions{Auth: &runtime.AuthOptions{HS256Secret: harness.Secret, CORSOrigins: []string{site}}})
	asked := server.Do("OPTIONS", "/query/notes", "", http.Header{
		"Origin": {site}, "Access-Control-Request-Method": {"POST"}, "Access-Control-Request-Headers": {"authorization"},
	})
	if asked.Header.Get("Access-Control-Allow-Origin") != site {
		t.Errorf("the preflight failed: %v", asked)
	}
	expect(t, server.Do("GET", "/query/notes", "", http.Header{"Origin": {"https://example.org"}}), 403, "forbidden_origin")
	expect(t, server.Do("GET", "/query/notes", "", http.Header{"Host": {"api.example.com"}}), 200, "")
}

func TestConfiguredServer(t *testing.T) {
	t.Parallel()
	p := harness.New(t, sharedNotes)
	for text, want := range map[string]string{
		"[auth]":                            "no token could be checked",
		"[auth]\nhs256_secret_env = 'NONE'": "empty or not set",
	} {
		p.WriteFile("cindex.toml", text)
		expectExit(t, p.TryRun("serve", "--listen", "127.0.0.1:0"), 1, want)
	}
	_, _, trust := certify(t, p)
	p.WriteFile("cindex.toml", "[auth]\nhs256_secret_env = 'SECRET'\n[tls]\ncert_file = 'cert.pem'\nkey_file = 'key.pem'")
	p.Env = []string{"SECRET=" + harness.Secret}
	process := p.Start("serve", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0")
	process.AwaitOutput("/v1/metrics")
	address := func(scheme string) string {
		return regexp.MustCompile(scheme + `://([0-9.:]+)`).FindStringSubmatch(process.Stderr())[1]
	}
	expect(t, p.ServerAt(address("http")).Get("/v1/metrics"), 200, "cindex_database_up 1")
	client := http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}
	response, err := client.Get("https://" + address("https") + "/v1/metrics")
	must(t, err)
	must(t, response.Body.Close())
	if response.StatusCode != 401 {
		t.Errorf("metrics with no token: %s", response.Status)
	}
	expectExit(t, process.Stop(os.Interrupt), 0, "")
}
