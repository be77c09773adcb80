// Package compiler checks and plans filters, and lowers them to SQL. It uses no
// database and no network, and the same filters always give the same text.
package compiler

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/emit"
	"github.com/cindex-project/cindex/compiler/internal/plan"
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Plan is a set of compiled filters, in the order of their names.
type Plan struct {
	Indexes      []catalog.Compiled
	Explanations []Explanation
	Warnings     grammar.Diagnostics
}

// Explanation says how an index is computed.
type Explanation struct {
	Name    string            `json:"name"`
	Columns []ExplainedColumn `json:"columns"`
	// Calls are the PQS functions read in each window, with their names. For a view they are its inputs and tables.
	Calls []string `json:"calls"`
	// Indexes are the leading columns of its database indexes.
	Indexes [][]string `json:"indexes"`
	// Rollups are the names of its rollups.
	Rollups []string `json:"rollups,omitempty"`
	SQL     string   `json:"sql,omitempty"`
}

// ExplainedColumn gives a column's PostgreSQL type, its engine ("sql" or "gojq") and the reason for that engine.
type ExplainedColumn struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Engine string `json:"engine"`
	Reason string `json:"reason"`
}

// Compile compiles filters whose names differ. When a filter is at fault, the
// error is a grammar.Diagnostics with the problems of them all.
func Compile(filters []*grammar.Filter) (*Plan, error) {
	var problems grammar.Diagnostics
	var planned []*plan.Index
	var views []*plan.View
	for _, filter := range filters {
		if filter.View != nil {
			views, problems = append(views, plan.NewView(filter)), append(problems, checkSyntax(filter)...)
			continue
		}
		index, found := plan.New(filter)
		planned, problems = append(planned, index), append(problems, found...)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	slices.SortFunc(planned, func(a, b *plan.Index) int { return cmp.Compare(a.Entry.Name, b.Entry.Name) })
	if err := plan.Link(planned, views).Err(); err != nil {
		return nil, err
	}

	result := &Plan{Warnings: problems, Explanations: []Explanation{}}
	for _, index := range planned {
		compiled, err := checked(index)
		if err != nil {
			return nil, err
		}
		result.Indexes, result.Explanations = append(result.Indexes, compiled), append(result.Explanations, explain(index, compiled.SQL))
	}
	for _, view := range views {
		compiled := emit.View(view.Entry)
		compiled.RenamedFrom = view.Filter.RenamedFrom
		result.Indexes, result.Explanations = append(result.Indexes, compiled), append(result.Explanations, explainView(compiled))
	}
	slices.SortFunc(result.Indexes, func(a, b catalog.Compiled) int { return cmp.Compare(a.Entry.Name, b.Entry.Name) })
	slices.SortFunc(result.Explanations, func(a, b Explanation) int { return cmp.Compare(a.Name, b.Name) })
	return result, nil
}

func checked(index *plan.Index) (catalog.Compiled, error) {
	compiled := emit.Index(index)
	if err := sqlgen.Check(compiled.SQL); err != nil {
		return catalog.Compiled{}, fmt.Errorf("%s: a defect in cindex wrote %w", index.Filter.Path, err)
	}
	return compiled, nil
}

func explain(index *plan.Index, script string) Explanation {
	explanation := Explanation{Name: index.Entry.Name, Indexes: index.Entry.Indexes, SQL: script}
	for _, rollup := range index.Rollups {
		explanation.Rollups = append(explanation.Rollups, rollup.Name)
	}
	for i, column := range index.Program.Columns {
		explanation.Columns = append(explanation.Columns,
			ExplainedColumn{Name: index.Filter.Columns[i].Name, Type: column.Type, Engine: column.Engine, Reason: column.Reason})
	}
	for _, event := range read.Events(index.Filter.Source) {
		explanation.Calls = append(explanation.Calls, index.Shape.Read(event).Calls()...)
	}
	return explanation
}
