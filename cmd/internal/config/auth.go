package config

import (
	"errors"
	"os"
	"strings"

	"github.com/cindex-project/cindex/runtime"
)

// TLS is the [tls] table: the server's own certificate.
type TLS struct {
	CertFile string `toml:"cert_file"`
	KeyFile  string `toml:"key_file"`
}

// Auth is the [auth] table.
type Auth struct {
	Issuer          string      `toml:"issuer"`
	Audience        string      `toml:"audience"`
	JWKSURL         string      `toml:"jwks_url"`
	CAFile          string      `toml:"ca_file"`
	Algorithms      []string    `toml:"algorithms"`
	HS256SecretEnv  string      `toml:"hs256_secret_env"`
	HS256WithoutExp bool        `toml:"hs256_without_exp"`
	CORSOrigins     []string    `toml:"cors_origins"`
	Participant     Participant `toml:"participant"`
}

// Participant is the [auth.participant] table.
type Participant struct {
	URL      string `toml:"url"`
	CAFile   string `toml:"ca_file"`
	CertFile string `toml:"cert_file"`
	KeyFile  string `toml:"key_file"`
}

// Options reads the secret from its variable, which therefore only the server needs.
func (a Auth) Options() (*runtime.AuthOptions, error) {
	secret := strings.TrimRight(os.Getenv(a.HS256SecretEnv), "\r\n")
	if a.HS256SecretEnv != "" && secret == "" {
		return nil, errors.New("[auth]: the environment variable that hs256_secret_env names is empty or not set")
	}
	p := a.Participant
	return &runtime.AuthOptions{
		Issuer: a.Issuer, Audience: a.Audience, JWKSURL: a.JWKSURL, CAFile: a.CAFile, Algorithms: a.Algorithms,
		HS256Secret: secret, HS256WithoutExpiry: a.HS256WithoutExp, CORSOrigins: a.CORSOrigins,
		Participant: runtime.ParticipantOptions{URL: p.URL, TLS: runtime.TLS{CAFile: p.CAFile, CertFile: p.CertFile, KeyFile: p.KeyFile}},
	}, nil
}
