package grammar

import (
	"fmt"
	"slices"

	"github.com/cindex-project/cindex/grammar/internal/meaning"

	"github.com/cindex-project/cindex/grammar/internal/check"
	"github.com/cindex-project/cindex/grammar/internal/schema"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// Expression is a valid expression: its text as written, and its tree.
type Expression struct {
	Text string
	Tree Node

	file    *document // nil when the text did not come from a file
	offset  int       // of the TOML string's opening quote
	source  Source
	context meaning.Context
}

// ParseSelect parses a column of a filter of some source and version, with no `each`. Its error is a [Diagnostics].
func ParseSelect(source Source, version int, text string) (Expression, error) {
	return (&Filter{Source: source, Version: version}).newExpression(meaning.Column, text).checked()
}

// ParseWhere parses a `where` of version 1. Its error is a [Diagnostics] unless
// the source is unknown. [ConditionOf] gives the meaning of its tree.
func ParseWhere(source Source, text string) (Expression, error) {
	if !slices.Contains(schema.Sources(), source) {
		return Expression{}, fmt.Errorf("unknown source %q: %s", source, chooseFrom(string(source), schema.Sources()))
	}
	return (&Filter{Source: source, Version: 1}).newExpression(meaning.Where, text).checked()
}

// newExpression is not parsed yet. The filter's `each` must be, unless that is the role.
func (f *Filter) newExpression(role meaning.Role, text string) Expression {
	context := meaning.Context{Version: f.Version, Role: role, Fields: schema.Readable(f.Source, f.Version)}
	if f.Each != nil && role != meaning.Each {
		context.Fields, context.Item = append(context.Fields, schema.Item), f.itemOutline
	}
	return Expression{Text: text, file: f.file, offset: absent, source: f.Source, context: context}
}

func (e Expression) meaning() meaning.Meaning { return meaning.Of(e.Tree, e.context) }

// Runnable returns the tree that the engines run. It calls functions that package meaning lists.
func (e Expression) Runnable() Node { return e.meaning().Tree }

// Numeric reports whether a column calculates, and always gives a decimal or null.
func (e Expression) Numeric() bool { return e.meaning().Numeric }

// Exact reports whether jq's own rules could give a column another result, because to jq an amount is a string.
func (e Expression) Exact() bool { return e.meaning().Exact }

// Canonical returns one line of text that parses back to the same tree. It is
// the same whatever comments, spacing and redundant parentheses the source had,
// and it does not change between releases, so it can be hashed into an identity.
func Canonical(node Node) string { return syntax.Print(node) }

func (e Expression) checked() (Expression, error) {
	var found Diagnostics
	for _, problem := range e.check() {
		found = append(found, e.diagnose(problem))
	}
	if len(found) > 0 {
		return Expression{}, found
	}
	return e, nil
}

// parse sets Tree from Text, and returns what is outside the syntax or the dictionary.
func (e *Expression) parse() []syntax.Problem {
	tree, problem := syntax.Parse(e.Text)
	if problem != nil {
		return []syntax.Problem{*problem}
	}
	if e.Tree = tree; e.context.Version > 1 {
		e.Tree = syntax.MarkParameters(tree)
	}
	if e.context.Role == meaning.Where && e.context.Version < 2 {
		return check.Where(e.record(), e.context.Version, e.Tree)
	}
	return check.Select(e.context.Version, e.Tree)
}

// check is parse, and also returns the mistakes that are certain.
func (e *Expression) check() []syntax.Problem {
	problems := e.parse()
	switch {
	case len(problems) > 0 || e.context.Version < 2:
	case e.context.Role == meaning.Where:
		problems = check.Where(e.record(), e.context.Version, e.Tree)
	case e.source != "":
		// Any other unknown field of a column is only null.
		problems = check.UnknownFields(e.record(), e.Tree, func(name string) bool { return name == ItemField || e.context.Role == meaning.Each })
	}
	if len(problems) > 0 {
		return problems
	}
	return e.meaning().Problems
}

func (e Expression) record() check.Record {
	return check.Record{Source: e.source, Fields: e.context.Fields}
}
