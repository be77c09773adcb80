package plan

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// View is a SQL view. Its entry is whole once Link has found its inputs.
type View struct {
	Filter *grammar.Filter
	Entry  catalog.Entry
	// linking is set while its inputs are being linked.
	linking bool
}

// NewView begins the plan of a filter that has a View.
func NewView(filter *grammar.Filter) *View {
	declared := filter.View
	view := &catalog.View{
		Query: declared.Query, Unbound: declared.Unbound, Tables: declared.Tables, Per: declared.Per, Key: declared.Key, VisibleTo: declared.VisibleTo, Silent: declared.Silent,
		RecomputeAt: declared.RecomputeAt, ExpectsEmpty: declared.ExpectsEmpty, ReadsMissing: declared.ReadsMissing,
	}
	for _, input := range declared.Inputs {
		view.Inputs = append(view.Inputs, catalog.Input(input))
	}
	for _, name := range slices.Sorted(slices.Values(declared.Requires)) {
		if !slices.ContainsFunc(view.Inputs, func(input catalog.Input) bool { return input.Name == name }) {
			view.Requires = append(view.Requires, name)
		}
	}
	slices.SortFunc(view.Inputs, func(a, b catalog.Input) int { return cmp.Compare(a.Name, b.Name) })
	v := &View{Filter: filter, Entry: catalog.Entry{
		Name: filter.Name, Source: string(filter.Source), Version: filter.Version, OnError: string(filter.OnError), Parameters: filter.Parameters, View: view,
	}}
	v.Entry.ListParameters, v.Entry.TextParameters = filter.ParameterUses()
	return v
}

// ViewDefinition names a view's definition. As for an index, what is hashed must never change.
func ViewDefinition(entry catalog.Entry) string {
	lineage := cmp.Or(entry.Lineage, entry.Name)
	firstName, _, _ := strings.Cut(lineage, ".")
	return storageName(firstName, []string{lineage, entry.Source, entry.View.Meaning})
}

func (v *View) addColumn(r *resolver, path []string, name, columnType string) {
	switch {
	case slices.Contains(systemColumns, name):
		r.refuse(path, "Rename it.", "PostgreSQL keeps the name %q for itself", name)
	case slices.ContainsFunc(v.Entry.Columns, func(c catalog.Column) bool { return c.Name == name }):
		r.refuse(path, "Its columns are those of `per`, then [columns], then the running totals. Remove or rename one.", "the view would have two columns named %q", name)
	}
	v.Entry.Columns = append(v.Entry.Columns, catalog.Column{Name: name, Type: columnType})
}

// keyTypes are those that can tell a view's rows apart.
var keyTypes = append([]string{typeInteger}, scalarTypes...)

// finish plans what follows from the types of `per`.
func (v *View) finish(r *resolver, perTypes []string) {
	view := v.Entry.View
	for i, name := range view.Per {
		v.addColumn(r, []string{"per"}, name, perTypes[i])
	}
	for _, column := range v.Filter.View.Columns {
		v.addColumn(r, []string{"columns", column.Name}, column.Name, column.Type)
	}
	for _, name := range view.Key {
		r.column([]string{"key"}, v.Entry.Name, v.Entry.Columns, name, keyTypes...)
	}
	var viewer []string
	if view.VisibleTo != "" {
		viewer = []string{view.VisibleTo}
		if column := r.column([]string{"visible_to"}, v.Entry.Name, v.Entry.Columns, view.VisibleTo, typeText); column.Type != "" && view.Stored() && !slices.Contains(view.Per, column.Name) {
			r.refuse([]string{"visible_to"}, "Add it to `per`, so that each party has rows of its own.", "visible_to names %q, which is not in `per`", column.Name)
		}
	}
	identity := distinct(slices.Concat(view.Per, view.Key))
	if view.Stored() {
		identity = distinct(slices.Concat(viewer, identity))
		addIndex(&v.Entry, identity)
	}
	v.Entry.Shape = catalog.Shape{Name: v.Entry.Source, Columns: []catalog.Column{}, Order: identity}
	v.planRunning(r)
	for _, columns := range v.Filter.Indexes {
		for _, name := range columns {
			r.column([]string{"indexes"}, v.Entry.Name, v.Entry.Columns, name, keyTypes...)
		}
		addIndex(&v.Entry, columns)
	}
	if view.RecomputeAt != "" {
		r.column([]string{"recompute_at"}, v.Entry.Name, v.Entry.Columns, view.RecomputeAt, typeTime)
		addIndex(&v.Entry, []string{view.RecomputeAt})
	}
	deciding, _ := json.Marshal([]any{view.Inputs, view.Requires, view.Tables, view.Per, view.Key, view.VisibleTo, view.Running}) // Strings always marshal.
	parts := []string{v.Filter.View.Canonical, string(deciding)}
	for _, column := range v.Entry.Columns {
		parts = append(parts, column.Name, column.Type)
	}
	view.Meaning = storageName("query", parts)
}

func (v *View) planRunning(r *resolver) {
	declared, view, columns := v.Filter.View.Running, v.Entry.View, v.Entry.Columns
	if declared == nil {
		return
	}
	at := func(keys ...string) []string { return append([]string{"running"}, keys...) }
	for _, name := range declared.GroupBy {
		r.column(at("group_by"), v.Entry.Name, columns, name, keyTypes...)
	}
	if view.VisibleTo != "" && !slices.Contains(declared.GroupBy, view.VisibleTo) {
		r.refuse(at("group_by"), "Add it, so that a party's totals count only its own rows.", "running.group_by lacks %q, the column of visible_to", view.VisibleTo)
	}
	r.column(at("order_by"), v.Entry.Name, columns, declared.OrderBy[0], typeBigint, typeInteger, typeNumeric, typeTime)
	for _, name := range declared.OrderBy[1:] {
		r.column(at("order_by"), v.Entry.Name, columns, name, keyTypes...)
	}
	rest := slices.DeleteFunc(slices.Clone(v.Entry.Shape.Order), func(name string) bool { return slices.Contains(declared.GroupBy, name) })
	view.Running = &catalog.Running{GroupBy: declared.GroupBy, OrderBy: distinct(slices.Concat(declared.OrderBy, rest))}
	for _, value := range declared.Values {
		path, totalType := at("values", value.Name), typeBigint
		if value.Function == "sum" {
			totalType = typeNumeric
			r.column(path, v.Entry.Name, columns, value.Column, typeNumeric, typeBigint, typeInteger)
		} else if value.Column != "" {
			r.column(path, v.Entry.Name, columns, value.Column)
		}
		v.addColumn(r, path, value.Name, totalType)
		view.Running.Values = append(view.Running.Values, catalog.Value(value))
	}
}

// distinct keeps the first of each name.
func distinct(names []string) []string {
	kept := []string{}
	for _, name := range names {
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}
