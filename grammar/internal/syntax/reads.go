package syntax

import (
	"slices"
	"strings"
)

// ignoresInput lists the functions that, given arguments, look at their input only through those.
var ignoresInput = strings.Fields(`decimal int time party text decimal_or_null int_or_null time_or_null party_or_null text_or_null
	one_of first last limit range error`)

// Reads reports whether a node whose input is the record can depend on a field. In doubt, it can.
func Reads(node Node, field string) bool {
	children := Children(node)
	switch n := node.(type) {
	case *Identity:
		return true
	case *Path:
		if key, constant := n.Steps[0].Key(); isIdentity(n.Subject) && constant && key != field {
			children = children[1:]
		}
	case *Object:
		if slices.ContainsFunc(n.Entries, func(entry Entry) bool { return entry.Value == nil }) {
			return true
		}
	case *Binary:
		if n.Op == OpPipe && isIdentity(n.Left) {
			return Reads(n.Right, field)
		} else if n.Op == OpPipe {
			return Reads(n.Left, field)
		}
	case *Try:
		return Reads(n.Body, field)
	case *Call:
		switch {
		case len(n.Args) == 2 && (n.Name == "any" || n.Name == "all"):
			return Reads(n.Args[0], field)
		case n.Name != "empty" && (len(n.Args) == 0 || !slices.Contains(ignoresInput, n.Name)):
			return true
		}
	}
	return slices.ContainsFunc(children, func(child Node) bool { return Reads(child, field) })
}
