package harness

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/cindex-project/cindex/runtime"
)

// Server is the HTTP API of a project, on loopback.
type Server struct {
	// URL has no closing slash.
	URL string

	t testing.TB
	// Stop ends a server that runs in this process before the test does.
	Stop func()

	token   string
	project *Project
}

// Serve starts the HTTP API in this process. It stops when the test ends.
func (p *Project) Serve() *Server {
	p.t.Helper()
	return p.ServeWith(runtime.ServeOptions{})
}

// ServeWith is Serve with options.
func (p *Project) ServeWith(options runtime.ServeOptions) *Server {
	p.t.Helper()
	database := p.Database()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(p.t, err)
	ready, stopped := make(chan struct{}), make(chan error, 1)
	options.Ready = func() { close(ready) }
	ctx, cancel := context.WithCancel(p.t.Context())
	go func() { stopped <- database.Serve(ctx, listener, options) }()
	select {
	case <-ready:
	case err := <-stopped:
		p.t.Fatalf("the server did not start: %v", err)
	}
	server := p.ServerAt(listener.Addr().String())
	server.Stop = sync.OnceFunc(func() {
		cancel()
		must(p.t, <-stopped)
	})
	p.t.Cleanup(server.Stop)
	return server
}

// ServerAt returns a client for a server that the test started on host:port.
func (p *Project) ServerAt(address string) *Server {
	return &Server{URL: "http://" + address, t: p.t, project: p}
}

// Response is an answer of the server.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Get requests a path such as "/v1/health".
func (s *Server) Get(path string) Response {
	s.t.Helper()
	return s.Do(http.MethodGet, path, "", nil)
}

// Post sends JSON to a path.
func (s *Server) Post(path, body string) Response {
	s.t.Helper()
	return s.Do(http.MethodPost, path, body, http.Header{"Content-Type": {"application/json"}})
}

// Do sends any request. Header may be nil.
func (s *Server) Do(method, path, body string, header http.Header) Response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	must(s.t, err)
	request.Header, request.Host = header, header.Get("Host")
	s.authorize(request)
	// An idle connection would hold up the server's shutdown.
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	must(s.t, err)
	return Response{Status: response.StatusCode, Header: response.Header, Body: string(data)}
}

// Page is the answer to a query. Numbers in documents are json.Number.
type Page struct {
	Documents []map[string]any `json:"documents"`
	Next      *string          `json:"next"`
	Offset    *int64           `json:"offset"`
	Count     *int64           `json:"count"`
}

// Query posts a query to an index, which must answer it.
func (s *Server) Query(index, body string) (page Page) {
	s.t.Helper()
	response := s.Post("/query/"+index, body)
	if response.Status != http.StatusOK {
		s.t.Fatalf("POST /query/%s %s: %d %s", index, body, response.Status, response.Body)
	}
	decoder := json.NewDecoder(strings.NewReader(response.Body))
	decoder.UseNumber()
	must(s.t, decoder.Decode(&page))
	return page
}
