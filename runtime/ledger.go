package runtime

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/cindex-project/cindex/runtime/internal/ingest/outbound"
	"github.com/cindex-project/cindex/runtime/internal/ingest/participant"
)

// LedgerOptions says which participant to read through its JSON Ledger API v2. Only its URL is required.
type LedgerOptions struct {
	// Participant is where it is, and how to trust it.
	Participant ParticipantOptions
	// Token gives a ready bearer token. It is called for each request, so the token can be renewed.
	Token func() (string, error)
	// OAuth2 gets and renews tokens instead.
	OAuth2 *OAuth2Options

	// Parties are by default those that the token's user may read, and without a token all.
	Parties []string
	// Interfaces are read beside those of the installed filters and of the token standard.
	Interfaces []string
	// Packages describes packages by their ids, which is all that events give.
	Packages map[string]Package
	// ReadPackage describes any other package, from the bytes that the participant serves for it.
	// Without it their version is stored as 0.0.0.
	ReadPackage func(payload []byte) (Package, error)

	// FromBeginning fills an empty store with the whole history, not with the active contracts.
	FromBeginning bool
	// Follow goes on past the ledger end, until the context ends.
	Follow bool
	// Logger receives structured logs. Nil discards them.
	Logger *slog.Logger
}

// OAuth2Options describes a client of the client-credentials grant. CAFile holds the only authorities to trust for TokenURL.
type OAuth2Options struct {
	TokenURL, ClientID, ClientSecret, Audience, CAFile string
	Scopes                                             []string
}

// Package is a Daml package's name and version.
type Package struct{ Name, Version string }

// Check reports the first option that cannot work.
func (o LedgerOptions) Check() error { return o.internal().Check() }

func (o LedgerOptions) internal() participant.Options {
	p := o.Participant
	options := participant.Options{
		URL: p.URL, TLS: outbound.TLS{CAFile: p.CAFile, CertFile: p.CertFile, KeyFile: p.KeyFile},
		Token: o.Token, OAuth2: (*participant.OAuth2)(o.OAuth2), Parties: o.Parties, Interfaces: o.Interfaces,
		Packages: map[string]participant.Package{}, FromBeginning: o.FromBeginning, Follow: o.Follow,
		Logger: cmp.Or(o.Logger, slog.New(slog.DiscardHandler)),
	}
	for id, described := range o.Packages {
		options.Packages[id] = participant.Package(described)
	}
	if o.ReadPackage != nil {
		options.ReadPackage = func(payload []byte) (participant.Package, error) {
			described, err := o.ReadPackage(payload)
			return participant.Package(described), err
		}
	}
	return options
}

// IngestLedger fills the store from a participant, or continues where an earlier call stopped.
// It refuses a store that another participant or another kind of source has filled.
func (s *Store) IngestLedger(ctx context.Context, options LedgerOptions) (IngestResult, error) {
	result, err := participant.Ingest(ctx, s.store, options.internal())
	return IngestResult(result), unlessStopped(ctx, options.Follow, err)
}
