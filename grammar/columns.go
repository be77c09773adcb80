package grammar

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/check"
)

func (r *reader) columns(table map[string]any) {
	switch {
	case len(table) == 0:
		r.badValue("select", "[select] has no columns", "Add one, such as: id = '.contract_id'")
		return
	case len(table) > maxColumns:
		r.badValue("select", fmt.Sprintf("[select] has %d columns, and the limit is %d", len(table), maxColumns),
			"Gather some into an object, or split the filter.")
		return
	}
	inFileOrder := func(a, b string) int { return r.file.place("select", a).Key - r.file.place("select", b).Key }
	for _, name := range slices.SortedFunc(maps.Keys(table), inFileOrder) {
		r.columnName(name, r.file.place("select", name).Key)
		r.column(name, table[name])
	}
}

func (r *reader) columnName(name string, at int) {
	switch {
	case strings.TrimSpace(name) == "":
		r.report(at, "a column name cannot be blank", "Name the column.")
	case strings.HasPrefix(name, "_"):
		r.report(at, fmt.Sprintf("the column name `%s` is reserved", name), "Only cindex's own columns start with `_`.")
	case strings.ContainsRune(name, 0):
		r.report(at, fmt.Sprintf("the column name `%s` holds NUL", name), "Remove it: PostgreSQL cannot store NUL.")
	}
}

func (r *reader) column(name string, value any) {
	at := r.file.place("select", name).Value
	switch value := value.(type) {
	case string:
		r.filter.Columns = append(r.filter.Columns, Column{Name: name, Expression: r.expression(value, check.Select, "select", name)})
	case map[string]any:
		r.report(at, fmt.Sprintf("the column `%s` is a table, not an expression", name), "Put the expression in quotes, and a name with a dot too.")
	default:
		r.report(at, fmt.Sprintf("the column `%s` is not a string", name), "Put the expression in single quotes.")
	}
}

// warnOfUnknownFields runs last, so that warnings never crowd out an error.
func (r *reader) warnOfUnknownFields() {
	for _, column := range r.filter.Columns {
		if tree := column.Expression.Tree; tree != nil && r.filter.Source != "" && !r.full() {
			r.problems(column.Expression, check.UnknownFields(r.filter.Source, tree), SeverityWarning)
		}
	}
}
