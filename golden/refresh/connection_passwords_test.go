package refresh_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// server returns the host and port of a project's database, and its name.
func server(t *testing.T, p *harness.Project) (address *url.URL, database string) {
	address, err := url.Parse(p.URL)
	if err != nil {
		t.Fatal(err)
	}
	return address, strings.TrimPrefix(address.Path, "/")
}

func expectNoPassword(t *testing.T, p *harness.Project, cause string, args ...string) {
	t.Helper()
	if out := p.TryRun(args...); out.Code != 1 || strings.Contains(out.Stdout+out.Stderr, "hush") || !strings.Contains(out.Stdout+out.Stderr, cause) {
		t.Errorf("%q should fail with %q and no part of the password: %s", args, cause, out)
	}
}

// Where a piece of a password could be taken for a host, that piece is the test's own server.
func TestNoPartOfAPasswordIsShown(t *testing.T) {
	t.Parallel()
	p := harness.New(t, withPayments)
	p.WriteFilters(payments)
	p.Compile()
	address, database := server(t, p)
	host := address.Host
	pairs := fmt.Sprintf("host=%s port=%s dbname=%s ", address.Hostname(), address.Port(), database)
	p.Env = append(p.Env, "PGHOST="+address.Hostname(), "PGPORT="+address.Port())
	for text, cause := range map[string]string{
		"postgres://indexer:hush@" + host + "/hush@" + host + "/db":              "which @",
		"postgres://indexer:hush@" + host + "?hush=hush@" + host + "/db":         "which @",
		"postgres://" + host + "/hush@" + host + "/db":                           "which @",
		"postgres://" + host + "?password=hush@" + host:                          "which @",
		"postgres://indexer:hush%zzhush@" + host + "/db":                         "% as %25",
		"postgres://indexer:hush hush@" + host + "/db":                           "a space as %20",
		"postgres://indexer:hush#hush?hush@" + host + "/db":                      "password authentication failed",
		"postgres://indexer:hush@" + host + "/db?pool_max_conns=hush":            "pool_max_conns",
		"postgres://" + host + "/db?user=indexer&password=hush&hush":             "& as %26",
		"postgres://" + host + "/db&password=hush":                               "where another value belongs",
		"postgres://indexer@" + host + address.Path + "?password=indexer&hush=1": "does not know",
		"indexer:hush=hush@" + host:                                              "where another value belongs",
		pairs + "user=indexer password=hush hush sslmode=disable":                "single quotes",
		pairs + "user=indexer password='hush'hush' sslmode=disable":              "single quotes",
		pairs + "user=indexer password=indexer hush=hush":                        "does not know",
		pairs + "user= password=hush":                                            "give every key a value",
	} {
		for _, command := range []string{"status", "migrate", "doctor", "ingest synthetic", "refresh --follow"} {
			expectNoPassword(t, p, cause, append(strings.Fields(command), "--pqs-url", text)...)
		}
	}
	expectNoPassword(t, p, "which @", "serve", "--listen", "127.0.0.1:0", "--replica-url", "postgres://indexer:hush@"+host+"/hush@"+host)
	p.Run("status", "--pqs-url", p.URL+"&application_name=me@home")
}

func TestNoPartOfAnHTTPPasswordIsShown(t *testing.T) {
	t.Parallel()
	p := harness.New(t, withPayments)
	address, _ := server(t, p)
	for _, mark := range []string{"/", "?", "#"} {
		text := "http://user:hush@" + address.Host + mark + "hush@" + address.Host
		p.WriteFile("cindex.toml", "")
		expectNoPassword(t, p, "--url has an @", "ingest", "scan", "--url", text)
		for _, file := range []string{
			"sources.scan.urls = [%q]", "sources.ledger.url = %q", "sources.ledger.oauth2.token_url = %q",
			"auth.issuer = %q", "auth.jwks_url = %q", "auth.participant.url = %q",
			"[[subscriptions]]\nname = 'all'\nindex = 'ious'\nstart = 'now'\nwebhook = { url = %q, secret_env = 'SECRET' }",
		} {
			p.WriteFile("cindex.toml", fmt.Sprintf(file, text))
			expectNoPassword(t, p, "has an @ after its host", "subscriptions")
		}
	}
}

func TestPoolSettingsWorkWithEveryCommand(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	const settings = "&pool_max_conns=1&pool_min_conns=1&pool_max_conn_lifetime=1h&pool_max_conn_idle_time=1m&pool_health_check_period=1m"
	p.Env = append(p.Env, "CINDEX_PQS_URL="+p.URL+settings)
	p.WriteFilters(skippingIous)
	p.Compile()
	p.WriteFile("ledger.jsonl", harness.Lines(t, transaction(1), transaction(2)))
	p.Run("ingest", "file", "ledger.jsonl", "--pqs-url", p.Owner.URL+settings)
	for _, command := range []string{"migrate", "refresh", "status", "verify", "doctor"} {
		p.Run(command)
	}
	p.Expect("SELECT amount FROM cindex.ious ORDER BY 1", "1", "2")
}
