// Package serve_test drives `cindex serve` over real migrations and synthetic ledgers.
// Files without a prefix check queries. Otherwise the prefix is the topic:
//
//	access    tokens, roles, caching and replicas
//	console   its routes, and under the build tag "browser" its pages in Chromium
//	current   that no route serves an index which is not current
//	deploy    the files in deploy/, whose command lines and settings go to the real binary
//	events    the feed of events, and the subscriptions that choose from it
//	graphql   /graphql
//	live      server-sent events, WebSockets and the example consumer in Go
//	npm       clients that need packages from npm, under the build tag "npm"
//	scope     that each way of reading shows a party what it may see, and nothing else
//	webhooks  deliveries to receivers on loopback
package serve_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/golden/pgtest"
)

func TestMain(m *testing.M) {
	if flag.Parse(); *tools {
		pgtest.Settings["shared_preload_libraries"], pgtest.Settings["cron.host"] = "pg_cron", "127.0.0.1"
	}
	harness.Main(m)
}

func expect(t *testing.T, response harness.Response, status int, text string) {
	t.Helper()
	if response.Status != status || !strings.Contains(response.Body, text) {
		t.Errorf("got %d %.300s, want %d with %q", response.Status, response.Body, status, text)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
