// Package grammar reads filter files and their expressions. It parses them into
// trees with source positions, validates them, reports problems as diagnostics,
// and evaluates the expressions that have no SQL form.
package grammar

import (
	"slices"

	"github.com/cindex-project/cindex/grammar/internal/condition"
	"github.com/cindex-project/cindex/grammar/internal/meaning"
)

// Limits on a filter. Past any of them it does not load.
const (
	// maxFileBytes is the size of a filter file.
	maxFileBytes = 1 << 20
	// maxColumns is the number of entries in [select].
	maxColumns = 500
)

// OnError says what a failing record does to its index.
type OnError string

// The values of on_error.
const (
	OnErrorHalt OnError = "halt"
	OnErrorSkip OnError = "skip"
)

// Filter is a valid filter file.
type Filter struct {
	// Path is the file as it was named to Load or Parse.
	Path    string
	Name    string
	Source  Source
	Version int
	// RenamedFrom is the name that the index had before, or "".
	RenamedFrom string
	// Each is nil unless a record gives a row for each of some values.
	Each *Expression
	// Where is the literal `true` when the file has none.
	Where Expression
	// Columns are in the order of the file.
	Columns []Column
	OnError OnError
	// StartOffset is nil when the index starts at the oldest offset.
	StartOffset *int64
	// From is where the records come from: [FromPQS] or [FromScan].
	From string
	// Witnesses is set when those who saw a create may read its row too.
	Witnesses bool
	// Allow names what the filter does on purpose, and so is not warned of.
	Allow []string
	// Indexes are the declared composite indexes, each a list of columns.
	Indexes   [][]string
	Retention Retention
	// Rollups and Relations are in the order of the file.
	Rollups   []Rollup
	Relations []Relation
	// View is set when Source is [SourceSQL]. Such a filter has no expressions.
	View *View
	// Parameters are the names that the expressions leave to be bound, sorted.
	Parameters []string
	// Warnings are about things that are valid but probably not meant.
	Warnings Diagnostics

	file *document
	// itemOutline is what Each can give.
	itemOutline *meaning.Outline
}

func (f *Filter) setEach(each Expression) {
	if f.Each = &each; each.Tree != nil {
		f.itemOutline = each.meaning().Outline
	}
}

func (f *Filter) expressions() []Expression {
	expressions := []Expression{f.Where}
	if f.Each != nil {
		expressions = append(expressions, *f.Each)
	}
	for _, column := range f.Columns {
		expressions = append(expressions, column.Expression)
	}
	return expressions
}

// Gate returns the parts of `where` that do not read `.item`, which a record must pass before `each` runs.
// One that follows a test of the item may be guarded by it, so its failure is left to ItemWhere.
func (f *Filter) Gate() Expression {
	gate := f.Where
	parts, rest := f.splitWhere()
	for _, part := range rest {
		if _, constant := Constant(condition.Without(part, ItemField)); !constant {
			parts = append(parts, &Try{Body: condition.Without(part, ItemField), Catch: conjunction(nil)})
		}
	}
	gate.Tree = conjunction(parts)
	return gate
}

// ItemWhere returns what is left of `where` to test, for a record that has passed the Gate.
func (f *Filter) ItemWhere() Expression {
	where := f.Where
	_, rest := f.splitWhere()
	where.Tree = conjunction(rest)
	return where
}

// splitWhere divides the operands of `and` before the first that reads `.item`.
func (f *Filter) splitWhere() (before, rest []Node) {
	parts := Operands(f.Where.Tree, OpAnd)
	if i := slices.IndexFunc(parts, func(part Node) bool { return Reads(part, ItemField) }); i >= 0 {
		return parts[:i:i], parts[i:]
	}
	return parts, nil
}

func conjunction(parts []Node) Node {
	if len(parts) == 0 {
		return &Literal{Kind: LiteralTrue, Value: "true"}
	}
	all := parts[0]
	for _, part := range parts[1:] {
		all = &Binary{Op: OpAnd, Left: all, Right: part}
	}
	return all
}

// Column is one entry of [select].
type Column struct {
	Name       string
	Expression Expression
	// Queryable is set when the column asks for a database index of its own.
	Queryable bool
}
