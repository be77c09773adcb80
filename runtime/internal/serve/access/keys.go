package access

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/cindex-project/cindex/runtime/internal/ingest/outbound"
)

const (
	// Keys are fetched again after keysFresh, and trusted until keysStale while that fails.
	keysFresh = 5 * time.Minute
	keysStale = time.Hour
	// Anyone can name an unknown key, so fetches are rationed.
	fetchEvery = 5 * time.Second
	fetchBurst = 3
)

// keySet follows the identity provider's signing keys.
type keySet struct {
	issuer, url string
	client      *http.Client
	logger      *slog.Logger
	ration      *rate.Limiter
	fetches     singleflight.Group
	held        atomic.Pointer[fetchedKeys]
	// failing is set while the last fetch failed.
	failing atomic.Bool
}

type fetchedKeys struct {
	keys []jose.JSONWebKey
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
	s := &keySet{issuer: options.Issuer, url: options.JWKSURL, client: client, logger: logger, ration: rate.NewLimiter(rate.Every(fetchEvery), fetchBurst)}
	s.held.Store(&fetchedKeys{})
	return s, err
}

// find returns the keys that may have signed a token. With no id, that is all of them.
func (s *keySet) find(ctx context.Context, id, algorithm string) (jwt.VerificationKeySet, error) {
	held := s.held.Load()
	if age, unknown := time.Since(held.at), len(held.matching(id, algorithm).Keys) == 0; age > keysFresh || unknown {
		fetched := s.fetches.DoChan("", func() (any, error) { s.renew(ctx); return nil, nil })
		// A provider that hangs would otherwise hold up every request that the held keys can serve.
		if unknown || age > keysStale || !s.failing.Load() {
			<-fetched
			held = s.held.Load()
		}
	}
	if time.Since(held.at) > keysStale {
		return jwt.VerificationKeySet{}, fmt.Errorf("%w: the identity provider's keys are not at hand", ErrUndecided)
	}
	return held.matching(id, algorithm), nil
}

func (f *fetchedKeys) matching(id, algorithm string) (set jwt.VerificationKeySet) {
	for _, key := range f.keys {
		if (id == "" || key.KeyID == id) && (key.Algorithm == "" || key.Algorithm == algorithm) {
			set.Keys = append(set.Keys, key.Key)
		}
	}
	return set
}

func (s *keySet) renew(ctx context.Context) {
	if !s.ration.Allow() {
		return
	}
	keys, err := s.download(ctx)
	if s.failing.Store(err != nil); err != nil {
		s.logger.Warn("cannot fetch the identity provider's keys", "error", err)
		return
	}
	s.held.Store(&fetchedKeys{keys, time.Now()})
}

func (s *keySet) download(ctx context.Context) (keys []jose.JSONWebKey, err error) {
	address, err := s.locate(ctx)
	if err != nil {
		return nil, err
	}
	var set struct{ Keys []json.RawMessage }
	if err := fetch(ctx, s.client, address, "", &set); err != nil {
		return nil, err
	}
	for _, raw := range set.Keys {
		// A key of an unknown type must not spoil the others.
		var key jose.JSONWebKey
		if key.UnmarshalJSON(raw) == nil && key.IsPublic() && key.Use != "enc" {
			keys = append(keys, key)
		}
	}
	return keys, nil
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
