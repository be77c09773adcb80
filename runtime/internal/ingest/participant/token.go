package participant

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/cindex-project/cindex/runtime/internal/ingest/outbound"
)

// tokens gives the bearer token of each request, which is empty when none is configured.
type tokens struct {
	ready  func() (string, error)
	grant  *clientcredentials.Config
	issuer *http.Client

	mu   sync.Mutex
	held *oauth2.Token
}

func newTokens(options Options) (t *tokens, err error) {
	t = &tokens{ready: options.Token}
	if o := options.OAuth2; o != nil {
		t.grant = &clientcredentials.Config{ClientID: o.ClientID, ClientSecret: o.ClientSecret, TokenURL: o.TokenURL, Scopes: o.Scopes}
		if o.Audience != "" {
			t.grant.EndpointParams = url.Values{"audience": {o.Audience}}
		}
		t.issuer, err = outbound.TLS{CAFile: o.CAFile}.Client()
	}
	return t, err
}

func (t *tokens) configured() bool { return t.ready != nil || t.grant != nil }

func (t *tokens) get(ctx context.Context) (string, error) {
	if t.ready != nil {
		return t.ready()
	}
	if t.grant == nil {
		return "", nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.held.Valid() {
		token, err := t.grant.Token(context.WithValue(ctx, oauth2.HTTPClient, t.issuer))
		if err != nil {
			return "", issuerError(err)
		}
		t.held = token
	}
	return t.held.AccessToken, nil
}

// forget makes the next request use a new token.
func (t *tokens) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.held = nil
}

// issuerError leaves out the issuer's body, which may repeat the secret.
func issuerError(err error) error {
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return interrupted(fmt.Errorf("get a token: %w", err))
	}
	status := refused.Response.StatusCode
	err = fmt.Errorf("get a token: token_url answered %d %.40q", status, refused.ErrorCode)
	if status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
		return interrupted(err)
	}
	return fmt.Errorf("%w: check the client id and secret in [sources.ledger.oauth2]", err)
}
