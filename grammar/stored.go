package grammar

import (
	"fmt"
	"slices"

	"github.com/cindex-project/cindex/grammar/internal/meaning"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// Stored is the part of a filter that decides its documents, as the catalog's JSON has it.
type Stored struct {
	Name    string         `json:"name"`
	Source  Source         `json:"source"`
	Version int            `json:"version"`
	Where   string         `json:"where"`
	Each    string         `json:"each"`
	Columns []StoredColumn `json:"columns"`
}

// StoredColumn is a column of a Stored filter.
type StoredColumn struct {
	Name       string `json:"name"`
	Expression string `json:"expression"`
}

// Filter parses the expressions. It refuses only what could not run, since an earlier cindex allowed mistakes that this one finds.
func (s Stored) Filter() (*Filter, error) {
	if s.Version > latestVersion {
		return nil, fmt.Errorf("filter version %d is not supported: upgrade cindex", s.Version)
	}
	f := &Filter{Path: s.Name, Name: s.Name, Source: s.Source, Version: s.Version}
	var found Diagnostics
	parse := func(role meaning.Role, text string) Expression {
		expression := f.newExpression(role, text)
		for _, problem := range expression.parse() {
			found, expression.Tree = append(found, expression.diagnose(problem)), nil
		}
		f.Parameters = append(f.Parameters, syntax.Parameters(expression.Tree)...)
		return expression
	}
	if s.Each != "" {
		f.setEach(parse(meaning.Each, s.Each))
	}
	f.Where = parse(meaning.Where, s.Where)
	for _, column := range s.Columns {
		f.Columns = append(f.Columns, Column{Name: column.Name, Expression: parse(meaning.Column, column.Expression)})
	}
	f.Parameters = slices.Compact(slices.Sorted(slices.Values(f.Parameters)))
	return f, found.Err()
}

// Bind is Filter, with the values of its parameters. The catalog has checked those.
func (s Stored) Bind(values map[string]string) (*Filter, error) {
	f, err := s.Filter()
	if err != nil {
		return nil, err
	}
	return f.bound(values), checkValues(f.Parameters, values)
}
