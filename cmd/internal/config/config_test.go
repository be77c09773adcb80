package config

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// isolate gives the test an empty working folder, home and environment.
func isolate(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("HOME", "home")
	for _, name := range []string{"XDG_CONFIG_HOME", "PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGSERVICE"} {
		t.Setenv(name, "")
	}
	for _, setting := range Settings {
		t.Setenv(setting.Variable(), "")
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

type flags map[string]string

func (f flags) get(name string) string { return f[name] }

func wantURL(t *testing.T, given flags, want string) {
	t.Helper()
	if config, err := Load(given.get, nil); err != nil || config.PQSURL != want {
		t.Errorf("got %q, %v; want %q", config.PQSURL, err, want)
	}
}

func TestEachSourceBeatsTheOneBefore(t *testing.T) {
	isolate(t)
	wantURL(t, nil, "")
	add := func(path string) { write(t, path, "pqs_url = '"+path+"'") }
	add("home/.config/cindex/config.toml")
	wantURL(t, nil, "home/.config/cindex/config.toml")
	t.Setenv("XDG_CONFIG_HOME", "xdg")
	for _, path := range []string{"xdg/cinder/config.toml", "xdg/cindex/config.toml", "cinder.toml", "cindex.toml"} {
		add(path)
		wantURL(t, nil, path)
	}
	add("named.toml")
	wantURL(t, flags{"config": "named.toml"}, "named.toml")
	t.Setenv("CINDEX_PQS_URL", "variable")
	wantURL(t, flags{"config": "named.toml"}, "variable")
	wantURL(t, flags{"pqs-url": "flag"}, "flag")
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"BOM and CRLF": "\ufeff# 設定\r\n\r\npqs_url = 'é'\r\n",
		"UTF-16":       "\xff\xfep\x00q\x00s\x00_\x00u\x00r\x00l\x00=\x00'\x00\xe9\x00'\x00",
	} {
		t.Run(name, func(t *testing.T) {
			isolate(t)
			write(t, "cindex.toml", text)
			wantURL(t, nil, "é")
		})
	}
}

func TestMistakesAreLocatedAndQuoteNoValue(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"\ufeff\r\n  pqs_uri = 'secret'\r\n", "cindex.toml:2:3: unknown key `pqs_uri`; did you mean `pqs_url`?"},
		{"[log]\nlevl = 'secret'", "cindex.toml:2:1: unknown key `log.levl`; did you mean `log.level`?"},
		{"a = 1\n[logs]\nlevel = 'secret'", "cindex.toml:1:1: unknown key `a`\ncindex.toml:2:2: unknown key `logs`; did you mean `log`?"},
		{"[[things]]\nx = 'secret'", "cindex.toml:1:3: unknown key `things`"},
		{"[log]\nformat = 'secret'", "cindex.toml:2:1: `log.format` must be one of text, json"},
		{"pqs_url = secret", "cindex.toml:1:11: this is not valid TOML"},
		{"pqs_url =\u00a0'secret'", "no-break space"},
		{"pqs_url = “secret”", "curly quote"},
		{"```toml\npqs_url = 'secret'\n```", "backquotes"},
		{"# mine\rpqs_url = 'secret'\r", "CR alone"},
		{"pqs_url = ['secret']", `cindex.toml: line 1 (last key "pqs_url"): incompatible types`},
		{strings.Repeat("# secret\n", maxFileBytes/8), "larger than 1 MiB"},
	} {
		t.Run(c.want, func(t *testing.T) {
			isolate(t)
			write(t, "cindex.toml", c.text)
			_, err := Load(flags{}.get, nil)
			if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestBadOverridesNameTheirSource(t *testing.T) {
	isolate(t)
	if _, err := Load(flags{"config": "absent.toml"}.get, nil); err == nil || !strings.Contains(err.Error(), "absent.toml") {
		t.Errorf("a missing file gave %v", err)
	}
	t.Setenv("CINDEX_LOG_LEVEL", "loud")
	if _, err := Load(flags{}.get, nil); err == nil || !strings.HasPrefix(err.Error(), "CINDEX_LOG_LEVEL must be") {
		t.Errorf("a bad variable gave %v", err)
	}
}

func TestDatabaseURLNeverGuesses(t *testing.T) {
	isolate(t)
	if _, err := (Config{}).DatabaseURL(); err == nil {
		t.Error("no error without a URL or PG* variables")
	}
	t.Setenv("PGDATABASE", "pqs")
	if url, err := (Config{}).DatabaseURL(); url != "" || err != nil {
		t.Errorf("with PGDATABASE: got %q, %v", url, err)
	}
}

func TestURLsAsPeoplePasteThem(t *testing.T) {
	isolate(t)
	t.Setenv("CINDEX_PQS_URL", "postgres://db/pqs\r\n")
	wantURL(t, nil, "postgres://db/pqs")
	for url, valid := range map[string]bool{
		"postgresql://db/pqs":                      true,
		"host=db password=a://secret":              true,
		"jdbc:postgresql://db/pqs?password=secret": false,
		"postgresql+psycopg://u:secret@db/pqs":     false,
		`"postgres://db/pqs?password=secret"`:      false,
	} {
		for _, config := range []Config{{PQSURL: url}, {PQSURL: "host=db", ReplicaURL: url}} {
			if _, err := config.DatabaseURL(); (err == nil) != valid || err != nil && strings.Contains(err.Error(), "secret") {
				t.Errorf("%s: got %v", url, err)
			}
		}
	}
}

func TestParametersMergeByName(t *testing.T) {
	isolate(t)
	write(t, "cindex.toml", "[params]\r\nA = 'file'\r\nB = 'file'\r\nC = 'file'\r\nD = ''\r\n")
	t.Setenv("CINDEX_PARAM_A", "")
	t.Setenv("CINDEX_PARAM_B", "a=b")
	t.Setenv("CINDEX_PARAM_C", "variable")
	config, err := Load(flags{}.get, Assignments{"C": "flag"})
	if want := map[string]string{"A": "file", "B": "a=b", "C": "flag"}; err != nil || !maps.Equal(config.Params, want) {
		t.Errorf("got %v, %v", config.Params, err)
	}
	t.Setenv("CINDEX_PARAM_B", "alice\r")
	if _, err := Load(flags{}.get, nil); err == nil || !strings.Contains(err.Error(), "CINDEX_PARAM_B: the value of B") {
		t.Errorf("a carriage return gave %v", err)
	}
	write(t, "cindex.toml", "[params]\nmy_party = 'alice'\n")
	if _, err := Load(flags{}.get, nil); err == nil || !strings.Contains(err.Error(), "cindex.toml:2:1: a parameter's name") {
		t.Errorf("a lower-case name gave %v", err)
	}
}
