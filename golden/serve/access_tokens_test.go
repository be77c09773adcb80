package serve_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// provider is an identity provider with one key at a time.
type provider struct {
	*httptest.Server
	t       *testing.T
	key     atomic.Pointer[jose.JSONWebKey]
	fetches atomic.Int64
}

func startProvider(t *testing.T) *provider {
	idp, mux := &provider{t: t}, http.NewServeMux()
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]string{"issuer": idp.URL, "jwks_uri": idp.URL + "/keys"})
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		idp.fetches.Add(1)
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{idp.key.Load().Public()}})
	})
	idp.rotate()
	idp.Server = httptest.NewServer(mux)
	t.Cleanup(idp.Close)
	return idp
}

func newKey(t *testing.T) *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	must(t, err)
	return key
}

func (p *provider) rotate() {
	p.key.Store(&jose.JSONWebKey{Key: newKey(p.t), KeyID: rand.Text(), Algorithm: "RS256", Use: "sig"})
}

// sign makes alice's token, with changes. A nil removes a claim.
func (p *provider) sign(method jwt.SigningMethod, key any, changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"iss": p.URL, "aud": "cindex", "sub": "u", "exp": time.Now().Add(time.Hour).Unix(), "readAs": []string{"alice"}}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = p.key.Load().KeyID
	signed, err := token.SignedString(key)
	must(p.t, err)
	return signed
}

func (p *provider) token(changes jwt.MapClaims) string {
	return p.sign(jwt.SigningMethodRS256, p.key.Load().Key, changes)
}

func (p *provider) badTokens() map[string]string {
	der, err := x509.MarshalPKIXPublicKey(p.key.Load().Public().Key)
	must(p.t, err)
	return map[string]string{
		"expired":           p.token(jwt.MapClaims{"exp": time.Now().Unix() - 2}),
		"endless":           p.token(jwt.MapClaims{"exp": nil}),
		"early":             p.token(jwt.MapClaims{"nbf": time.Now().Unix() + 600}),
		"wrong audience":    p.token(jwt.MapClaims{"aud": "other"}),
		"no audience":       p.token(jwt.MapClaims{"aud": nil}),
		"wrong issuer":      p.token(jwt.MapClaims{"iss": p.URL + "/other"}),
		"NUL in a party":    p.token(jwt.MapClaims{"readAs": "a\x00"}),
		"unsigned":          p.sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil),
		"wrongly signed":    p.sign(jwt.SigningMethodRS256, newKey(p.t), nil),
		"public key as MAC": p.sign(jwt.SigningMethodHS256, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}), nil),
		"empty MAC key":     p.sign(jwt.SigningMethodHS256, []byte{}, nil),
		"not the key's alg": p.sign(jwt.SigningMethodPS256, p.key.Load().Key, nil),
		"not a token":       "nonsense",
	}
}

func TestTokens(t *testing.T) {
	t.Parallel()
	p, idp := harness.New(t, sharedNotes), startProvider(t)
	for _, secret := range []string{"", harness.Secret} {
		server := p.ServeWith(runtime.ServeOptions{Auth: &runtime.AuthOptions{Issuer: idp.URL, Audience: "cindex", HS256Secret: secret}})
		expectSeen(t, server, "")
		expectSeen(t, server.WithToken(idp.token(nil)), "a b")
		nested := jwt.MapClaims{"readAs": nil, "actAs": []string{"bob"}, "https://daml.com/ledger-api": map[string][]string{"readAs": {"carol"}}}
		expectSeen(t, server.WithToken(idp.token(nested)), "b c")
		for name, token := range idp.badTokens() {
			got := server.WithToken(token).Post("/query/notes", "{}")
			if got.Status != 401 || !strings.Contains(got.Header.Get("WWW-Authenticate"), "invalid_token") {
				t.Errorf("%s: %v", name, got)
			}
		}
	}
	p.Expect("SELECT count(*), bool_or(audit::text ~ 'eyJ|nonsense') FROM cindex_internal.audit WHERE action = 'refused'", "26|f")
}

func TestRotation(t *testing.T) {
	t.Parallel()
	p, idp := harness.New(t, sharedNotes), startProvider(t)
	options := runtime.ServeOptions{Auth: &runtime.AuthOptions{Issuer: "keycloak", Audience: "cindex", JWKSURL: idp.URL + "/keys"}}
	server, issued := p.ServeWith(options), jwt.MapClaims{"iss": "keycloak"}
	old := server.WithToken(idp.token(issued))
	expectSeen(t, old, "a b")
	idp.rotate()
	current := server.WithToken(idp.token(issued))
	expectSeen(t, current, "a b")
	for range 40 {
		expect(t, old.Get("/query/notes"), 401, "invalid_token")
	}
	if n := idp.fetches.Load(); n > 10 {
		t.Errorf("an unknown key caused %d fetches", n)
	}
	idp.Close()
	expectSeen(t, current, "a b")
	expect(t, p.ServeWith(options).WithToken(current.Token()).Get("/query/notes"), 503, "auth_unavailable")
}

func TestClaimNamesAreExact(t *testing.T) {
	t.Parallel()
	p, idp := harness.New(t, sharedNotes), startProvider(t)
	server := p.ServeWith(runtime.ServeOptions{Auth: &runtime.AuthOptions{Issuer: idp.URL, Audience: "cindex"}})
	expectSeen(t, server.WithToken(idp.token(jwt.MapClaims{"readas": []string{"carol"}, "ActAs": []string{"carol"}})), "a b")
	expect(t, server.WithToken(idp.token(jwt.MapClaims{"aud": nil, "AUD": "cindex"})).Get("/query/notes"), 401, "invalid_token")
	expect(t, server.WithToken(idp.token(jwt.MapClaims{"sub": nil, "Sub": p.NewRoleUser("operator")})).Get("/v1/audit"), 403, "operator_required")
}

func TestEllipticKeys(t *testing.T) {
	t.Parallel()
	p, idp := harness.New(t, sharedNotes), startProvider(t)
	generate := func() *ecdsa.PrivateKey {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		must(t, err)
		return key
	}
	key := generate()
	idp.key.Store(&jose.JSONWebKey{Key: key, KeyID: "curve"})
	token := idp.sign(jwt.SigningMethodES256, key, nil)
	server := p.ServeWith(runtime.ServeOptions{Auth: &runtime.AuthOptions{Issuer: idp.URL, Audience: "cindex"}})
	expectSeen(t, server.WithToken(token), "a b")
	for _, bad := range []string{idp.sign(jwt.SigningMethodES256, generate(), nil), idp.sign(jwt.SigningMethodRS256, newKey(t), nil)} {
		expect(t, server.WithToken(bad).Get("/query/notes"), 401, "invalid_token")
	}
	pinned := p.ServeWith(runtime.ServeOptions{Auth: &runtime.AuthOptions{Issuer: idp.URL, Audience: "cindex", Algorithms: []string{"RS256"}}})
	expect(t, pinned.WithToken(token).Get("/query/notes"), 401, "invalid_token")
}
