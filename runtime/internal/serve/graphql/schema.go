package graphql

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

var (
	//go:embed schema.graphql
	fixedSchema string
	//go:embed index.graphql.tmpl
	indexSchema string

	indexTemplate = template.Must(template.New("index").Funcs(template.FuncMap{
		"root":   rootName,
		"scalar": func(kind catalog.Type) string { return scalars[kind].output },
		"tests":  func(kind catalog.Type) string { return scalars[kind].comparison },
	}).Parse(indexSchema))
)

var scalars = map[catalog.Type]struct{ output, comparison string }{
	catalog.Numeric:   {"Decimal", "DecimalComparison"},
	catalog.Bigint:    {"BigInt", "BigIntComparison"},
	catalog.Integer:   {"Int", "IntComparison"},
	catalog.Time:      {"Time", "TimeComparison"},
	catalog.Text:      {"String", "StringComparison"},
	catalog.Boolean:   {"Boolean", "BooleanComparison"},
	catalog.JSON:      {"JSON", "JSONComparison"},
	catalog.TextArray: {"[String]", "ListComparison"},
}

// schema is the types of one state of the catalog.
type schema struct {
	// types are those that a request may use, and listed those that introspection shows.
	types, listed *ast.Schema
	indexes       []*catalog.Index
	// tables is keyed by field of Query, and so is totalled.
	tables, totalled map[string]*table
}

// table is an index, a view or a rollup, with what its GraphQL names stand for.
type table struct {
	*catalog.Index
	columns map[string]string
	Links   map[string]link
	// Fields are the columns under each of their names, and Connectives the names of _and, _or and _not.
	Fields, Connectives []field
}

// A field is one name of a column. It is plain if generated code could not tell it from another, which only rows list.
type field struct {
	catalog.Column
	Spelt string
	Plain bool
}

// link is a relation whose target is served.
type link struct {
	relation string
	Target   *table
}

// Live reports whether the rows are contracts, which can be active or not.
func (t *table) Live() bool { return t.Shape.EndedBy != "" }

// Taking lists the fields that a function of totals takes.
func (t *table) Taking(function string) []field {
	return slices.DeleteFunc(slices.Clone(t.Fields), func(f field) bool { return f.Plain || !slices.Contains(query.FunctionTypes[function], f.Type) })
}

// Times lists the fields that can be bucketed.
func (t *table) Times() []field {
	return slices.DeleteFunc(t.Taking("min"), func(f field) bool { return f.Type != catalog.Time })
}

func (t *table) spell(column catalog.Column, name string) (fields []field) {
	listed := name
	if strings.HasPrefix(column.Name, "_") {
		listed = t.apart(name)
	}
	if t.columns[name], t.columns[listed] = column.Name, column.Name; listed != name {
		fields = append(fields, field{column, name, true})
	}
	return append(fields, field{column, listed, false})
}

func newTable(index *catalog.Index) *table {
	t := &table{Index: index, columns: map[string]string{}, Links: map[string]link{}}
	for _, column := range index.Columns {
		t.Fields = append(t.Fields, t.spell(column, columnName(column.Name))...)
	}
	for _, name := range []string{"_and", "_or", "_not"} {
		t.Connectives = append(t.Connectives, t.spell(catalog.Column{Name: name}, name)...)
	}
	return t
}

func newSchema(indexes []*catalog.Index) (s *schema, err error) {
	s = &schema{indexes: indexes, tables: map[string]*table{}, totalled: map[string]*table{}}
	for _, index := range indexes {
		t := newTable(index)
		s.tables[rootName(index.Name)], s.totalled[index.Name+"Totals"] = t, t
	}
	for _, t := range s.tables {
		for _, relation := range t.Relations {
			if target, ok := s.tables[rootName(relation.To)]; ok {
				t.Links[relationName(t.Index, relation.Name)] = link{relation.Name, target}
			}
		}
	}
	if s.types, err = s.load(true); err == nil {
		s.listed, err = s.load(false)
	}
	return s, err
}

func (s *schema) load(plain bool) (types *ast.Schema, err error) {
	var text strings.Builder
	if err = indexTemplate.Execute(&text, map[string]any{"Tables": s.tables, "Plain": plain}); err == nil {
		types, err = gqlparser.LoadSchema(&ast.Source{Input: fixedSchema + text.String()})
	}
	if err != nil {
		return nil, fmt.Errorf("building the GraphQL schema: %w", err)
	}
	// The parser offers @defer, and an answer here comes whole. It also knows a location that is newer than many clients.
	delete(types.Directives, "defer")
	const newer = "DIRECTIVE_DEFINITION"
	locations := types.Types["__DirectiveLocation"]
	locations.EnumValues = slices.DeleteFunc(locations.EnumValues, func(v *ast.EnumValueDefinition) bool { return v.Name == newer })
	for _, directive := range types.Directives {
		directive.Locations = slices.DeleteFunc(directive.Locations, func(l ast.DirectiveLocation) bool { return l == newer })
	}
	return types, nil
}

// SDL returns the schema of some indexes, as introspection describes it.
func SDL(indexes []*catalog.Index) ([]byte, error) {
	s, err := newSchema(indexes)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	formatter.NewFormatter(&text, formatter.WithIndent("  ")).FormatSchema(s.listed)
	return text.Bytes(), nil
}

func (s *schema) describes(indexes []*catalog.Index) bool {
	return slices.EqualFunc(s.indexes, indexes, func(a, b *catalog.Index) bool {
		return a.Name == b.Name && a.Revision == b.Revision && a.Objects.Rows == b.Objects.Rows
	})
}
