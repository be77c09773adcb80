package grammar

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cindex-project/cindex/grammar/internal/meaning"

	"github.com/cindex-project/cindex/grammar/internal/check"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// Bind returns a copy of the filter with each parameter replaced by its value,
// which is only ever text or a list of texts. Values that it does not use are ignored. The Text of
// each expression stays as written.
func (f *Filter) Bind(values map[string]string) (*Filter, error) {
	if err := checkValues(f.Parameters, values); err != nil {
		return nil, fmt.Errorf("filter %s: %w", f.Name, err)
	}
	if err := f.checkLists(values); err != nil {
		return nil, fmt.Errorf("filter %s: %w", f.Name, err)
	}
	return f.bound(values), nil
}

func (f *Filter) bound(values map[string]string) *Filter {
	bound := *f
	if f.Each != nil {
		bound.Each = new(*f.Each)
		bound.Each.Tree = syntax.Bind(f.Each.Tree, values)
	}
	bound.Parameters, bound.Columns = nil, slices.Clone(f.Columns)
	bound.Where.Tree = syntax.Bind(f.Where.Tree, values)
	for i, column := range f.Columns {
		bound.Columns[i].Expression.Tree = syntax.Bind(column.Expression.Tree, values)
	}
	return &bound
}

// SpellList returns some texts as the value of a parameter.
func SpellList(texts []string) string { return syntax.SpellList(texts) }

// ParseList returns the texts of a parameter's value, if it is a list.
func ParseList(value string) (texts []string, ok bool) { return syntax.ParseList(value) }

// ParameterUses lists, in order, the parameters that IN takes, and those that `where` or `each` takes
// as text. A list would match nothing there. In a column, it is the text of its JSON.
func (f *Filter) ParameterUses() (lists, texts []string) {
	if f.View != nil {
		return f.View.query.Lists, f.View.query.Texts
	}
	for _, expression := range f.expressions() {
		asLists, asTexts := syntax.ParameterUses(expression.Tree)
		if lists = append(lists, asLists...); expression.context.Role != meaning.Column {
			texts = append(texts, asTexts...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(lists))), slices.Compact(slices.Sorted(slices.Values(texts)))
}

func (f *Filter) checkLists(values map[string]string) error {
	lists, texts := f.ParameterUses()
	for _, name := range f.Parameters {
		switch _, isList := ParseList(values[name]); {
		case isList && slices.Contains(texts, name):
			return fmt.Errorf("the parameter %s is a list, and is used as text: test it with IN", name)
		case !isList && slices.Contains(lists, name) && strings.HasPrefix(values[name], "["):
			return fmt.Errorf(`the parameter %s is not a well-formed list: write it as ["a", "b"]`, name)
		}
	}
	return nil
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
	var trees []Node
	for _, expression := range r.filter.expressions() {
		trees = append(trees, expression.Tree)
		r.problems(expression, check.NearParameters(expression.Tree), SeverityWarning)
	}
	r.filter.Parameters = syntax.Parameters(trees...)
}
