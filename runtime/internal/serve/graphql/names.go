package graphql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

// These rules are a contract, stated in docs/graphql.md. Each gives different
// names different results, so that adding an index or a column renames no other.

var (
	validName    = regexp.MustCompile(`^_?[A-Za-z][A-Za-z0-9_]*$`)
	alphanumeric = regexp.MustCompile(`^[A-Za-z0-9]$`)
)

// rootName relies on an index's name having no capital. So every later built-in field must have one.
func rootName(index string) string {
	if index == "contract" || index == "exercises" || index == "health" {
		return index + "Index"
	}
	return index
}

// No built-in type may end as one of an index's does in index.graphql.tmpl, and none of those endings in another.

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

// apart returns one of our names as it is listed beside a table's columns. Generators for Go drop the
// underscore and raise the first letter, so it gains an underscore at its end for as long as a column would then have the same.
func (t *table) apart(ours string) string {
	fold := func(name string) string {
		name = strings.TrimLeft(name, "_")
		return strings.ToUpper(name[:1]) + name[1:]
	}
	collides := func(name string) bool { return !strings.HasPrefix(name, "_") && fold(columnName(name)) == fold(ours) }
	for strings.HasPrefix(ours, "_") && (slices.ContainsFunc(t.Columns, func(c catalog.Column) bool { return collides(c.Name) }) ||
		slices.ContainsFunc(t.Relations, func(r catalog.Relation) bool { return collides(r.Name) })) {
		ours += "_"
	}
	return ours
}

func relationName(index *catalog.Index, relation string) string {
	if _, taken := index.Column(relation); taken {
		return "_rel_" + relation
	}
	return relation
}
