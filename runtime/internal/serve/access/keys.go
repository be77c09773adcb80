package access

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/cindex-project/cindex/runtime/internal/ingest/outbound"
)

const (
	// Keys are fetched again after keysFresh, and trusted until keysStale while that fails.
	keysFresh = 5 * time.Minute
	keysStale = time.Hour
	// Anyone can name an unknown key, so fetches are rate-limited.
	fetchEvery = 5 * time.Second
	fetchBurst = 3
)

// keySet follows the identity provider's signing keys. keyfunc parses them, holds them and picks one for a token.
// When to fetch is decided here: keyfunc's own client trusts old keys for ever, reads an answer of any size,
// lets one bad key discard the others, and cannot tell an unknown key from a provider that is down.
type keySet struct {
	issuer, url string
	client      *http.Client
	logger      *slog.Logger
	limiter     *rate.Limiter
	fetches     singleflight.Group
	held        atomic.Pointer[fetchedKeys]
	// failing is set while the last fetch failed.
	failing atomic.Bool
}

type fetchedKeys struct {
	// keys is nil before the first fetch.
	keys keyfunc.Keyfunc
	at   time.Time
}

func newKeySet(options Options, logger *slog.Logger) (*keySet, error) {
	if options.Issuer == "" || options.Audience == "" {
		return nil, errors.New("set both issuer and audience, or tokens meant for another service would be accepted")
	}
	if options.JWKSURL != "" && !isHTTP(options.JWKSURL) {
		return nil, errors.New("jwks_url must start with https:// or http://")
	}
	client, err := outbound.TLS{CAFile: options.CAFile}.Client()
	s := &keySet{issuer: options.Issuer, url: options.JWKSURL, client: client, logger: logger, limiter: rate.NewLimiter(rate.Every(fetchEvery), fetchBurst)}
	s.held.Store(&fetchedKeys{})
	return s, err
}

// find returns the key that signed a token, or a set of those that may have.
func (s *keySet) find(ctx context.Context, token *jwt.Token) (any, error) {
	held := s.held.Load()
	key, err := held.pick(token)
	if age, unknown := time.Since(held.at), err != nil; age > keysFresh || unknown {
		fetched := s.fetches.DoChan("", func() (any, error) { s.renew(ctx); return nil, nil })
		// A provider that hangs would otherwise hold up every request that the held keys can serve.
		if unknown || age > keysStale || !s.failing.Load() {
			<-fetched
			held = s.held.Load()
			key, err = held.pick(token)
		}
	}
	if time.Since(held.at) > keysStale {
		return nil, fmt.Errorf("%w: the identity provider's keys are not at hand", ErrUndecided)
	}
	return key, err
}

func (f *fetchedKeys) pick(token *jwt.Token) (any, error) {
	if f.keys == nil {
		return nil, jwkset.ErrKeyNotFound
	}
	if id, _ := token.Header[jwkset.HeaderKID].(string); id != "" {
		if key, err := f.keys.Keyfunc(token); err == nil || errors.Is(err, jwkset.ErrKeyNotFound) {
			return key, err
		}
	}
	// The token names no key, or the first of that id is for another algorithm: a provider may list one id for several.
	found, err := f.keys.Keyfunc(&jwt.Token{Header: map[string]any{"alg": token.Method.Alg()}})
	if set, _ := found.(jwt.VerificationKeySet); err == nil && len(set.Keys) == 0 {
		return nil, jwkset.ErrKeyNotFound
	}
	return found, err
}

func (s *keySet) renew(ctx context.Context) {
	if !s.limiter.Allow() {
		return
	}
	keys, err := s.download(ctx)
	if s.failing.Store(err != nil); err != nil {
		s.logger.Warn("cannot fetch the identity provider's keys", "error", err)
		return
	}
	s.held.Store(&fetchedKeys{keys, time.Now()})
}

func (s *keySet) download(ctx context.Context) (keyfunc.Keyfunc, error) {
	address, err := s.locate(ctx)
	if err != nil {
		return nil, err
	}
	var set struct{ Keys []json.RawMessage }
	if err := fetch(ctx, s.client, address, "", &set); err != nil {
		return nil, err
	}
	storage := jwkset.NewMemoryStorage()
	for _, raw := range set.Keys {
		var fields jwkset.JWKMarshal
		unread := json.Unmarshal(raw, &fields)
		if fields.USE == jwkset.UseEnc {
			continue
		}
		key, err := publicKey(fields)
		if err = cmp.Or(unread, err); err != nil {
			s.logger.Warn("passing over a key of the identity provider", "kid", fmt.Sprintf("%.100s", fields.KID), "error", err)
			continue
		}
		if err := storage.KeyWrite(ctx, key); err != nil {
			return nil, err
		}
	}
	return keyfunc.New(keyfunc.Options{Storage: storage})
}

// publicKey takes numbers as providers really spell them: with padding, in either alphabet of base64, and a modulus with leading zeros.
func publicKey(fields jwkset.JWKMarshal) (jwkset.JWK, error) {
	if fields.D != "" || fields.KTY == jwkset.KtyOct {
		return jwkset.JWK{}, errors.New("its private part is published")
	}
	for _, number := range []*string{&fields.N, &fields.E, &fields.X, &fields.Y} {
		digits, err := base64.RawURLEncoding.DecodeString(strings.NewReplacer("+", "-", "/", "_", "=", "").Replace(*number))
		if err != nil {
			return jwkset.JWK{}, err
		}
		if fields.KTY == jwkset.KtyRSA {
			digits = bytes.TrimLeft(digits, "\x00")
		}
		*number = base64.RawURLEncoding.EncodeToString(digits)
	}
	return jwkset.NewJWKFromMarshal(fields, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{SkipAll: true})
}

func (s *keySet) locate(ctx context.Context) (string, error) {
	if s.url != "" {
		return s.url, nil
	}
	var found struct {
		Issuer string `json:"issuer"`
		Keys   string `json:"jwks_uri"`
	}
	if err := fetch(ctx, s.client, strings.TrimSuffix(s.issuer, "/")+"/.well-known/openid-configuration", "", &found); err != nil {
		return "", err
	}
	if found.Issuer != s.issuer {
		return "", fmt.Errorf("discovery names the issuer %.200q: set issuer to that, with jwks_url if it is not reachable", found.Issuer)
	}
	if strings.HasPrefix(s.issuer, "https://") && !strings.HasPrefix(found.Keys, "https://") {
		return "", errors.New("discovery names keys that are not behind HTTPS: set jwks_url to accept that")
	}
	return found.Keys, nil
}
