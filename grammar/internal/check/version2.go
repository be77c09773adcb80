package check

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/coerce"
	"github.com/cindex-project/cindex/grammar/internal/condition"
	"github.com/cindex-project/cindex/grammar/internal/schema"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

const membershipAdvice = "Test a party list in parentheses of its own, as in `(.signatories | contains([\"…\"]))`."

// extended checks node if it has a form that version 2 adds, and reports whether it has.
func (w *where) extended(node syntax.Node) bool {
	if list, parties, ok := condition.Membership(node); ok {
		w.membership(list, parties)
		return true
	}
	binary, ok := node.(*syntax.Binary)
	if !ok {
		return false
	}
	switch binary.Op {
	case syntax.OpPipe:
		rest, _ := condition.Negated(node)
		if _, _, ok := condition.Membership(rest); ok || isNegations(binary.Right) {
			w.condition(rest)
		} else {
			w.add(binary, "in `where`, only `not` or a test of a party list may follow `|`", "Inside `and` or `or`, write `(… | not)`. "+membershipAdvice)
		}
		return true
	case syntax.OpEqual, syntax.OpNotEqual:
		return w.coerced(binary)
	case syntax.OpLess, syntax.OpLessEqual, syntax.OpGreater, syntax.OpGreaterEqual:
		if !w.coerced(binary) {
			w.order(binary)
		}
		return true
	}
	return false
}

func (w *where) membership(list syntax.Node, parties []syntax.Node) {
	if _, isPath := list.(*syntax.Path); !isPath {
		w.add(list, "what comes before `|` is not a party list", membershipAdvice)
	} else if field := w.path(list); field.Name != "" && field.Kind != schema.PartyList {
		w.add(list, fmt.Sprintf("`%s` is not a party list", syntax.Print(list)), "`where` can search .signatories, .observers, .witnesses and .controllers.")
	}
	for _, party := range parties {
		if syntax.IsText(party) {
			w.literal(fixed(party), schema.Field{})
		} else {
			w.add(party, "a party must be a string", "Write the party's id in double quotes, or a parameter such as \"{{MY_PARTY}}\".")
		}
	}
}

// subjectFirst gives the sides of a comparison, with a fixed one last.
func subjectFirst(binary *syntax.Binary) (subject, other syntax.Node) {
	if condition.IsFixed(binary.Left) {
		return binary.Right, binary.Left
	}
	return binary.Left, binary.Right
}

func (w *where) order(binary *syntax.Binary) {
	subject, other := subjectFirst(binary)
	before := len(w.findings)
	field := w.path(subject)
	literal, constant := syntax.Constant(other)
	switch {
	case len(w.findings) > before:
	case !constant || !isNumber(literal.Kind) || (w.source != "" && field.Kind != schema.Integer):
		w.add(binary, "`where` orders only coerced values, or an integer field against a number",
			"Say what the value is with decimal, int or time, as in `decimal(.payload.amount) > 100`.")
	default:
		w.literal(literal, field)
	}
}

// coerced checks a comparison if a side of it is a coercion, and reports whether one is.
func (w *where) coerced(binary *syntax.Binary) bool {
	subject, other := subjectFirst(binary)
	name, argument := condition.Coercion(subject)
	otherName, otherArgument := condition.Coercion(other)
	switch {
	case name == "" && otherName == "":
		return false
	case name == "" || (otherName == "" && !condition.IsFixed(other)):
		w.add(binary, "only one side of the comparison is coerced", "Coerce the other side too, or compare with a literal.")
		return true
	case otherName == "":
		w.bound(name, other)
	case (name == "time") != (otherName == "time"):
		w.add(binary, "a time cannot be compared with a number", "Use time on both sides, or on neither.")
	default:
		w.path(otherArgument)
	}
	w.path(argument)
	return true
}

// bound checks the fixed side of a coerced comparison. A parameter's value is not known yet.
func (w *where) bound(coercion string, node syntax.Node) {
	literal := fixed(node)
	convert, wanted := coerce.Decimal, `a number, such as 100 or "0.5"`
	if coercion == "time" {
		convert, wanted = coerce.Time, `a time, such as "2026-01-01T00:00:00Z"`
	}
	if _, open := node.(*syntax.Template); open {
		w.literal(literal, schema.Field{})
	} else if _, ok := convert(literal.Value); !ok {
		w.add(node, fmt.Sprintf("%s(…) cannot be compared with this literal", coercion), "Compare it with "+wanted+".")
	}
}

// fixed gives a fixed operand as a literal, without its parameters.
func fixed(node syntax.Node) syntax.Literal {
	if template, ok := node.(*syntax.Template); ok {
		return syntax.Literal{Pos: template.Pos, Kind: syntax.String, Value: strings.Join(template.Texts, "")}
	}
	literal, _ := syntax.Constant(node)
	return literal
}

// parameterKeys checks a path that has a parameter in a key, and returns a copy with plain keys in their place.
func (w *where) parameterKeys(path *syntax.Path) *syntax.Path {
	plain := &syntax.Path{Pos: path.Pos, Subject: path.Subject}
	name, _ := path.Steps[0].Key()
	field, _ := schema.Lookup(w.source, name)
	for i, step := range path.Steps {
		if _, open := step.Index.(*syntax.Template); open && syntax.IsText(step.Index) {
			if i == 0 || field.Kind == schema.EventID {
				w.add(step, "a parameter cannot choose a field, or a part of an event id", "Write the name out.")
			}
			step.Index = &syntax.Literal{Pos: step.Pos, Kind: syntax.String, Value: "_" + fixed(step.Index).Value}
		}
		plain.Steps = append(plain.Steps, step)
	}
	return plain
}

var nearParameter = regexp.MustCompile(`\{\{\s*([\pL\pN_][\pL\pN_.-]*)\s*\}\}?|\{\s*([A-Z][A-Z0-9_]*)\s*\}\}`)

// NearParameters finds text that looks like a parameter, in a tree whose real ones are marked.
func NearParameters(tree syntax.Node) []syntax.Problem {
	var found findings
	syntax.Walk(tree, func(node syntax.Node) bool {
		var texts []string
		switch n := node.(type) {
		case *syntax.Literal:
			texts = []string{n.Value}
		case *syntax.Template:
			texts = n.Texts
		}
		for _, text := range texts {
			if match := nearParameter.FindString(text); match != "" {
				found.add(node, fmt.Sprintf("%q is plain text, not a parameter", match),
					"A parameter is written like {{MY_PARTY}}: a capital letter, then capitals, digits and `_`, with no spaces.")
			}
		}
		return true
	})
	return found
}
