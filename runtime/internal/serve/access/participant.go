package access

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/cindex-project/cindex/runtime/internal/ingest/outbound"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

const (
	rightsLifetime  = 5 * time.Second
	maxCachedRights = 4096
)

// ParticipantOptions says where to look up a user's rights.
type ParticipantOptions struct {
	// URL is that of the JSON Ledger API.
	URL string
	TLS outbound.TLS
}

// participant asks with the caller's own token, so cindex needs no admin right,
// and the participant itself refuses a deactivated user.
type participant struct {
	url     string
	client  *http.Client
	lookups singleflight.Group
	// cache is keyed by a token's digest: another token of the same user may be one that the participant refuses.
	cache *lru.Cache[string, rights]
}

type rights struct {
	scope query.Scope
	err   error
	at    time.Time
}

func newParticipant(options ParticipantOptions) (*participant, error) {
	if !isHTTP(options.URL) {
		return nil, errors.New("url must start with https:// or http://")
	}
	if options.TLS != (outbound.TLS{}) && !strings.HasPrefix(options.URL, "https:") {
		return nil, errors.New("certificates are configured, so url must start with https://")
	}
	client, err := options.TLS.Client()
	if err != nil {
		return nil, err
	}
	cache, err := lru.New[string, rights](maxCachedRights)
	return &participant{url: strings.TrimSuffix(options.URL, "/"), client: client, cache: cache}, err
}

func (p *participant) scope(ctx context.Context, user, token string) (query.Scope, error) {
	if user == "" {
		return query.Scope{}, fmt.Errorf("%w: the token has no sub", ErrNoRights)
	}
	key := fmt.Sprintf("%x", sha256.Sum256([]byte(token)))
	if known, ok := p.cache.Get(key); ok && time.Since(known.at) < rightsLifetime {
		return known.scope, known.err
	}
	scope, err, _ := p.lookups.Do(key, func() (any, error) {
		scope, err := p.lookUp(ctx, user, token)
		if !errors.Is(err, ErrUndecided) {
			p.cache.Add(key, rights{scope, err, time.Now()})
		}
		return scope, err
	})
	return scope.(query.Scope), err
}

func (p *participant) lookUp(ctx context.Context, user, token string) (query.Scope, error) {
	var answer struct {
		Rights []struct {
			Kind struct {
				CanReadAs, CanActAs, CanReadAsAnyParty, CanActAsAnyParty *struct{ Value struct{ Party string } }
			}
		}
	}
	err := fetch(ctx, p.client, p.url+"/v2/users/"+url.PathEscape(user)+"/rights", token, &answer)
	switch status, _ := errors.AsType[statusError](err); {
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusNotFound:
		return query.Scope{}, ErrNoRights
	case err != nil:
		return query.Scope{}, fmt.Errorf("%w: %w", ErrUndecided, err)
	}
	var parties []string
	for _, right := range answer.Rights {
		switch kind := right.Kind; {
		case kind.CanReadAsAnyParty != nil, kind.CanActAsAnyParty != nil:
			return query.Everything(), nil
		case kind.CanReadAs != nil:
			parties = append(parties, kind.CanReadAs.Value.Party)
		case kind.CanActAs != nil:
			parties = append(parties, kind.CanActAs.Value.Party)
		}
	}
	return query.Parties(parties...), nil
}
