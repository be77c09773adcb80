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

// Options adjusts a Program.
type Options struct {
	// Answer gives gojq's answer for the current record and a column, as jsonb:
	// NULL if it was not asked, else {"value": …} or {"error": message}. It is
	// used in Column.Value and Program.Failure, never in a stage, and is
	// evaluated only for a deferred column. If it is nil, nothing is answered.
	Answer func(column int) sqlgen.Expr
}

// Program is a filter's columns and the jq stage of its where, over a row
// source r that has one column for each field of the record.
type Program struct {
	// Fields are the columns of r that the SQL or gojq reads, sorted.
	Fields []string
	// Stages follow r in the FROM clause.
	Stages []sqlgen.Source
	// Keep is false where the jq stage of where drops the record, and true
	// where it raises, so that Failure reports it. It is nil if all are kept.
	Keep    sqlgen.Expr
	Columns []Column
	// Failure is jsonb: NULL for a good record, and otherwise, for the first to
	// fail of where and the columns, {"column": name or null, "error": message}
	// or {"deferred": true}.
	Failure sqlgen.Expr
	// RuntimeFields are the fields that the columns with MayDefer read, sorted.
	RuntimeFields []string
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

// lowerer holds the state of one filter's translation.
type lowerer struct {
	graph   *graph.Graph
	source  grammar.Source
	options Options
	// place is the loop being lowered.
	place place
	// fields and reasons gather what the current column reads and why it may defer.
	fields, reasons []string
	// err is set on meeting a tree that the parser should have refused.
	err error
}

// Document lowers a filter.
func Document(filter *grammar.Filter, options Options) (Program, error) {
	l := &lowerer{graph: graph.New(), source: filter.Source, options: options}
	l.place = place{scope: l.graph.Root(), unit: 1}

	var program Program
	keep, failures := l.where(filter.Where.Tree)
	values := make([]*term, len(filter.Columns))
	for i, column := range filter.Columns {
		lowered := l.column(i, column)
		if l.err != nil {
			return Program{}, fmt.Errorf("filter %s, column %q: %w", filter.Name, column.Name, l.err)
		}
		values[i], failures = lowered.value, append(failures, lowered.failure...)
		program.Columns = append(program.Columns, lowered.Column)
		if lowered.MayDefer {
			program.RuntimeFields = append(program.RuntimeFields, lowered.Fields...)
		}
	}
	program.RuntimeFields = sorted(program.RuntimeFields)

	outputs := append(values, l.lazyCases(failures, l.null("jsonb")))
	if keep != nil {
		outputs = append(outputs, keep)
	}
	program.Fields = sorted(slices.Concat(graph.Fields(outputs...), program.RuntimeFields))
	stages, exprs := l.graph.Stages(outputs)
	program.Stages, program.Failure = stages, exprs[len(values)]
	for i := range program.Columns {
		program.Columns[i].Value = exprs[i]
	}
	if keep != nil {
		program.Keep = exprs[len(values)+1]
	}
	return program, nil
}

// unknown records a part of the tree that is outside the dictionary.
func (l *lowerer) unknown(what string) result {
	l.err = errors.Join(l.err, fmt.Errorf("%s is not in the expression dictionary", what))
	return l.empty()
}

func sorted(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
