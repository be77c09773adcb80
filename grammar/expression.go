package grammar

import (
	"fmt"
	"slices"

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
	version int       // of the format; below 2 there are no parameters
	isWhere bool
}

// ParseSelect parses the expression of a column. Its error is a [Diagnostics].
func ParseSelect(text string) (Expression, error) {
	return parseAlone(Expression{Text: text}, check.Select)
}

// ParseWhere parses a `where` of version 1. Its error is a [Diagnostics] unless
// the source is unknown. [ConditionOf] gives the meaning of its tree.
func ParseWhere(source Source, text string) (Expression, error) {
	if !slices.Contains(schema.Sources(), source) {
		return Expression{}, fmt.Errorf("unknown source %q: %s", source, chooseFrom(string(source), schema.Sources()))
	}
	return parseAlone(Expression{Text: text, isWhere: true}, whereRules(source, 1))
}

// Canonical returns one line of text that parses back to the same tree. It is
// the same whatever comments, spacing and redundant parentheses the source had,
// and it does not change between releases, so it can be hashed into an identity.
func Canonical(node Node) string { return syntax.Print(node) }

// rules finds the problems of a tree.
type rules func(Node) []syntax.Problem

func whereRules(source Source, version int) rules {
	return func(tree Node) []syntax.Problem { return check.Where(source, version, tree) }
}

func parseAlone(expression Expression, validate rules) (Expression, error) {
	var found Diagnostics
	for _, problem := range expression.parse(validate) {
		found = append(found, expression.diagnose(problem))
	}
	if len(found) > 0 {
		return Expression{}, found
	}
	return expression, nil
}

// parse sets Tree from Text, and returns what is wrong with it.
func (e *Expression) parse(validate rules) []syntax.Problem {
	tree, problem := syntax.Parse(e.Text)
	if problem != nil {
		return []syntax.Problem{*problem}
	}
	if e.version > 1 {
		tree = syntax.MarkParameters(tree)
	}
	e.Tree = tree
	return validate(tree)
}
