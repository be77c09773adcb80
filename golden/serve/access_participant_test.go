package serve_test

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/golang-jwt/jwt/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// certify writes a self-signed certificate for loopback. The returned configuration shows it and trusts only it.
func certify(t *testing.T, p *harness.Project) (certFile, keyFile string, config *tls.Config) {
	key := newKey(t)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	p.WriteFile("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
	p.WriteFile("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	certFile, keyFile = filepath.Join(p.Dir, "cert.pem"), filepath.Join(p.Dir, "key.pem")
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	must(t, err)
	pool := x509.NewCertPool()
	pool.AddCert(pair.Leaf)
	return certFile, keyFile, &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: pool, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert}
}

func TestParticipantRights(t *testing.T) {
	t.Parallel()
	p := harness.New(t, sharedNotes)
	right := func(kind, party string) string {
		return fmt.Sprintf(`{"kind": {%q: {"value": {"party": %q}}}}`, kind, party)
	}
	rights := map[string]string{
		"auth0|a#b@c": right("CanReadAs", "bob") + "," + right("CanActAs", "carol"),
		"admin":       right("CanExecuteAs", "alice") + `,{"kind": {"ParticipantAdmin": {"value": {}}}}`,
		"all":         `{"kind": {"CanReadAsAnyParty": {"value": {}}}}`,
		"any":         `{"kind": {"CanActAsAnyParty": {"value": {}}}}`,
		"garbled":     "{",
	}
	var lookups atomic.Int64
	mux := http.NewServeMux()
	mux.HandleFunc("/v2/users/{id}/rights", func(w http.ResponseWriter, r *http.Request) {
		lookups.Add(1)
		held, known := rights[r.PathValue("id")]
		if !known || !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer eyJ") {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = fmt.Fprintf(w, `{"rights": [%s]}`, held)
	})
	participant := httptest.NewUnstartedServer(mux)
	var cert, key string
	cert, key, participant.TLS = certify(t, p)
	participant.StartTLS()
	defer participant.Close()
	serve := func(options runtime.ParticipantOptions) *harness.Server {
		return p.ServeWith(runtime.ServeOptions{Auth: &runtime.AuthOptions{HS256Secret: harness.Secret, Participant: options}})
	}

	server := serve(runtime.ParticipantOptions{URL: participant.URL, TLS: runtime.TLS{CAFile: cert, CertFile: cert, KeyFile: key}})
	user := server.WithToken(p.Token("auth0|a#b@c"))
	for range 5 {
		expectSeen(t, user, "b c")
	}
	if lookups.Load() == 5 {
		t.Error("rights are not cached")
	}
	expectSeen(t, server.WithToken(p.Token("admin")), "")
	expectSeen(t, server.WithToken(p.Token("all")), "a b c")
	expectSeen(t, server.WithToken(p.Token("any")), "a b c")
	expect(t, server.WithToken(p.Token("stranger", "alice")).Get("/query/notes"), 403, "no_rights")
	expect(t, server.WithToken(p.Token("garbled", "alice")).Get("/query/notes"), 503, "auth_unavailable")
	uncertified := serve(runtime.ParticipantOptions{URL: participant.URL, TLS: runtime.TLS{CAFile: cert}})
	expect(t, uncertified.WithToken(p.Token("all")).Get("/query/notes"), 503, "auth_unavailable")
}

// The tokens of cn-quickstart's shared secret have only sub and aud.
func TestTokensWithNoExpiry(t *testing.T) {
	t.Parallel()
	p := harness.New(t, sharedNotes)
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"sub": "ledger-api-user", "aud": "https://canton.network.global", "readAs": "bob"}).SignedString([]byte(harness.Secret))
	must(t, err)
	expect(t, p.ServeAuth().WithToken(token).Get("/query/notes"), 401, "invalid_token")

	var shipped struct {
		Auth struct {
			Endless bool `toml:"hs256_without_exp"`
		}
	}
	_, err = toml.DecodeFile(deploy+"quickstart/cindex/project/shared-secret.toml", &shipped)
	must(t, err)
	server := p.ServeWith(runtime.ServeOptions{Auth: &runtime.AuthOptions{HS256Secret: harness.Secret, HS256WithoutExpiry: shipped.Auth.Endless}})
	expectSeen(t, server.WithToken(token), "b")
}
