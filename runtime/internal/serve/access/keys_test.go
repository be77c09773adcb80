package access

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
)

// provider is an identity provider that answers in memory, so that its tests can run on synctest's clock.
type provider struct {
	t        *testing.T
	verifier *verifier
	// answer is the handler of the key set.
	answer  atomic.Pointer[http.HandlerFunc]
	fetches atomic.Int64
}

func withProvider(t *testing.T, test func(*testing.T, *provider)) {
	synctest.Test(t, func(t *testing.T) {
		v, err := newVerifier(Options{Issuer: "issuer", Audience: "cindex", JWKSURL: "http://127.0.0.1/keys"}, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		p := &provider{t: t, verifier: v}
		v.keys.client.Transport = p
		test(t, p)
	})
}

func (p *provider) RoundTrip(r *http.Request) (*http.Response, error) {
	p.fetches.Add(1)
	w := httptest.NewRecorder()
	(*p.answer.Load())(w, r)
	return w.Result(), nil
}

func (p *provider) answerWith(answer http.HandlerFunc) { p.answer.Store(&answer) }

func (p *provider) publish(keys ...any) {
	p.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"keys": keys})
	})
}

func newKey(id string) jose.JSONWebKey {
	_, private, _ := ed25519.GenerateKey(rand.Reader)
	return jose.JSONWebKey{Key: private, KeyID: id}
}

// expect verifies a token that key has signed.
func (p *provider) expect(key jose.JSONWebKey, want error, fetches int64) {
	p.t.Helper()
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.MapClaims{"iss": "issuer", "aud": "cindex", "exp": time.Now().Add(time.Hour).Unix()})
	token.Header["kid"] = key.KeyID
	signed, err := token.SignedString(key.Key)
	if err == nil {
		_, err = p.verifier.verify(p.t.Context(), signed)
	}
	if !errors.Is(err, want) || p.fetches.Load() != fetches {
		p.t.Errorf("key %q: %v after %d fetches, want %v after %d", key.KeyID, err, p.fetches.Load(), want, fetches)
	}
}

func TestAWithdrawnKeyEndsAtTheNextFetch(t *testing.T) {
	withProvider(t, func(_ *testing.T, p *provider) {
		key := newKey("one")
		p.publish(key.Public())
		p.expect(key, nil, 1)
		p.publish()
		time.Sleep(keysFresh)
		p.expect(key, nil, 1)
		time.Sleep(time.Second)
		p.expect(key, ErrBadToken, 2)
	})
}

func TestUnknownKeysCauseFewFetches(t *testing.T) {
	withProvider(t, func(_ *testing.T, p *provider) {
		key := newKey("new")
		p.publish()
		for n := range int64(20) {
			p.expect(key, ErrBadToken, min(n+1, fetchBurst))
		}
		p.publish(key.Public())
		time.Sleep(fetchEvery)
		p.expect(key, nil, fetchBurst+1)
	})
}

func TestCallersShareOneFetch(t *testing.T) {
	withProvider(t, func(_ *testing.T, p *provider) {
		key, release := newKey("one"), make(chan struct{})
		p.publish(key.Public())
		answer := *p.answer.Load()
		p.answerWith(func(w http.ResponseWriter, r *http.Request) { <-release; answer(w, r) })
		var callers sync.WaitGroup
		for range 10 * fetchBurst {
			callers.Go(func() { p.expect(key, nil, 1) })
		}
		synctest.Wait()
		close(release)
		callers.Wait()
	})
}

func TestHeldKeysServeWhileTheProviderFails(t *testing.T) {
	withProvider(t, func(t *testing.T, p *provider) {
		key, release := newKey("one"), make(chan struct{})
		p.publish(key.Public())
		p.expect(key, nil, 1)
		time.Sleep(2 * keysFresh)
		p.answerWith(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
		p.expect(key, nil, 2)

		// The next fetch hangs until it is released, and a look-up that waited for it would never return.
		p.answerWith(func(w http.ResponseWriter, _ *http.Request) { <-release; w.WriteHeader(http.StatusBadGateway) })
		if _, err := p.verifier.keys.find(t.Context(), jwt.New(jwt.SigningMethodEdDSA)); err != nil {
			t.Error(err)
		}
		synctest.Wait()
		p.expect(key, nil, 3)
		close(release)

		time.Sleep(keysStale)
		p.expect(key, ErrUndecided, 4)
	})
}

func TestWhichKeysAreTrusted(t *testing.T) {
	withProvider(t, func(_ *testing.T, p *provider) {
		good, leaked, encrypting, twice := newKey("good"), newKey("leaked"), newKey("encrypting"), newKey("twice")
		encrypting.Use = "enc"
		other := twice.Public()
		other.Algorithm = "ES256"
		p.publish(map[string]string{"kty": "unheard-of"}, map[string]string{"kty": "RSA"}, leaked, encrypting.Public(), other, twice.Public(), good.Public())
		p.expect(good, nil, 1)
		p.expect(twice, nil, 1)
		p.expect(jose.JSONWebKey{Key: good.Key}, nil, 1)
		p.expect(newKey("good"), ErrBadToken, 1)
		p.expect(leaked, ErrBadToken, 2)
		p.expect(encrypting, ErrBadToken, 3)
	})
}

func TestAnOversizedKeySetIsRefused(t *testing.T) {
	withProvider(t, func(_ *testing.T, p *provider) {
		key := newKey("one")
		p.publish(key.Public(), strings.Repeat("x", maxFetchBytes))
		p.expect(key, ErrUndecided, 1)
	})
}
