// Package participant fills the local store from a Canton participant's JSON Ledger API v2.
package participant

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"regexp"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/ingest/outbound"
)

// Options says which participant to read, as whom, and from where.
type Options struct {
	URL string
	TLS outbound.TLS
	// Token gives a ready token, and is called for each request. It may be nil.
	Token  func() (string, error)
	OAuth2 *OAuth2

	// Parties are by default those that the token's user may read, and without a token all.
	Parties []string
	// Interfaces are read beside those of the installed filters and of the token standard.
	Interfaces []string
	// Packages is keyed by package id.
	Packages map[string]Package
	// ReadPackage reads what /v2/packages/{id} returns. Without it, other packages' version is stored as 0.0.0.
	ReadPackage func([]byte) (Package, error)

	// FromBeginning fills an empty store with the whole history, not with the active contracts.
	FromBeginning bool
	// Follow goes on past the ledger end, until the context ends.
	Follow bool
	Logger *slog.Logger
}

// OAuth2 is a client of the client-credentials grant.
type OAuth2 struct {
	TokenURL, ClientID, ClientSecret, Audience, CAFile string
	Scopes                                             []string
}

// Package is what events leave unsaid about a package id.
type Package struct{ Name, Version string }

var (
	typeName = regexp.MustCompile(`^[\w-]+(?::[\w$.]+){2}$`)
	// filterName captures the type, and the choice if there is one.
	filterName = regexp.MustCompile(`^([\w-]+(?::[\w$.]+){2})(?::([\w$]+))?$`)
)

// Check reports the first setting that cannot work. It quotes no URL, which may hold a secret.
func (o Options) Check() error {
	switch {
	case !isHTTP(o.URL):
		return errors.New("url must be the participant's JSON Ledger API, such as http://localhost:7575")
	case o.OAuth2 != nil && o.Token != nil:
		return errors.New("give a token or oauth2, not both")
	case o.OAuth2 != nil && (!isHTTP(o.OAuth2.TokenURL) || o.OAuth2.ClientID == ""):
		return errors.New("oauth2 needs a client_id, and a token_url that starts with https:// or http://")
	case slices.Contains(o.Parties, ""):
		return errors.New("parties holds an empty party")
	}
	for _, name := range o.Interfaces {
		if !typeName.MatchString(name) {
			return fmt.Errorf("interfaces holds %.100q: write it as package-name:Module:Entity", name)
		}
	}
	for id, p := range o.Packages {
		if p.Name == "" || p.Version == "" {
			return fmt.Errorf("package %.100q needs a name and a version", id)
		}
	}
	return nil
}

func isHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
}
