package graphql

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// These rules are a contract, stated in docs/graphql.md. Each gives different
// names different results, so that adding an index or a column renames no other.

var (
	validName    = regexp.MustCompile(`^_?[A-Za-z][A-Za-z0-9_]*$`)
	wordStart    = regexp.MustCompile(`(^|_)[a-z]`)
	alphanumeric = regexp.MustCompile(`^[A-Za-z0-9]$`)
)

// rootName relies on an index's name having no capital. So every later built-in field must have one.
func rootName(index string) string {
	if index == "contract" || index == "exercises" || index == "health" {
		return index + "Index"
	}
	return index
}

// typeName is the stem of an index's types. No built-in type may end in Row, Page, Related, Filter, Order or Change.
func typeName(index string) string {
	return wordStart.ReplaceAllStringFunc(index, func(start string) string {
		return strings.ToUpper(strings.TrimPrefix(start, "_"))
	})
}

// columnName relies on only reserved columns starting with an underscore.
func columnName(column string) string {
	if validName.MatchString(column) {
		return column
	}
	name := []byte("_x_")
	for _, r := range column {
		if alphanumeric.MatchString(string(r)) {
			name = append(name, byte(r))
		} else {
			name = fmt.Appendf(name, "_%x_", r)
		}
	}
	return string(name)
}

func relationName(index *catalog.Index, relation string) string {
	if _, taken := index.Column(relation); taken {
		return "_rel_" + relation
	}
	return relation
}
