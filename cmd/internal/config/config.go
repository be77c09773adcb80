// Package config merges flags, CINDEX_* variables and the configuration file,
// in that order of precedence. Its errors never quote a value, since any value
// may hold a password.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Config is the merged configuration. Its toml tags are the file's keys.
type Config struct {
	PQSURL     string `toml:"pqs_url"`
	PQSSchema  string `toml:"pqs_schema"`
	ReplicaURL string `toml:"replica_url"`
	Log        Log    `toml:"log"`
	TLS        TLS    `toml:"tls"`
	// Auth is nil without an [auth] table. An empty table is an error, never an open server.
	Auth *Auth `toml:"auth"`
	// Params are the values of the filters' parameters. None is empty.
	Params Params `toml:"params"`

	ParticipantID string         `toml:"participant_id"`
	Webhooks      Webhooks       `toml:"webhooks"`
	Subscriptions []Subscription `toml:"subscriptions"`
	Sources       Sources        `toml:"sources"`
}

// Sources is the [sources] table: the services that `ingest` reads.
type Sources struct {
	Ledger Ledger `toml:"ledger"`
	PQS    PQS    `toml:"pqs"`
	Scan   Scan   `toml:"scan"`
}

// Setting is a value that a flag, a variable or the file can give.
type Setting struct {
	// Key is its dotted name in the file.
	Key string
	// Usage describes it in --help, with its placeholder in backquotes.
	Usage string
	// choices are its allowed values, the default first. Nil allows any.
	choices []string
	field   func(*Config) *string
}

// Settings lists every Setting.
var Settings = []Setting{
	{"pqs_url", "connect to the PQS database at `URL`", nil, func(c *Config) *string { return &c.PQSURL }},
	{"pqs_schema", "read PQS from `SCHEMA`", nil, func(c *Config) *string { return &c.PQSSchema }},
	{"replica_url", "have serve read from the streaming replica at `URL`", nil, func(c *Config) *string { return &c.ReplicaURL }},
	{"log.format", "log as `FORMAT`: text or json", []string{"text", "json"}, func(c *Config) *string { return &c.Log.Format }},
	{"log.level", "log from `LEVEL` up: debug, info, warn or error", []string{"info", "debug", "warn", "error"}, func(c *Config) *string { return &c.Log.Level }},
}

// Flag is the name of the setting's flag, without dashes in front.
func (s Setting) Flag() string { return strings.NewReplacer("_", "-", ".", "-").Replace(s.Key) }

// Variable is the name of the setting's environment variable.
func (s Setting) Variable() string {
	return "CINDEX_" + strings.ToUpper(strings.ReplaceAll(s.Key, ".", "_"))
}

// Check fails if the setting cannot have the value. Empty means not given.
func (s Setting) Check(value string) error {
	if value == "" || s.choices == nil || slices.Contains(s.choices, value) {
		return nil
	}
	return fmt.Errorf("must be one of %s", strings.Join(s.choices, ", "))
}

// Path is the file that Load reads, or empty.
func Path(flag func(name string) string) string { return cmp.Or(flag("config"), search()) }

// Load merges the configuration. flag returns a flag's value by name, or "" when
// it was not given; the flag "config" names the file. params are those of --param.
func Load(flag func(name string) string, params Assignments) (Config, error) {
	var config Config
	if path := Path(flag); path != "" {
		if err := readFile(path, &config); err != nil {
			return Config{}, err
		}
	}
	for _, setting := range Settings {
		value := setting.field(&config)
		origin, override := "--"+setting.Flag(), flag(setting.Flag())
		if override == "" {
			origin, override = setting.Variable(), os.Getenv(setting.Variable())
		}
		if err := setting.Check(override); err != nil {
			return Config{}, fmt.Errorf("%s %w", origin, err)
		}
		// A secret made from a file often ends in a newline.
		*value = strings.TrimSpace(cmp.Or(override, *value))
		if *value == "" && setting.choices != nil {
			*value = setting.choices[0]
		}
	}
	return config, cmp.Or(config.mergeParams(params), config.checkHTTP())
}

// anyURL matches the start of a URL, a JDBC one included.
var anyURL = regexp.MustCompile(`^["']?[\w+.:-]+://`)

// checkURL refuses what the driver would take for `key=value` pairs, and then
// follow to its default host instead of the one that the user named.
func checkURL(key, value string) error {
	if !anyURL.MatchString(value) || strings.HasPrefix(value, "postgres://") || strings.HasPrefix(value, "postgresql://") {
		return nil
	}
	return fmt.Errorf("%s must start with postgres:// or postgresql://, with no `jdbc:` or quote before it", key)
}

// DatabaseURL returns the connection string. It is empty when the PG* variables
// name the database. With neither it fails, where libpq would guess a local one.
func (c Config) DatabaseURL() (string, error) {
	isSet := func(name string) bool { return os.Getenv(name) != "" }
	if c.PQSURL != "" || slices.ContainsFunc([]string{"PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGSERVICE"}, isSet) {
		return c.PQSURL, cmp.Or(checkURL("pqs_url", c.PQSURL), checkURL("replica_url", c.ReplicaURL))
	}
	return "", errors.New("no PQS database is configured: pass --pqs-url, set CINDEX_PQS_URL or the PG* variables, " +
		`or put pqs_url = "postgres://…" in cindex.toml`)
}
