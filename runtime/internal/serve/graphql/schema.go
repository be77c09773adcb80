package graphql

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
)

var (
	//go:embed schema.graphql
	fixedSchema string
	//go:embed index.graphql.tmpl
	indexSchema string

	indexTemplate = template.Must(template.New("index").Funcs(template.FuncMap{
		"root": rootName, "type": typeName, "column": columnName,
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
	types   *ast.Schema
	indexes []*catalog.Index
	// tables is keyed by field of Query.
	tables map[string]*table
}

// table is an index, a view or a rollup, with what its GraphQL names stand for.
type table struct {
	*catalog.Index
	columns map[string]string
	Links   map[string]link
}

// link is a relation whose target is served.
type link struct {
	relation string
	Target   *table
}

// Live reports whether the rows are contracts, which can be active or not.
func (t *table) Live() bool { return t.Shape.EndedBy != "" }

func newSchema(indexes []*catalog.Index) (*schema, error) {
	s := &schema{indexes: indexes, tables: map[string]*table{}}
	for _, index := range indexes {
		t := &table{Index: index, columns: map[string]string{}, Links: map[string]link{}}
		for _, column := range index.Columns {
			t.columns[columnName(column.Name)] = column.Name
		}
		s.tables[rootName(index.Name)] = t
	}
	for _, t := range s.tables {
		for _, relation := range t.Relations {
			if target, ok := s.tables[rootName(relation.To)]; ok {
				t.Links[relationName(t.Index, relation.Name)] = link{relation.Name, target}
			}
		}
	}
	var text strings.Builder
	err := indexTemplate.Execute(&text, s.tables)
	if err == nil {
		s.types, err = gqlparser.LoadSchema(&ast.Source{Input: fixedSchema + text.String()})
	}
	if err != nil {
		return nil, fmt.Errorf("building the GraphQL schema: %w", err)
	}
	delete(s.types.Directives, "defer") // The parser offers it, and an answer here comes whole.
	return s, nil
}

func (s *schema) describes(indexes []*catalog.Index) bool {
	return slices.EqualFunc(s.indexes, indexes, func(a, b *catalog.Index) bool {
		return a.Name == b.Name && a.Revision == b.Revision && a.Objects.Rows == b.Objects.Rows
	})
}
