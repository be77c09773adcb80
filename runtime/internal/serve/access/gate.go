package access

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// The ways in which Identify denies. The text of an error that wraps ErrBadToken
// or ErrNoRights may be shown to the caller, and holds nothing of the token.
var (
	ErrBadToken  = errors.New("the token is refused")
	ErrNoRights  = errors.New("the participant does not accept this user or its token")
	ErrUndecided = errors.New("the token or its rights cannot be checked now")
)

// Options says which callers a server accepts.
type Options struct {
	// Issuer and Audience must match a token's. Only with HS256Secret alone may they be empty.
	Issuer, Audience string
	// JWKSURL holds the signing keys. When it is empty, discovery finds it from Issuer.
	JWKSURL string
	// CAFile holds the only authorities to trust for the identity provider.
	CAFile string
	// Algorithms narrows the public-key algorithms, such as to "RS256".
	Algorithms []string
	// HS256Secret, if not empty, also accepts tokens signed with it. It is for test networks.
	HS256Secret string
	// HS256WithoutExpiry accepts such a token with no expiry, which every other token needs.
	HS256WithoutExpiry bool
	// CORSOrigins are the sites, such as "https://app.example.com", whose pages may call the server.
	CORSOrigins []string
	// Participant, if it has a URL, is asked for the rights of every token's user.
	Participant ParticipantOptions
}

// Gate turns tokens into callers. It is safe for concurrent use.
type Gate struct {
	verifier    *verifier
	participant *participant // nil when none is configured
	db          pg.Querier
}

// NewGate returns a gate that reads roles from db. It calls no other service until a token needs it.
func NewGate(db pg.Querier, logger *slog.Logger, options Options) (*Gate, error) {
	for i, origin := range options.CORSOrigins {
		parsed, err := url.Parse(origin)
		if err != nil || parsed.Host == "" || origin != strings.ToLower(parsed.Scheme+"://"+parsed.Host) || strings.Contains(origin, "*") {
			return nil, fmt.Errorf("[auth]: entry %d of cors_origins is not a site: write it as https://app.example.com, with no path or wildcard", i+1)
		}
	}
	gate := &Gate{db: db}
	var err error
	if gate.verifier, err = newVerifier(options, logger); err != nil {
		return nil, fmt.Errorf("[auth]: %w", err)
	}
	if options.Participant != (ParticipantOptions{}) {
		if gate.participant, err = newParticipant(options.Participant); err != nil {
			return nil, fmt.Errorf("[auth.participant]: %w", err)
		}
	}
	return gate, nil
}

// Identify returns the caller that a raw token stands for: its claims, its user's
// rights and its roles together. With an error, the caller has at most a Subject.
// A stream should call it again now and then, and end at the caller's Expires.
func (g *Gate) Identify(ctx context.Context, token string) (query.Caller, error) {
	claims, err := g.verifier.verify(ctx, token)
	if err != nil {
		return query.Caller{}, err
	}
	denied := query.Caller{Subject: claims.Subject}
	scope, operator, err := rolesOf(ctx, g.db, claims.Subject)
	if err != nil {
		return denied, err
	}
	if g.participant != nil {
		rights, err := g.participant.scope(ctx, claims.Subject, token)
		if err != nil {
			return denied, err
		}
		scope = scope.Or(rights)
	}
	scope = scope.Or(query.Parties(claims.parties()...))
	return query.Caller{Subject: claims.Subject, Scope: scope, Operator: operator, Expires: claims.ExpiresAt.Time}, nil
}
