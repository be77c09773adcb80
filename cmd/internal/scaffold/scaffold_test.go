package scaffold

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWriteKeepsWhatIsThere(t *testing.T) {
	folder := t.TempDir()
	if err := Write(folder, nil, nil, io.Discard); err != nil {
		t.Fatal(err)
	}
	edited := filepath.Join(folder, "filters", tested+".toml")
	if err := errors.Join(os.WriteFile(edited, []byte("mine"), 0o644), os.Remove(filepath.Join(folder, "tests", tested+".records.jsonl"))); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := Write(folder, nil, nil, &out); err != nil {
		t.Fatal(err)
	}
	// The example's test would not fit the user's filter, so it is not brought back.
	if text, _ := os.ReadFile(edited); string(text) != "mine" || strings.Contains(out.String(), "created ") {
		t.Errorf("the filter is now %q, after\n%s", text, &out)
	}
}

func TestWriteDoesNotHideCindersConfiguration(t *testing.T) {
	folder := t.TempDir()
	if err := errors.Join(os.WriteFile(filepath.Join(folder, "cinder.toml"), nil, 0o600), Write(folder, nil, nil, io.Discard)); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(folder, "cindex.toml")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("cindex.toml: %v", err)
	}
}

func TestShellWord(t *testing.T) {
	for path, want := range map[string]string{"a/b-c.d": "a/b-c.d", "my project": "'my project'", "it's": `'it'\''s'`, "$HOME": "'$HOME'"} {
		if got := shellWord(path); got != want {
			t.Errorf("%s: %s, want %s", path, got, want)
		}
	}
}
