package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cindex-project/cindex/grammar"
)

const maxFileBytes = 1 << 20

// search returns the first configuration file that exists, or "".
func search() string {
	paths := []string{"cindex.toml", "cinder.toml"}
	folder := os.Getenv("XDG_CONFIG_HOME")
	if home, err := os.UserHomeDir(); folder == "" && err == nil {
		folder = filepath.Join(home, ".config")
	}
	if folder != "" {
		paths = append(paths, filepath.Join(folder, "cindex", "config.toml"), filepath.Join(folder, "cinder", "config.toml"))
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

func readFile(path string, config *Config) error {
	text, err := readText(path)
	if err != nil {
		return fmt.Errorf("cannot read the configuration: %w", err)
	}
	meta, err := toml.Decode(text, config)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return fmt.Errorf("%s:%d:%d: this is not valid TOML. %s", path, syntax.Position.Line, syntax.Position.Col, advice(text, syntax.Position.Start))
	}
	if err != nil {
		return fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return document{path, text}.check(config, meta.Undecoded())
}

// advice stands in for the parser's own message, which quotes text that may be a password.
func advice(text string, offset int) string {
	return cmp.Or(grammar.TOMLHint(text, offset), "Check that the file is UTF-8, that text is in 'quotes' and that no key is repeated.")
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("%s is larger than 1 MiB", path)
	}
	return string(data), nil
}
