package grammar

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cindex-project/cindex/grammar/internal/check"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// Bind returns a copy of the filter with each parameter replaced by its value,
// which is only ever text. Values that it does not use are ignored. The Text of
// each expression stays as written.
func (f *Filter) Bind(values map[string]string) (*Filter, error) {
	if err := checkValues(f.Parameters, values); err != nil {
		return nil, fmt.Errorf("filter %s: %w", f.Name, err)
	}
	bound := *f
	bound.Parameters, bound.Columns = nil, slices.Clone(f.Columns)
	bound.Where.Tree = syntax.Bind(f.Where.Tree, values)
	for i, column := range f.Columns {
		bound.Columns[i].Expression.Tree = syntax.Bind(column.Expression.Tree, values)
	}
	return &bound, nil
}

// ParseUnbound parses the [Canonical] text of a column from a filter of the given version. For a
// `where`, use [ParseUnboundWhere]: the same text compares amounts there, and strings in a column.
func ParseUnbound(text string, version int) (Expression, error) {
	return parseStored(Expression{Text: text, version: version}, check.Select)
}

// ParseUnboundWhere is [ParseUnbound] for a `where`. An empty source allows the fields of any.
func ParseUnboundWhere(source Source, text string, version int) (Expression, error) {
	return parseStored(Expression{Text: text, version: version, isWhere: true}, whereRules(source, version))
}

func parseStored(expression Expression, validate rules) (Expression, error) {
	if expression.version > latestVersion {
		return Expression{}, fmt.Errorf("filter version %d is not supported: upgrade cindex", expression.version)
	}
	return parseAlone(expression, validate)
}

// ParseStored is [ParseUnbound], with the parameters bound.
func ParseStored(text string, version int, values map[string]string) (Expression, error) {
	expression, err := ParseUnbound(text, version)
	if err != nil {
		return Expression{}, err
	}
	return expression.bound(values)
}

// ParseStoredWhere is [ParseUnboundWhere], with the parameters bound.
func ParseStoredWhere(text string, version int, values map[string]string) (Expression, error) {
	expression, err := ParseUnboundWhere("", text, version)
	if err != nil {
		return Expression{}, err
	}
	return expression.bound(values)
}

func (e Expression) bound(values map[string]string) (Expression, error) {
	if err := checkValues(syntax.Parameters(e.Tree), values); err != nil {
		return Expression{}, err
	}
	e.Tree = syntax.Bind(e.Tree, values)
	return e, nil
}

func checkValues(names []string, values map[string]string) error {
	var missing []string
	for _, name := range names {
		value, ok := values[name]
		if !ok {
			missing = append(missing, name)
		} else if !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
			return fmt.Errorf("the value of the parameter %s must be UTF-8 text without NUL", name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("no value for %s: set each under [params] in the configuration, or in a variable such as CINDEX_PARAM_%s",
			strings.Join(missing, ", "), missing[0])
	}
	return nil
}

// parameters lists those that the expressions use, and warns of what only looks like one.
func (r *reader) parameters() {
	if r.filter.Version < 2 {
		return
	}
	expressions := []Expression{r.filter.Where}
	for _, column := range r.filter.Columns {
		expressions = append(expressions, column.Expression)
	}
	var trees []Node
	for _, expression := range expressions {
		trees = append(trees, expression.Tree)
		r.problems(expression, check.NearParameters(expression.Tree), SeverityWarning)
	}
	r.filter.Parameters = syntax.Parameters(trees...)
}
