package http

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// answer calls a handler in memory. Headers are names and values alternately.
func answer(handler http.HandlerFunc, host string, headers ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRecorder()
	r.Host = host
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Add(pair[0], pair[1])
	}
	handler(w, r)
	return w
}

func TestGuard(t *testing.T) {
	const allowed = "https://app.example.com"
	for _, c := range []struct {
		anyHost bool
		host    string
		headers []string
		code    string
	}{
		{false, "LOCALHOST:8080", nil, ""},
		{false, "[::1]:8080", nil, ""},
		{false, "localhost.example.com", nil, "forbidden_host"},
		{false, "127.0.0.1.example.com", []string{"Origin", allowed}, "forbidden_host"},
		{true, "api.example.com", nil, ""},
		{true, "api.example.com", []string{"Origin", allowed}, ""},
		{true, "api.example.com", []string{"Origin", "https://api.example.com"}, ""},
		{true, "api.example.com", []string{"Origin", allowed + ".example.net"}, "forbidden_origin"},
		{false, "localhost:8080", []string{"Origin", "http://localhost:3000"}, "forbidden_origin"},
		{false, "localhost", []string{"Origin", "null"}, "forbidden_origin"},
		{false, "localhost", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "script"}, "forbidden_origin"},
		{false, "localhost", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}, ""},
	} {
		reached := false
		next := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached = true })
		w := answer(guard(next, c.anyHost, []string{allowed}).ServeHTTP, c.host, c.headers...)
		if reached != (c.code == "") || !strings.Contains(w.Body.String(), c.code) {
			t.Errorf("%+v: reached %t, %s", c, reached, w.Body)
		}
	}
}

func TestTags(t *testing.T) {
	sending := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { sendTagged(w, r, []byte(body)) }
	}
	tag, other := answer(sending("a"), "").Header().Get("ETag"), answer(sending("b"), "").Header().Get("ETag")
	for held, want := range map[string]int{tag: 304, other + ", W/" + tag: 304, "*": 304, other: 200, "": 200} {
		if w := answer(sending("a"), "", "If-None-Match", held); w.Code != want || (w.Body.Len() == 0) != (want == 304) {
			t.Errorf("%s: %d %q", held, w.Code, w.Body)
		}
	}
	if got := answer(sending("a"), "", "Authorization", "Bearer t").Header().Get("Cache-Control"); !strings.Contains(got, "private") {
		t.Errorf("an answer to a token has Cache-Control %q", got)
	}
}

func TestParameters(t *testing.T) {
	for text, want := range map[string]string{
		"": "[] 100", "kind=a,b&kind=c&limit=1000": "[a b c] 1000",
		"limit=1&limit=2": "", "limit=0": "", "limit=1001": "", "limit=": "", "limt=1": "", "kind=%zz": "",
	} {
		var got string
		given, err := parametersWithLists(httptest.NewRequest(http.MethodGet, "/?"+text, nil), []string{"kind"}, "limit")
		if err == nil {
			if limit, err := positive(given, "limit", defaultListed, maxListed); err == nil {
				got = fmt.Sprint(given["kind"], limit)
			}
		}
		if got != want {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestProblemsKeepTheDatabasesWordsBack(t *testing.T) {
	a := &api{logger: slog.New(slog.DiscardHandler)}
	for want, err := range map[int]error{
		404: fmt.Errorf("hush: %w", &query.Refusal{Reason: query.UnknownIndex}),
		410: &query.Refusal{Reason: query.StaleCursor},
		400: &query.Refusal{Reason: query.UnknownField},
		503: &pgconn.PgError{Code: "57P01", Message: "hush"},
		500: &pgconn.PgError{Code: "22003", Message: "hush"},
	} {
		w := answer(func(w http.ResponseWriter, r *http.Request) { a.problemFor(r, err).write(w) }, "")
		if w.Code != want || strings.Contains(w.Body.String(), "hush") || (w.Header().Get("Retry-After") != "") != (want == 503) {
			t.Errorf("%v: %d %v %s", err, w.Code, w.Header(), w.Body)
		}
	}
}
