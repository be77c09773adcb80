package serve_test

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// asEventSource asks for a stream as a browser does.
func asEventSource(t *testing.T, server *harness.Server, lastID string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+streamPath, nil)
	must(t, err)
	request.Header = http.Header{"Accept": {"text/event-stream"}, "Last-Event-Id": {lastID}}
	if server.Token() != "" {
		request.Header.Set("Authorization", "Bearer "+server.Token())
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func expectToBeAskedBack(t *testing.T, server *harness.Server, lastID, code string) {
	t.Helper()
	response := asEventSource(t, server, lastID)
	body, err := io.ReadAll(response.Body)
	must(t, err)
	if response.StatusCode != http.StatusOK || response.Header.Get("Content-Type") != "text/event-stream" ||
		!strings.HasPrefix(string(body), "retry: 2000\nid: "+lastID+"\nevent: end\n") || !strings.Contains(string(body), `"code":"`+code+`"`) {
		t.Errorf("%s: %s", response.Status, body)
	}
}

func TestAnEventSourceOutlastsRestarts(t *testing.T) {
	t.Parallel()
	p := harness.New(t, oneCoin)
	network, address := p.Network(), freeAddress(t)
	start := func() *harness.Process { return p.Start("serve", "--listen", address, "--pqs-url", network.URL) }
	process := start()
	server := p.ServerAt(addressOf(process))
	s := streamOf(t, asEventSource(t, server, ""), "")
	commit(p, 2, mintFor("a", "alice"))
	s.expect("created 2 a")

	network.SetDown(true)
	p.Admin.Exec("SELECT pg_terminate_backend(pid)" + ourSessions + " AND usename = '" + harness.Role + "'")
	s.expect("unavailable", "closed")
	expectToBeAskedBack(t, server, s.lastID, "unavailable")
	if got := server.Get(streamPath); got.Status != http.StatusServiceUnavailable {
		t.Errorf("another client got %v", got)
	}
	process.Stop(os.Interrupt)
	process = start()
	process.AwaitOutput("waiting for the database")
	expectToBeAskedBack(t, server, s.lastID, "unavailable")

	network.SetDown(false)
	process.AwaitOutput("http://" + address)
	p.Ingest(harness.Tx(3, mintFor("b", "alice")))
	p.Run("refresh")
	streamOf(t, asEventSource(t, server, s.lastID), s.lastID).expect("created 3 b")
	if got := asEventSource(t, server, "nonsense"); got.StatusCode != http.StatusBadRequest {
		t.Errorf("a failure that cannot pass got %s", got.Status)
	}
}

func TestAnEventSourceWaitsForRoom(t *testing.T) {
	t.Parallel()
	server := harness.New(t, oneCoin).ServeAuth().As("alice")
	for range 100 {
		openStream(t, server, "")
	}
	expectToBeAskedBack(t, server, "now", "too_many_streams")
}
