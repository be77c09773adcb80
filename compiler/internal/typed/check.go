// Package typed follows a filter's expressions through the types of Daml packages.
// It finds names and paths that cannot exist, and gives bare paths a coercion.
// Whatever it cannot follow is unknown, and nothing unknown is reported.
package typed

import (
	"fmt"
	"maps"

	"github.com/cindex-project/cindex/compiler/internal/daml"
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/grammar"
)

// maxWork bounds the shapes visited for one expression. Past it, the rest is unknown.
const maxWork = 2_000_000

type checker struct {
	library *daml.Library
	filter  *grammar.Filter
	targets []read.Target

	// expression is being checked, and place names it in messages.
	expression grammar.Expression
	place      string
	work       int
	// tested holds the optional fields that a condition has looked at so far.
	tested map[string]bool
	// caught counts the `try`s around the current node.
	caught int
	// item is what `each` can give.
	item      value
	variables map[string]value
	found     grammar.Diagnostics
}

// Check returns errors for what no record can have, and warnings for coercions that some would fail.
func Check(library *daml.Library, filter *grammar.Filter) grammar.Diagnostics {
	_, found := columns(library, filter)
	return found
}

// Covered reports whether the filter names anything in the library's packages.
func Covered(library *daml.Library, filter *grammar.Filter) bool {
	for _, target := range read.Targets(filter.Where.Tree) {
		if library.Covers(target.Template) {
			return true
		}
	}
	return false
}

// columns returns what each column can be.
func columns(library *daml.Library, filter *grammar.Filter) (values []value, found grammar.Diagnostics) {
	c := &checker{library: library, filter: filter, targets: read.Targets(filter.Where.Tree), tested: map[string]bool{}, variables: map[string]value{}}
	if filter.Each != nil {
		c.run(filter.Gate(), "`where`")
		c.found = nil // All of `where` is checked below. This was for the fields that it guards.
		c.item = c.run(*filter.Each, "`each`")
	}
	c.run(filter.Where, "`where`")
	byWhere := c.tested
	for _, column := range filter.Columns {
		c.tested = maps.Clone(byWhere)
		values = append(values, c.run(column.Expression, fmt.Sprintf("column %q", column.Name)))
	}
	return values, c.found
}

func (c *checker) run(expression grammar.Expression, place string) value {
	c.expression, c.place, c.work = expression, place, 0
	return c.eval(expression.Tree, one(shape{record: true}))
}

func (c *checker) problem(at grammar.Node, hint, format string, args ...any) grammar.Diagnostic {
	return c.expression.ErrorAt(at, "filter %s, %s: %s", c.filter.Name, c.place, fmt.Sprintf(format, args...)).Suggest(hint)
}

func (c *checker) refuse(at grammar.Node, hint, format string, args ...any) {
	c.found = append(c.found, c.problem(at, hint, format, args...))
}

func (c *checker) warn(at grammar.Node, hint, format string, args ...any) {
	c.found = append(c.found, c.problem(at, hint, format, args...).AsWarning())
}
