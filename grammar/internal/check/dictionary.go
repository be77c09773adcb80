// Package check holds the rules that a parsed expression must meet: the
// dictionary of `select`, the grammar of `where`, and the fields of a source.
package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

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

// Select finds the calls that are not in the dictionary.
func Select(tree syntax.Node) []syntax.Problem {
	var found findings
	syntax.Walk(tree, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.Call); ok {
			found.call(call)
		}
		return len(found) < MaxProblems
	})
	return found
}

type findings []syntax.Problem

func (f *findings) add(at syntax.Node, message, suggestion string) {
	if len(*f) < MaxProblems {
		*f = append(*f, syntax.Problem{Pos: at.Position(), Message: message, Suggestion: suggestion})
	}
}

func (f *findings) call(call *syntax.Call) {
	counts, known := dictionary[call.Name]
	if known && counts.least <= len(call.Args) && len(call.Args) <= counts.most {
		return
	}
	suggestion := fmt.Sprintf("`%s` takes %s.", call.Name, counts)
	if !known {
		suggestion = diagnostic.DidYouMean(call.Name, slices.Sorted(maps.Keys(dictionary)),
			"Only the functions of the `select` dictionary are allowed. To read a key, start with a dot.")
	}
	f.add(call, fmt.Sprintf("a filter may not use the function `%s/%d`", call.Name, len(call.Args)), suggestion)
}
