package runtime

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/ingest/outbound"
	"github.com/cindex-project/cindex/runtime/internal/serve/access"
)

// AuthOptions says which tokens a server accepts. Every token needs an expiry.
type AuthOptions struct {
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
	// CORSOrigins are the sites, such as "https://app.example.com", whose pages may call the server.
	CORSOrigins []string
	// Participant, if it has a URL, is asked for the rights of every token's user.
	Participant ParticipantOptions
}

// ParticipantOptions says how to reach a participant's JSON Ledger API.
type ParticipantOptions struct {
	URL string
	// CAFile holds the only authorities to trust. CertFile and KeyFile are for mutual TLS.
	CAFile, CertFile, KeyFile string
}

func (d *Database) gate(o AuthOptions) (*access.Gate, error) {
	for _, origin := range o.CORSOrigins {
		parsed, err := url.Parse(origin)
		if err != nil || parsed.Host == "" || origin != strings.ToLower(parsed.Scheme+"://"+parsed.Host) || strings.Contains(origin, "*") {
			return nil, fmt.Errorf("[auth]: cors_origins has %q: write a site as https://app.example.com, with no path or wildcard", origin)
		}
	}
	p := o.Participant
	return access.NewGate(d.pool, d.options.Logger, access.Options{
		Issuer: o.Issuer, Audience: o.Audience, JWKSURL: o.JWKSURL, CAFile: o.CAFile, Algorithms: o.Algorithms, Secret: o.HS256Secret,
		Participant: access.ParticipantOptions{URL: p.URL, TLS: outbound.TLS{CAFile: p.CAFile, CertFile: p.CertFile, KeyFile: p.KeyFile}},
	})
}
