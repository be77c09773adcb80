package config

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/cindex-project/cindex/runtime"
)

// Ledger is the [sources.ledger] table.
type Ledger struct {
	URL        string             `toml:"url"`
	Start      string             `toml:"start"`
	Parties    []string           `toml:"parties"`
	Interfaces []string           `toml:"interfaces"`
	Packages   map[string]Package `toml:"packages"`
	TokenEnv   string             `toml:"token_env"`
	TokenFile  string             `toml:"token_file"`
	OAuth2     *OAuth2            `toml:"oauth2"`
	CAFile     string             `toml:"ca_file"`
	CertFile   string             `toml:"cert_file"`
	KeyFile    string             `toml:"key_file"`
}

// Package is an entry of [sources.ledger.packages].
type Package struct {
	Name    string `toml:"name"`
	Version string `toml:"version"`
}

// OAuth2 is the [sources.ledger.oauth2] table.
type OAuth2 struct {
	TokenURL         string   `toml:"token_url"`
	ClientID         string   `toml:"client_id"`
	ClientSecretEnv  string   `toml:"client_secret_env"`
	ClientSecretFile string   `toml:"client_secret_file"`
	Audience         string   `toml:"audience"`
	Scopes           []string `toml:"scopes"`
	CAFile           string   `toml:"ca_file"`
}

// Options checks the table and reads its secrets, which therefore only `ingest ledger` needs.
func (l Ledger) Options() (options runtime.LedgerOptions, err error) {
	options = runtime.LedgerOptions{
		URL: l.URL, TLS: runtime.TLS{CAFile: l.CAFile, CertFile: l.CertFile, KeyFile: l.KeyFile},
		Parties: l.Parties, Interfaces: l.Interfaces, FromBeginning: l.Start == "beginning", Packages: map[string]runtime.Package{},
	}
	if l.Start != "" && l.Start != "active-contracts" && !options.FromBeginning {
		return options, errors.New(`start must be "active-contracts" or "beginning"`)
	}
	if l.Parties != nil && len(l.Parties) == 0 {
		return options, errors.New("parties is empty: list some, or leave it out to read as all that are allowed")
	}
	for id, described := range l.Packages {
		options.Packages[id] = runtime.Package(described)
	}
	if l.TokenEnv != "" || l.TokenFile != "" {
		options.Token = func() (string, error) { return readSecret("token", l.TokenEnv, l.TokenFile) }
	}
	if o := l.OAuth2; o != nil {
		options.OAuth2 = &runtime.OAuth2Options{TokenURL: o.TokenURL, ClientID: o.ClientID, Audience: o.Audience, Scopes: o.Scopes, CAFile: o.CAFile}
		if options.OAuth2.ClientSecret, err = readSecret("client_secret", o.ClientSecretEnv, o.ClientSecretFile); err != nil {
			return options, err
		}
	}
	return options, options.Check()
}

func readSecret(key, variable, path string) (secret string, err error) {
	if (variable == "") == (path == "") {
		return "", fmt.Errorf("give one of %s_env and %[1]s_file", key)
	}
	if secret = os.Getenv(variable); path != "" {
		if secret, err = readText(path); err != nil {
			return "", fmt.Errorf("cannot read %s_file: %w", key, err)
		}
	}
	if secret = strings.TrimSpace(secret); secret == "" {
		return "", fmt.Errorf("what %s_env or %[1]s_file names is empty or not set", key)
	}
	return secret, nil
}
