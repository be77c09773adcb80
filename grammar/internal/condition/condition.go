// Package condition gives a valid `where` the one normal form from which every
// engine works, so that they agree on what it means and on what each stage tests.
package condition

import (
	"slices"

	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// Kind says what a Condition does.
type Kind int

// The kinds of condition.
const (
	// All holds if every one of Parts does. They are tested in order until one fails.
	All Kind = iota
	// Any holds if one of Parts does. They are tested in order until one holds.
	Any
	// Equality is == or != of the path Left and a path, a constant or a text.
	Equality
	// Order compares the integer field Left with the number Right, exactly. Null is least.
	Order
	// Member is == if the party list Left must have the text Right, and != if it must not.
	Member
	// Coerced compares two calls of time as instants, or two of decimal or int as exact numbers.
	Coerced
)

// Condition is a `where` with every negation folded into the operator of a test.
// The literal true is an All with no parts.
type Condition struct {
	Kind  Kind
	Parts []Condition
	Op    syntax.Operator
	// Left and Right are the operands of a test.
	Left, Right syntax.Node
	// Late marks a test that the first stage takes to hold, and leaves to the jq stage.
	Late bool
}

var (
	opposites = map[syntax.Operator]syntax.Operator{
		syntax.OpEqual: syntax.OpNotEqual, syntax.OpNotEqual: syntax.OpEqual,
		syntax.OpLess: syntax.OpGreaterEqual, syntax.OpGreaterEqual: syntax.OpLess,
		syntax.OpGreater: syntax.OpLessEqual, syntax.OpLessEqual: syntax.OpGreater,
	}
	mirrors = map[syntax.Operator]syntax.Operator{
		syntax.OpEqual: syntax.OpEqual, syntax.OpNotEqual: syntax.OpNotEqual,
		syntax.OpLess: syntax.OpGreater, syntax.OpGreater: syntax.OpLess,
		syntax.OpLessEqual: syntax.OpGreaterEqual, syntax.OpGreaterEqual: syntax.OpLessEqual,
	}
	// nameFields choose what is read from PQS at all, so they are tested first wherever they stand.
	nameFields = []string{"template_fqn", "choice_fqn", "choice", "payload_type"}
)

// Of normalises a valid `where`.
func Of(where syntax.Node) Condition { return new(normaliser).condition(where, false) }

type normaliser struct {
	// coerced is set once a test can fail the record. A later one must not drop it before that.
	coerced bool
}

func (n *normaliser) condition(node syntax.Node, negated bool) Condition {
	if list, parties, ok := Membership(node); ok {
		var tests []Condition
		for _, party := range parties {
			tests = append(tests, n.test(Condition{Kind: Member, Op: syntax.OpEqual, Left: list, Right: party}, negated))
		}
		return joined(!negated, tests...)
	}
	binary, ok := node.(*syntax.Binary)
	switch {
	case !ok:
		return Condition{Kind: All}
	case binary.Op == syntax.OpPipe:
		rest, flipped := Negated(node)
		return n.condition(rest, negated != flipped)
	case binary.Op == syntax.OpAnd || binary.Op == syntax.OpOr:
		return joined((binary.Op == syntax.OpAnd) != negated, n.condition(binary.Left, negated), n.condition(binary.Right, negated))
	}
	return n.test(comparison(binary), negated)
}

func (n *normaliser) test(test Condition, negated bool) Condition {
	if negated {
		test.Op = opposites[test.Op]
	}
	n.coerced = n.coerced || test.Kind == Coerced
	field, _, _ := syntax.FieldPath(test.Left)
	test.Late = n.coerced && !slices.Contains(nameFields, field)
	return test
}

func joined(all bool, parts ...Condition) Condition {
	if len(parts) == 1 {
		return parts[0]
	}
	out := Condition{Kind: Any}
	if all {
		out.Kind = All
	}
	for _, part := range parts {
		if part.Kind == out.Kind {
			out.Parts = append(out.Parts, part.Parts...)
		} else {
			out.Parts = append(out.Parts, part)
		}
	}
	return out
}

func comparison(binary *syntax.Binary) Condition {
	test := Condition{Kind: Order, Op: binary.Op, Left: binary.Left, Right: binary.Right}
	if IsFixed(test.Left) {
		test.Op, test.Left, test.Right = mirrors[test.Op], test.Right, test.Left
	}
	switch name, _ := Coercion(test.Left); {
	case name != "":
		test.Kind, test.Right = Coerced, coercedFor(name, test.Right)
	case test.Op == syntax.OpEqual || test.Op == syntax.OpNotEqual:
		test.Kind = Equality
	}
	return test
}

// coercedFor wraps a fixed operand in the coercion that suits the other side. A number goes as text, to keep every digit.
func coercedFor(other string, operand syntax.Node) syntax.Node {
	if !IsFixed(operand) {
		return operand
	}
	if literal, ok := syntax.Constant(operand); ok {
		operand = &syntax.Literal{Pos: literal.Pos, Kind: syntax.String, Value: literal.Value}
	}
	name := "decimal"
	if other == "time" {
		name = other
	}
	return &syntax.Call{Pos: operand.Position(), Name: name, Args: []syntax.Node{operand}}
}
