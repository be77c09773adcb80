package config

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"github.com/cindex-project/cindex/cmd/internal/spelling"
)

// JSONSchema describes the file to editors.
//
//go:embed config.schema.json
var JSONSchema string

// maxProblems bounds the report on a file that is not a configuration at all.
const maxProblems = 20

// document is a configuration file that is known to be valid TOML.
type document struct{ path, text string }

// check reports unknown keys and disallowed values, all in one error.
func (d document) check(config *Config, unknown []toml.Key) error {
	var problems []error
	var table toml.Key
	for _, key := range unknown {
		if table != nil && len(key) >= len(table) && slices.Equal(key[:len(table)], table) {
			continue // An unknown table is one mistake, whatever it holds.
		}
		table = key
		hint := spelling.Hint(key.String(), knownKeys(reflect.TypeFor[Config](), ""))
		if problems = append(problems, fmt.Errorf("%s: unknown key `%s`%s", d.position(key), key, hint)); len(problems) == maxProblems {
			break
		}
	}
	for _, setting := range Settings {
		if err := setting.Check(*setting.field(config)); err != nil {
			problems = append(problems, fmt.Errorf("%s: `%s` %w", d.position(strings.Split(setting.Key, ".")), setting.Key, err))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(config.Params)) {
		if err := checkParam(name, config.Params[name]); err != nil && len(problems) < maxProblems {
			problems = append(problems, fmt.Errorf("%s: %w", d.position(toml.Key{"params", name}), err))
		}
	}
	return errors.Join(append(problems, d.checkSubscriptions(config.Subscriptions)...)...)
}

func knownKeys(table reflect.Type, prefix string) (keys []string) {
	for field := range table.Fields() {
		key := prefix + field.Tag.Get("toml")
		keys = append(keys, key)
		inner := field.Type
		if inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct {
			keys = append(keys, knownKeys(inner, key+".")...)
		}
	}
	return keys
}

// position returns "path:line:column" for a key, or the path alone.
func (d document) position(key toml.Key) string {
	lines, line := strings.Split(d.text, "\n"), d.line(key)
	if line < 1 || line > len(lines) {
		return d.path
	}
	text := lines[line-1]
	before := text[:max(0, strings.Index(text, key[len(key)-1]))]
	return fmt.Sprintf("%s:%d:%d", d.path, line, utf8.RuneCountInString(before)+1)
}

// line returns the key's line, or 0. The TOML library reveals positions only in
// errors, so the key's value is decoded into a type that refuses everything.
func (d document) line(key toml.Key) int {
	var value toml.Primitive
	meta, err := toml.Decode(d.text, &value)
	if err != nil {
		return 0
	}
	for _, name := range key {
		var table map[string]toml.Primitive
		if meta.PrimitiveDecode(value, &table) != nil {
			return 0
		}
		value = table[name]
	}
	refused, _ := errors.AsType[toml.ParseError](meta.PrimitiveDecode(value, &refusal{}))
	return refused.Position.Line
}

type refusal struct{}

func (*refusal) UnmarshalTOML(any) error { return errors.ErrUnsupported }
