package serve_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	ownedCoins = `name = "coins"
source = "lifecycle"
version = 2
where = '.template_fqn == "app:Main:Coin"'
[select]
owner = 'party(.payload.owner)'
`
	streamPath = "/v1/events/stream?index=coins"
	patience   = time.Minute
)

func mintFor(id, owner string) harness.Event {
	return harness.Create(coin, id, `{"owner": "`+owner+`"}`).SignedBy(owner)
}

var oneCoin = harness.Prepared(func(p *harness.Project) {
	p.Ingest(harness.Tx(1, mintFor("old", "alice")))
	p.Install(ownedCoins)
	p.Refresh()
})

func commit(p *harness.Project, offset int64, events ...harness.Event) {
	p.Ingest(harness.Tx(offset, events...))
	p.Refresh()
}

// stream reads server-sent events as a browser does, and keeps the last id.
type stream struct {
	t      *testing.T
	lines  *bufio.Reader
	lastID string
}

func openStream(t *testing.T, server *harness.Server, lastID string) *stream {
	t.Helper()
	return openPath(t, server, streamPath, lastID)
}

func openPath(t *testing.T, server *harness.Server, path, lastID string) *stream {
	t.Helper()
	return streamOf(t, request(t, server, path, lastID), lastID)
}

func request(t *testing.T, server *harness.Server, path, lastID string) *http.Response {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+path, nil)
	must(t, err)
	if server.Token() != "" {
		request.Header.Set("Authorization", "Bearer "+server.Token())
	}
	request.Header.Set("Last-Event-ID", lastID)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func streamOf(t *testing.T, response *http.Response, lastID string) *stream {
	t.Helper()
	if response.Header.Get("Content-Type") != "text/event-stream" {
		body, _ := io.ReadAll(response.Body)
		t.Fatalf("%s: %s", response.Status, body)
	}
	return &stream{t: t, lines: bufio.NewReader(response.Body), lastID: lastID}
}

// next describes the next message that has data.
func (s *stream) next() string {
	s.t.Helper()
	var message struct {
		Kind, Code string
		Offset     int64
		Contract   string `json:"contract_id"`
	}
	for {
		line, err := s.lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return "closed"
		}
		must(s.t, err)
		switch name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); {
		case name == "id":
			s.lastID = value
		case name == "data":
			must(s.t, json.Unmarshal([]byte(value), &message))
		case name == "" && message.Code != "":
			return message.Code
		case name == "" && message.Kind != "":
			return strings.TrimSpace(fmt.Sprint(message.Kind, " ", message.Offset, " ", message.Contract))
		}
	}
}

func (s *stream) expect(messages ...string) {
	s.t.Helper()
	for _, want := range messages {
		if got := s.next(); got != want {
			s.t.Fatalf("the stream gave %q, not %q", got, want)
		}
	}
}
