package harness

import (
	"crypto/rand"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/cindex-project/cindex/runtime"
)

// Secret signs the tokens of ServeAuth. It is as short as LocalNet's.
const Secret = "unsafe"

// ServeAuth is Serve with authentication. The client that it returns has no token.
func (p *Project) ServeAuth() *Server {
	p.t.Helper()
	return p.ServeWith(runtime.ServeOptions{Auth: &runtime.AuthOptions{HS256Secret: Secret}})
}

// Token returns a token for ServeAuth, with which a user reads as the parties for an hour.
func (p *Project) Token(user string, parties ...string) string {
	p.t.Helper()
	claims := jwt.MapClaims{"sub": user, "readAs": parties, "exp": time.Now().Add(time.Hour).Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(Secret))
	must(p.t, err)
	return token
}

// NewRoleUser returns a new user, the only one of a new role of a kind: reader, auditor or operator.
func (p *Project) NewRoleUser(kind string, parties ...string) string {
	p.t.Helper()
	name := rand.Text()
	must(p.t, p.Database().CreateOrganisation(p.t.Context(), "tests"))
	must(p.t, p.Database().CreateRole(p.t.Context(), runtime.Role{Name: name, Organisation: "tests", Kind: kind, Parties: parties, Users: []string{name}}))
	return name
}

// WithToken returns a client that sends the token.
func (s *Server) WithToken(token string) *Server {
	client := *s
	client.token = token
	return &client
}

// Token returns the token that the client sends.
func (s *Server) Token() string { return s.token }

// As returns a client that reads as the parties.
func (s *Server) As(parties ...string) *Server {
	return s.WithToken(s.project.Token("reader", parties...))
}

// AsAuditor returns a client that sees what the parties observe.
func (s *Server) AsAuditor(parties ...string) *Server {
	return s.WithToken(s.project.Token(s.project.NewRoleUser("auditor", parties...)))
}

// AsOperator returns a client that may use the operator's routes, and sees no row.
func (s *Server) AsOperator() *Server {
	return s.WithToken(s.project.Token(s.project.NewRoleUser("operator")))
}

func (s *Server) authorize(request *http.Request) {
	if s.token == "" {
		return
	}
	if request.Header = request.Header.Clone(); request.Header == nil {
		request.Header = http.Header{}
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
}
