package config

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/cindex-project/cindex/runtime"
)

// PQS is the table [sources.pqs].
type PQS struct {
	URL    string `toml:"url"`
	URLEnv string `toml:"url_env"`
	Schema string `toml:"schema"`
}

// Options reads the URL from its variable, which therefore only `ingest pqs` needs.
func (p PQS) Options() (runtime.CopyOptions, error) {
	url := strings.TrimSpace(cmp.Or(p.URL, os.Getenv(p.URLEnv)))
	if url == "" || p.URL != "" && p.URLEnv != "" {
		return runtime.CopyOptions{}, errors.New("[sources.pqs] needs the PQS to copy: give either url, or url_env with the name of a variable that is set")
	}
	return runtime.CopyOptions{URL: url, Schema: p.Schema}, checkURL("sources.pqs.url", url)
}
