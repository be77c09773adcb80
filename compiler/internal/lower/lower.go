// Package lower translates a filter's expressions to staged SQL that never raises.
//
// An expression with at most one output is one SQL value, which is NULL exactly
// when there is no output. Why there is none is a second expression, reached
// only then. Any other expression is a stream, a jsonb[] of its outputs in which
// a NULL element is an error: the next element is the raised value, and the rest
// is ignored. A raised value that is NULL too cannot be caught. It defers the
// record to gojq, which alone judges data that is too large or has no SQL form.
//
// The functions named jq_… are the library in the base schema.
package lower

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// Program is a filter as SQL, over a row source r that has one column for each field of the record.
type Program struct {
	// Fields are those that the filter reads, sorted. They do not include the item.
	Fields []string
	// List is nil unless the filter has `each`. Rows then has r once for each item, with that as a further column.
	List *List
	Rows
	// MayDefer is set when some record can need gojq.
	MayDefer bool
}

// Step is a where and the expressions after it.
type Step struct {
	// Stages follow r in the FROM clause.
	Stages []sqlgen.Source
	// Keep is false where the where drops the record, and true where it
	// raises, so that Failure reports it. It is nil if all are kept.
	Keep sqlgen.Expr
	// Failure is jsonb: NULL for a good record, and otherwise, for the first to fail of the
	// where and the expressions, {"column": name or null, "error": message} or {"deferred": true}.
	Failure sqlgen.Expr
}

// List gives the values of `each` as a jsonb array, which means nothing when the record fails.
type List struct {
	Step
	Items sqlgen.Expr
}

// Rows gives the columns.
type Rows struct {
	Step
	Columns []Column
}

// Column is one lowered column.
type Column struct {
	// Type is numeric, bigint, timestamptz, text, boolean or jsonb.
	Type string
	// Value is NULL for JSON null, and means nothing when the record fails.
	Value sqlgen.Expr
	// Engine is "sql" or "gojq".
	Engine string
	// Reason says why the engine is gojq, or which records fall back to it.
	Reason   string
	MayDefer bool
	// Fields are the fields of the record that the expression reads, sorted.
	Fields []string
}

// lowerer holds the state of one Step's translation.
type lowerer struct {
	graph    *graph.Graph
	readable []grammar.Field
	// place is the loop being lowered.
	place     place
	variables map[string]result
	// fields and reasons gather what the current expression reads and why it may defer.
	fields, reasons []string
	// read and mayDefer say that of all expressions so far.
	read     []string
	mayDefer bool
	// err is set on meeting a tree that the parser should have refused.
	err error
}

func newLowerer(readable []grammar.Field) *lowerer {
	l := &lowerer{graph: graph.New(), readable: readable, variables: map[string]result{}}
	l.place = place{scope: l.graph.Root(), unit: 1}
	return l
}

// Document lowers a filter whose columns have the given types.
func Document(filter *grammar.Filter, types []string) (program Program, err error) {
	fields, where := filter.Fields(), filter.Where
	lowerers := []*lowerer{newLowerer(fields)}
	if filter.Each != nil {
		program.List, where = lowerers[0].listOf(filter), filter.ItemWhere()
		lowerers = append(lowerers, newLowerer(append(slices.Clip(fields), grammar.Field{Name: grammar.ItemField, Kind: grammar.FieldJSON, Nullable: true})))
	}
	program.Rows = lowerers[len(lowerers)-1].rows(where, filter.Columns, types)
	for _, l := range lowerers {
		program.Fields, program.MayDefer, err = append(program.Fields, l.read...), program.MayDefer || l.mayDefer, errors.Join(err, l.err)
	}
	program.Fields = slices.DeleteFunc(sorted(program.Fields), func(name string) bool { return name == grammar.ItemField })
	return program, err
}

func (l *lowerer) listOf(filter *grammar.Filter) *List {
	keep, failures := l.where(filter.Gate())
	items := l.expression(filter.Each.Runnable())
	step, exprs := l.step(keep, append(failures, l.failure(items, l.constant(sqlgen.String(grammar.ItemColumn)))...), l.json(items))
	return &List{step, exprs[0]}
}

func (l *lowerer) rows(where grammar.Expression, columns []grammar.Column, types []string) Rows {
	keep, failures := l.where(where)
	rows, values := Rows{Columns: make([]Column, len(columns))}, make([]*term, len(columns))
	for i, column := range columns {
		var failure []arm
		rows.Columns[i], values[i], failure = l.column(column, types[i])
		failures = append(failures, failure...)
	}
	var exprs []sqlgen.Expr
	rows.Step, exprs = l.step(keep, failures, values...)
	for i := range columns {
		rows.Columns[i].Value = exprs[i]
	}
	return rows
}

// step lays out the stages, and gives the SQL of the values.
func (l *lowerer) step(keep *term, failures []arm, values ...*term) (Step, []sqlgen.Expr) {
	stages, exprs := l.graph.Stages(append(values, l.lazyCases(failures, l.null("jsonb")), keep))
	return Step{Stages: stages, Failure: exprs[len(values)], Keep: exprs[len(values)+1]}, exprs
}

// unknown records a part of the tree that is outside the dictionary.
func (l *lowerer) unknown(what string) result {
	l.err = errors.Join(l.err, fmt.Errorf("%s is not in the expression dictionary", what))
	return l.empty()
}

func sorted(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
