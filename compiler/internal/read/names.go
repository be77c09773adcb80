package read

import (
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar"
)

// maxCases bounds the work on a `where` that multiplies out. Past it, one side
// of an `and` stands for both, which reads more names but never too few.
const maxCases = 1024

// Reach is what a `where` implies about the templates and choices of its records.
type Reach struct {
	// Names are the full template or choice names that it can keep. Nil means any.
	Names []string
	// Nothing is set when no record can match.
	Nothing bool
	// OnePerContract is set when it cannot keep a contract's template and a view, or two views.
	OnePerContract bool
	// Views is set when it asks for an interface's view in so many words.
	Views bool
	// Partial are the literals that are compared with a name but are not a full one.
	Partial []grammar.Node
}

// A constraint is one way to satisfy a `where`. An empty string leaves that part open.
type constraint struct{ template, choice, payloadType string }

// Infer works out the reach of a `where`.
func Infer(source grammar.Source, where grammar.Node) Reach {
	var reach Reach
	cases := reach.cases(grammar.ConditionOf(where))
	reach.Nothing = len(cases) == 0
	open := false
	for _, c := range cases {
		// Splice keeps its interfaces, and no template, in the modules under Splice.Api.
		reach.Views = reach.Views || source != grammar.SourceExercises && (c.payloadType == "interface" || strings.Contains(c.template, ":Splice.Api."))
		switch {
		case c.template == "" || (source == grammar.SourceExercises && c.choice == ""):
			open = true
		case source == grammar.SourceExercises:
			reach.Names = append(reach.Names, c.template+":"+c.choice)
		default:
			reach.Names = append(reach.Names, c.template)
		}
	}
	slices.Sort(reach.Names)
	reach.Names = slices.Compact(reach.Names)
	if open {
		reach.Names = nil
	}
	reach.OnePerContract = source == grammar.SourceExercises || source == grammar.SourceTransactions || len(reach.Names) == 1 ||
		!slices.ContainsFunc(cases, func(c constraint) bool { return c.payloadType != "template" })
	return reach
}

func (r *Reach) cases(c grammar.Condition) []constraint {
	cases := []constraint{{}}
	switch {
	case c.Kind == grammar.ConditionAll:
		for _, part := range c.Parts {
			cases = both(cases, r.cases(part))
		}
	case c.Kind == grammar.ConditionAny:
		cases = nil
		for _, part := range c.Parts {
			cases = either(cases, r.cases(part))
		}
	case c.Kind == grammar.ConditionEquality && c.Op == grammar.OpEqual:
		cases = r.equality(c.Left, c.Right)
	}
	return cases
}

// equality leaves every name open for a string with a parameter, whose value is not known yet.
func (r *Reach) equality(path, value grammar.Node) []constraint {
	field, _, _ := grammar.FieldPath(path)
	literal, constant := grammar.Constant(value)
	if !constant || literal.Kind != grammar.LiteralString {
		return []constraint{{}}
	}
	parts := strings.Split(literal.Value, ":")
	if want, named := map[string]int{"template_fqn": 3, "choice_fqn": 4, "choice": 1}[field]; named &&
		(len(parts) != want || slices.Contains(parts, "")) {
		r.Partial = append(r.Partial, value)
		return nil
	}
	switch field {
	case "template_fqn":
		return []constraint{{template: literal.Value}}
	case "choice_fqn":
		return []constraint{{template: strings.Join(parts[:3], ":"), choice: parts[3]}}
	case "choice":
		return []constraint{{choice: literal.Value}}
	case "payload_type":
		return []constraint{{payloadType: literal.Value}}
	}
	return []constraint{{}}
}

func either(left, right []constraint) []constraint {
	for _, c := range right {
		if !slices.Contains(left, c) {
			left = append(left, c)
		}
	}
	return left
}

func both(left, right []constraint) []constraint {
	if len(left) > 1 && len(left)*len(right) > maxCases {
		return left
	}
	var merged []constraint
	for _, a := range left {
		for _, b := range right {
			if c := a; merge(&c.template, b.template) && merge(&c.choice, b.choice) && merge(&c.payloadType, b.payloadType) {
				merged = either(merged, []constraint{c})
			}
		}
	}
	return merged
}

// merge narrows a part of a constraint to value, and reports whether the two agree.
func merge(part *string, value string) bool {
	if *part == "" {
		*part = value
	}
	return value == "" || *part == value
}
