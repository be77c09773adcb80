package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cindex-project/cindex/grammar"
)

// ParamPrefix starts the name of the variable that gives a parameter.
const ParamPrefix = "CINDEX_PARAM_"

var paramName = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)

// Params has the value of each parameter. That of a list is its JSON, which is also how a variable or a flag gives one.
type Params map[string]string

// UnmarshalTOML takes strings, and arrays of strings. The order of a list does not matter.
func (p *Params) UnmarshalTOML(table any) error {
	values, ok := table.(map[string]any)
	if !ok {
		return errors.New("`params` must be a table")
	}
	*p = Params{}
	for name, value := range values {
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		texts := make([]string, len(list))
		for i, item := range list {
			if texts[i], ok = item.(string); !ok {
				return fmt.Errorf("the parameter %s must be a string, or a list of strings", name)
			}
		}
		if isList {
			(*p)[name] = grammar.SpellList(slices.Compact(slices.Sorted(slices.Values(texts))))
		} else {
			(*p)[name] = texts[0]
		}
	}
	return nil
}

// Assignments gathers parameters that are given as NAME=VALUE. It is a flag's value.
type Assignments map[string]string

// Set adds one NAME=VALUE.
func (a Assignments) Set(text string) error {
	name, value, found := strings.Cut(text, "=")
	if !found {
		return errors.New("write a parameter as NAME=VALUE")
	}
	if err := checkParam(name, value); err != nil {
		return err
	}
	if earlier, given := a[name]; given && earlier != value {
		return fmt.Errorf("%s is given two values", name)
	}
	a[name] = value
	return nil
}

// String is empty, so that --help shows no default.
func (Assignments) String() string { return "" }

// checkParam refuses what would be stored and then silently match nothing, such
// as the carriage return that a file of variables with CRLF line ends leaves.
func checkParam(name, value string) error {
	if !paramName.MatchString(name) {
		return errors.New("a parameter's name has capital letters, digits and _, and starts with a letter")
	}
	if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
		return fmt.Errorf("the value of %s is not UTF-8, or holds a line end or another control character", name)
	}
	return nil
}

// mergeParams lays the variables, and then the flags, over the file's parameters.
func (c *Config) mergeParams(flags Assignments) error {
	variables := Assignments{}
	for _, pair := range os.Environ() {
		if assignment, ours := strings.CutPrefix(pair, ParamPrefix); ours {
			if err := variables.Set(assignment); err != nil {
				variable, _, _ := strings.Cut(pair, "=")
				return fmt.Errorf("%s: %w", variable, err)
			}
		}
	}
	merged := map[string]string{}
	for _, layer := range []map[string]string{c.Params, variables, flags} {
		maps.DeleteFunc(layer, func(_, value string) bool { return value == "" })
		maps.Copy(merged, layer)
	}
	c.Params = merged
	return nil
}
