// Package canton is a participant's JSON Ledger API on loopback, for tests and benchmarks.
// It checks what it gets and what it sends against the official specifications.
package canton

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// Server is a participant. Once it is started, change it only through Change.
type Server struct {
	// Release is "3.4", "3.5" or "3.7", which has the specification of 3.5 and its own changes. Empty checks nothing against one.
	Release string
	ID      string
	Updates []Element
	// Active is the active set at any offset.
	Active []Object
	// End is the least ledger end.
	End, Pruned int64
	// Interfaces and Templates are the names that it knows.
	Interfaces, Templates []string
	// Packages holds what it serves by package id.
	Packages map[string][]byte
	// Secret makes it want tokens, which /token gives for it. They let their user read as harness.Party.
	Secret string
	// Faulty makes it answer 429, drop and cut short streams, and expire tokens, in a fixed rotation.
	Faulty bool
	// Proxied refuses WebSockets, as the nginx of Splice's Compose validator does. AnyParty gives the user CanActAsAnyParty.
	Proxied, AnyParty bool
	// StallAfter makes a stream of active contracts hang after so many.
	StallAfter int
	TLS        *tls.Config

	URL string
	// Tokens counts those issued, and Requests holds the request of each stream.
	Tokens   int
	Requests []string

	t                       testing.TB
	mu                      sync.Mutex
	expired, dials, streams int
}

// Start serves until the test ends.
func (s *Server) Start(t testing.TB) *Server {
	if s.t = t; s.Release != "" {
		loadSpec(t, "ledger-openapi-"+s.specified()+".yaml")
		loadSpec(t, "ledger-asyncapi-"+s.specified()+".yaml")
	}
	mux := http.NewServeMux()
	for pattern, answer := range map[string]func() Object{
		"GET /v2/parties/participant-id":      func() Object { return Object{"participantId": "participant::" + s.ID} },
		"GET /v2/state/ledger-end":            func() Object { return Object{"offset": s.end()} },
		"GET /v2/state/latest-pruned-offsets": func() Object { return Object{"participantPrunedUpToInclusive": s.Pruned} },
		"GET /v2/version":                     s.version,
		"GET /v2/authenticated-user":          func() Object { return Object{"user": Object{"id": "app|indexer#1"}} },
		"GET /v2/users/{user}/rights": func() Object {
			right := func(kind, party string) Object {
				return Object{"kind": Object{kind: Object{"value": Object{"party": party}}}}
			}
			if s.AnyParty {
				return Object{"rights": []Object{{"kind": Object{"CanActAsAnyParty": Object{"value": Object{}}}}}}
			}
			return Object{"rights": []Object{right("CanReadAs", "alice"), right("CanExecuteAs", "bob")}}
		},
	} {
		mux.HandleFunc(pattern, s.guarded(func(w http.ResponseWriter, r *http.Request) {
			s.Change(func() { s.reply(w, r, encode(answer())) })
		}))
	}
	mux.HandleFunc("POST /token", s.issue)
	mux.HandleFunc("GET /v2/packages/{id}", s.guarded(s.servePackage))
	mux.HandleFunc("POST /v2/updates", s.guarded(s.page))
	mux.HandleFunc("POST /v2/state/active-contracts", s.guarded(s.listActive))
	if s.Release != "3.4" {
		mux.HandleFunc("GET /v2/state/active-contracts-page", s.guarded(s.pageActive))
	}
	mux.HandleFunc("GET /v2/updates", s.guarded(s.socket("GetUpdates", s.streamUpdates)))
	mux.HandleFunc("GET /v2/state/active-contracts", s.guarded(s.socket("GetActiveContracts", s.streamActive)))
	server := httptest.NewUnstartedServer(mux)
	if server.TLS = s.TLS; s.TLS != nil {
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Change runs while no request reads the server.
func (s *Server) Change(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *Server) end() int64 {
	if len(s.Updates) == 0 {
		return s.End
	}
	return max(s.End, s.Updates[len(s.Updates)-1].Offset)
}

func (s *Server) reply(w http.ResponseWriter, r *http.Request, body []byte) {
	if !bytes.Contains(body, []byte("CanActAsAnyParty")) {
		s.conform("openapi", operation(r.Pattern, "responses/200"), body)
	}
	_, _ = w.Write(body)
}

func failure(code string, category, grpcCode int) []byte {
	return encode(Object{"code": code, "cause": "as the test asks", "context": Object{}, "errorCategory": category, "grpcCodeValue": grpcCode})
}

func (s *Server) refuse(w http.ResponseWriter, status int, body []byte) {
	s.conform("openapi", "/components/schemas/JsCantonError", body)
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (s *Server) issue(w http.ResponseWriter, r *http.Request) {
	if _, secret, _ := r.BasicAuth(); secret != s.Secret || r.FormValue("grant_type") != "client_credentials" {
		http.Error(w, "wrong secret "+secret+r.FormValue("client_secret"), http.StatusUnauthorized)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	s.Change(func() {
		s.Tokens++
		_, _ = w.Write(encode(Object{"access_token": fmt.Sprint("token-", s.Tokens), "token_type": "Bearer", "expires_in": 300}))
	})
}

func (s *Server) guarded(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var token int
		_, _ = fmt.Sscanf(r.Header.Get("Authorization"), "Bearer token-%d", &token) // 0 is no token.
		var valid, busy bool
		s.Change(func() {
			valid = s.Secret == "" || token > s.expired && token <= s.Tokens
			if r.Header.Get("Upgrade") != "" {
				s.dials++
				busy = s.Faulty && s.dials%5 == 1
			}
		})
		switch {
		case s.Proxied && r.Header.Get("Upgrade") != "":
			http.Error(w, "<html>400 Bad Request</html>", http.StatusBadRequest)
		case !valid:
			s.refuse(w, http.StatusUnauthorized, failure("NA", -1, 16))
		case busy:
			http.Error(w, "slow down", http.StatusTooManyRequests)
		default:
			next(w, r)
		}
	}
}

func (s *Server) servePackage(w http.ResponseWriter, r *http.Request) {
	if data := s.Packages[r.PathValue("id")]; data != nil {
		_, _ = w.Write(data)
		return
	}
	s.refuse(w, http.StatusNotFound, failure("PACKAGE_NOT_FOUND", 11, 5))
}
