package plan

import (
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// The types that keys and aggregates care about.
const (
	typeNumeric = "numeric"
	typeBigint  = "bigint"
	typeInteger = "integer"
	typeTime    = "timestamptz"
	typeText    = "text"
	typeJSON    = "jsonb"
)

// nameable lists the columns that other keys of a filter may name.
func (x *Index) nameable() []catalog.Column {
	columns := slices.Clone(x.Entry.Columns)
	for _, reserved := range x.Shape.Reserved {
		if reserved.Nameable {
			columns = append(columns, catalog.Column{Name: reserved.Name, Type: reserved.Type})
		}
	}
	return columns
}

// Column finds one of the filter's own columns.
func (x *Index) Column(name string) (catalog.Column, bool) {
	i := slices.IndexFunc(x.Entry.Columns, func(c catalog.Column) bool { return c.Name == name })
	if i < 0 {
		return catalog.Column{}, false
	}
	return x.Entry.Columns[i], true
}

// A resolver looks up the columns that one key of a filter names, and collects what is wrong with them.
type resolver struct {
	filter   *grammar.Filter
	problems grammar.Diagnostics
}

func (r *resolver) refuse(path []string, hint, format string, args ...any) {
	r.problems = append(r.problems, r.filter.ErrorAtPath(path, format, args...).Suggest(hint))
}

// column finds name among the columns of owner. Given types, it must have one of them.
func (r *resolver) column(path []string, owner string, columns []catalog.Column, name string, types ...string) catalog.Column {
	i := slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Name == name })
	if i < 0 {
		names := make([]string, len(columns))
		for n, column := range columns {
			names[n] = column.Name
		}
		r.refuse(path, grammar.ChooseFrom(name, names), "%s has no column %q", owner, name)
		return catalog.Column{Name: name}
	}
	if len(types) > 0 && columns[i].Type != "" && !slices.Contains(types, columns[i].Type) {
		hint := "Give it a fitting type in [select] with " + coercions(types) + "."
		if r.filter.View != nil {
			hint = "It must be one of: " + strings.Join(types, ", ") + "."
		}
		r.refuse(path, hint, "the column %q is %s, which does not fit here", name, columns[i].Type)
	}
	return columns[i]
}

func coercions(types []string) string {
	calls := map[string]string{typeNumeric: "decimal()", typeBigint: "int()", typeTime: "time()", typeText: "party() or tostring"}
	var fitting []string
	for _, kind := range types {
		if call := calls[kind]; call != "" {
			fitting = append(fitting, call)
		}
	}
	return strings.Join(fitting, ", ")
}
