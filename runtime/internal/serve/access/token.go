package access

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	exact "github.com/go-jose/go-jose/v4/json"
	"github.com/golang-jwt/jwt/v5"
)

// clockSkew is how early a token may be used. None may be used late.
const clockSkew = 30 * time.Second

// endlessLifetime is how long a stream lasts that was opened with a token that has no expiry.
const endlessLifetime = 24 * time.Hour

var publicKeyAlgorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

type partyClaims struct {
	ReadAs jwt.ClaimStrings `json:"readAs"`
	ActAs  jwt.ClaimStrings `json:"actAs"`
}

type claims struct {
	jwt.RegisteredClaims
	partyClaims
	Ledger partyClaims `json:"https://daml.com/ledger-api"`
}

// UnmarshalJSON tells capitals apart, as encoding/json does not: a claim named Sub or readas is somebody else's.
func (c *claims) UnmarshalJSON(data []byte) error {
	type fields claims
	return exact.Unmarshal(data, (*fields)(c))
}

func (c *claims) parties() []string {
	return slices.Concat(c.ReadAs, c.ActAs, c.Ledger.ReadAs, c.Ledger.ActAs)
}

// Validate is called by the parser, after its own checks.
func (c *claims) Validate() error {
	if c.ExpiresAt != nil && !time.Now().Before(c.ExpiresAt.Time) {
		return jwt.ErrTokenExpired
	}
	// PostgreSQL's text cannot hold a NUL.
	if strings.ContainsRune(c.Subject+strings.Join(c.parties(), ""), 0) {
		return jwt.ErrTokenMalformed
	}
	return nil
}

type verifier struct {
	parser *jwt.Parser
	secret []byte
	keys   *keySet // nil when only HS256 is accepted
	// endless accepts an HS256 token with no expiry.
	endless bool
}

func newVerifier(options Options, logger *slog.Logger) (*verifier, error) {
	v := &verifier{secret: []byte(options.HS256Secret), endless: options.HS256WithoutExpiry}
	algorithms, err := pinnedAlgorithms(options)
	if err != nil {
		return nil, err
	}
	if hasProvider(options) {
		if v.keys, err = newKeySet(options, logger); err != nil {
			return nil, err
		}
	}
	checks := []jwt.ParserOption{jwt.WithValidMethods(algorithms), jwt.WithLeeway(clockSkew), jwt.WithIssuer(options.Issuer)}
	if options.Audience != "" {
		checks = append(checks, jwt.WithAudience(options.Audience))
	}
	v.parser = jwt.NewParser(checks...)
	return v, nil
}

func hasProvider(options Options) bool { return options.JWKSURL != "" || isHTTP(options.Issuer) }

// pinnedAlgorithms is never empty, which the parser would take to allow any.
func pinnedAlgorithms(options Options) (algorithms []string, err error) {
	for _, name := range options.Algorithms {
		if !slices.Contains(publicKeyAlgorithms, name) {
			return nil, fmt.Errorf("algorithms may hold only %s; hs256_secret_env allows HS256", strings.Join(publicKeyAlgorithms, ", "))
		}
	}
	if hasProvider(options) {
		if algorithms = slices.Clone(options.Algorithms); len(algorithms) == 0 {
			algorithms = slices.Clone(publicKeyAlgorithms)
		}
	}
	if options.HS256Secret != "" {
		algorithms = append(algorithms, "HS256")
	} else if options.HS256WithoutExpiry {
		return nil, errors.New("hs256_without_exp needs hs256_secret_env")
	}
	if len(algorithms) == 0 {
		return nil, errors.New("no token could be checked: set issuer to a URL, or set jwks_url or hs256_secret_env")
	}
	return algorithms, nil
}

func (v *verifier) verify(ctx context.Context, raw string) (*claims, error) {
	var found claims
	token, err := v.parser.ParseWithClaims(raw, &found, func(token *jwt.Token) (any, error) {
		if token.Method == jwt.SigningMethodHS256 {
			return v.secret, nil
		}
		return v.keys.find(ctx, token)
	})
	if err == nil && found.ExpiresAt == nil {
		if found.ExpiresAt = jwt.NewNumericDate(time.Now().Add(endlessLifetime)); !v.endless || token.Method != jwt.SigningMethodHS256 {
			err = jwt.ErrTokenRequiredClaimMissing
		}
	}
	switch {
	case err == nil:
		return &found, nil
	case errors.Is(err, ErrUndecided):
		return nil, err
	}
	return nil, fmt.Errorf("%w: %s", ErrBadToken, fault(err))
}

// fault uses fixed words, because the parser's own can quote the token.
func fault(err error) string {
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return "it is not a well-formed JWT"
	case errors.Is(err, jwt.ErrTokenExpired):
		return "it has expired"
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return "it is not valid yet"
	case errors.Is(err, jwt.ErrTokenInvalidAudience):
		return "it is for another audience"
	case errors.Is(err, jwt.ErrTokenInvalidIssuer):
		return "it is from another issuer"
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return "it lacks exp, iss or aud"
	}
	return "it is not signed with an accepted key and algorithm"
}
