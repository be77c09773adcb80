package serve_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var (
	origin     = regexp.MustCompile(`https?://[^/"]+`)
	listenFlag = regexp.MustCompile(`^(--listen|--metrics)=.*:\d+$`)
	metricsURL = regexp.MustCompile(`http://(127\.0\.0\.1:\d+)/v1/metrics`)
	// The working folder stands for the folders of a deployment.
	folders = strings.NewReplacer("/etc/cindex/", "", "/project/", "")
)

// configure writes a configuration whose every URL leads to a server of the test's, and counts the requests to that.
func configure(t *testing.T, p *harness.Project, name, text string) *atomic.Int64 {
	var requests atomic.Int64
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(outside.Close)
	p.WriteFile(name, origin.ReplaceAllString(text, outside.URL))
	return &requests
}

// start runs a deployment's command line in the project, on free loopback ports.
func start(p *harness.Project, args, env []string) *harness.Process {
	var local []string
	for _, arg := range args {
		local = append(local, listenFlag.ReplaceAllString(folders.Replace(arg), "$1=127.0.0.1:0"))
	}
	p.Env = env
	return p.Start(local...)
}

// launch expects a job to succeed, and a service to pass its probe and stop cleanly.
func launch(t *testing.T, p *harness.Project, args, env []string) {
	t.Helper()
	process := start(p, args, env)
	if slices.ContainsFunc(args, listenFlag.MatchString) {
		process.AwaitOutput("/v1/metrics")
		server := p.ServerAt(metricsURL.FindStringSubmatch(process.Stderr())[1])
		for _, path := range []string{"/v1/health", "/v1/metrics"} {
			if response := server.Get(path); response.Status != http.StatusOK {
				t.Errorf("%q: %s answers %d with no token", args, path, response.Status)
			}
		}
		if slices.Contains(args, "--refresh") || slices.Contains(args, "--follow") {
			awaitLive(t, server)
		}
		process.Stop(syscall.SIGTERM)
	}
	if outcome := process.Wait(); outcome.Code != 0 {
		t.Fatalf("%q: %s", args, outcome)
	}
}

func awaitLive(t *testing.T, server *harness.Server) {
	t.Helper()
	harness.Eventually(t, func() error {
		if !strings.Contains(server.Get("/v1/metrics").Body, `state="live"} 1`) {
			return errors.New("no index is live")
		}
		return nil
	})
}
