package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ParamPrefix starts the name of the variable that gives a parameter.
const ParamPrefix = "CINDEX_PARAM_"

var paramName = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)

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
