package verify

import (
	"slices"

	"github.com/cindex-project/cindex/grammar"
)

// judged are the fields that decide which rows a record gives and fill their reserved columns, whatever the filter reads.
var judged = []string{
	"contract_id", "template_fqn", "payload_type", "redaction_id", "divulged_only", "consuming",
	"signatories", "observers", "witnesses", "controllers",
	"create_event_id", "created_at_ix", "created_at_offset", "archived_at_offset",
	"created_effective_at", "archived_effective_at", "exercised_effective_at",
}

// fieldsRead returns the names of the source's fields that any of the expressions can read.
func fieldsRead(source grammar.Source, trees []grammar.Node) (names []string) {
	for _, field := range grammar.Fields(source) {
		if slices.ContainsFunc(trees, func(tree grammar.Node) bool { return mayRead(tree, field.Name) }) {
			names = append(names, field.Name)
		}
	}
	return names
}

// mayRead reports whether a node whose input is the record can depend on a field. In doubt, it can.
func mayRead(node grammar.Node, field string) bool {
	children := grammar.Children(node)
	switch n := node.(type) {
	case *grammar.Identity:
		return true
	case *grammar.Path:
		_, ofRecord := n.Subject.(*grammar.Identity)
		if key, constant := n.Steps[0].Key(); ofRecord && constant && key != field {
			children = children[1:]
		}
	case *grammar.Binary:
		if n.Op == grammar.OpPipe {
			return mayRead(n.Left, field)
		}
	case *grammar.Call:
		// A coercion reads only its argument. Other functions read their input too.
		if len(n.Args) != 1 || !slices.Contains([]string{"decimal", "int", "party", "time"}, n.Name) {
			return true
		}
	}
	return slices.ContainsFunc(children, func(child grammar.Node) bool { return mayRead(child, field) })
}
