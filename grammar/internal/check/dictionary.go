// Package check holds the rules that a parsed expression must meet: the
// dictionary of `select`, the grammar of `where`, and the fields of a source.
package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/pattern"

	"github.com/cindex-project/cindex/grammar/internal/diagnostic"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// MaxProblems is where a check stops, so that a file of mistakes is refused quickly.
const MaxProblems = 100

type arity struct{ least, most int }

var dictionary = byName(map[arity]string{
	{0, 0}: `ascii_downcase ascii_upcase tostring tojson fromjson tonumber floor ceil round length keys keys_unsorted
		values add min max sort unique reverse to_entries from_entries recurse type not empty true false null`,
	{0, 1}: "first last flatten paths error",
	{0, 2}: "any all",
	{1, 1}: `split join startswith endswith ltrimstr rtrimstr has in contains map map_values select min_by max_by
		sort_by unique_by with_entries getpath decimal int time party one_of`,
	{1, 3}: "range",
	{2, 2}: "limit",
})

// added has the functions that version 2 adds, or gives more arguments.
var added = byName(map[arity]string{
	{0, 0}: "abs trim",
	{0, 1}: "round",
	{1, 1}: "trunc test IN text decimal_or_null int_or_null time_or_null party_or_null text_or_null",
})

// Version2Advice ends the suggestion for something that only version 2 has.
const Version2Advice = "With version = 2 this is allowed."

func byName(groups map[arity]string) map[string]arity {
	arities := map[string]arity{}
	for counts, names := range groups {
		for name := range strings.FieldsSeq(names) {
			arities[name] = counts
		}
	}
	return arities
}

func (a arity) String() string {
	switch {
	case a.most == 0:
		return "no arguments"
	case a == arity{1, 1}:
		return "one argument"
	case a.least == a.most:
		return fmt.Sprintf("%d arguments, separated by `;`", a.most)
	}
	return fmt.Sprintf("%d to %d arguments, separated by `;`", a.least, a.most)
}

func (a arity) allows(call *syntax.Call) bool {
	return a.least <= len(call.Args) && len(call.Args) <= a.most
}

// Select finds the calls that are not in a version's dictionary, and the variables that are not bound.
func Select(version int, tree syntax.Node) []syntax.Problem {
	var found findings
	found.expression(version, tree, nil)
	return found
}

func (f *findings) expression(version int, node syntax.Node, bound []string) {
	switch n := node.(type) {
	case *syntax.Call:
		f.call(version, n)
	case *syntax.Variable:
		if !slices.Contains(bound, n.Name) {
			f.add(n, "a filter may not use the variable `$"+n.Name+"`", variableAdvice(version, n.Name))
		}
	case *syntax.Binding:
		if f.expression(version, n.Source, bound); version < 2 {
			f.add(n, "a filter may not bind variables with `as`", "Repeat the path, or pass the value on with `|`. "+Version2Advice)
		}
		f.expression(version, n.Body, append(bound, n.Name))
		return
	}
	for _, child := range syntax.Children(node) {
		f.expression(version, child, bound)
	}
}

func variableAdvice(version int, name string) string {
	if version < 2 {
		return "Read from the record instead, as in `.payload.owner`."
	}
	return "Bind it first, as in `.payload as $" + name + " | …`."
}

type findings []syntax.Problem

func (f *findings) add(at syntax.Node, message, suggestion string) {
	if len(*f) < MaxProblems {
		*f = append(*f, syntax.Problem{Pos: at.Position(), Message: message, Suggestion: suggestion})
	}
}

func (f *findings) call(version int, call *syntax.Call) {
	counts, known := dictionary[call.Name]
	later, isLater := added[call.Name]
	if isLater && version > 1 {
		counts, known = later, true
	}
	var suggestion string
	switch {
	case len(*f) == MaxProblems:
		return
	case known && counts.allows(call):
		f.pattern(call)
		return
	case isLater && later.allows(call):
		suggestion = Version2Advice
	case known:
		suggestion = fmt.Sprintf("`%s` takes %s.", call.Name, counts)
	default:
		names := slices.Collect(maps.Keys(dictionary))
		if version > 1 {
			names = slices.AppendSeq(names, maps.Keys(added))
		}
		suggestion = diagnostic.DidYouMean(call.Name, slices.Sorted(slices.Values(names)),
			"Only the functions of the `select` dictionary are allowed. To read a key, start with a dot.")
	}
	f.add(call, fmt.Sprintf("a filter may not use the function `%s/%d`", call.Name, len(call.Args)), suggestion)
}

func (f *findings) pattern(call *syntax.Call) {
	if call.Name != "test" {
		return
	}
	literal, ok := call.Args[0].(*syntax.Literal)
	if !ok || literal.Kind != syntax.String {
		f.add(call.Args[0], "the pattern of `test` must be a string literal", `Write it out, as in test("^INV-[0-9]+$").`)
	} else if _, err := pattern.ForPostgres(literal.Value); err != nil {
		f.add(literal, "the pattern is not allowed: "+err.Error(), "Use characters, classes, groups, `|`, repeats, `^` and `$`. In a string, write a backslash twice.")
	}
}
