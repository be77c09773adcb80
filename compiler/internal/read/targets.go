package read

import "github.com/cindex-project/cindex/grammar"

// Target is a template or interface, and a choice, whose records a `where` can keep. An empty part is open.
type Target struct{ Template, Choice string }

// Targets lists the ways to satisfy a `where`.
func Targets(where grammar.Node) (targets []Target) {
	for _, c := range new(Reach).cases(grammar.ConditionOf(where)) {
		targets = append(targets, Target{c.template, c.choice})
	}
	return targets
}
