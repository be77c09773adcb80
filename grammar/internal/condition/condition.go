// Package condition finds the tests of a `where` that the database can make before any
// expression runs, in the one normal form from which every engine works.
package condition

import (
	"slices"

	"github.com/cindex-project/cindex/grammar/internal/schema"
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
	// Opaque is any other expression. It is always Late.
	Opaque
)

// Condition is a `where` with every negation folded into the operator of a test.
// The literal true is an All with no parts, and false an Any with none.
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
//
// A test that is not Late reads a key below a scalar as null, where jq raises. Only a `where` of the forms that
// predate general expressions may drop a record that way. In any other, a test that could raise is Late.
func Of(where syntax.Node) Condition {
	lenient := new(normaliser)
	if c := lenient.condition(where, false); !lenient.general {
		return c
	}
	return (&normaliser{strict: true}).condition(where, false)
}

type normaliser struct {
	strict, general bool
	// fallible is set once a test can fail the record. A later one must not drop it before that.
	fallible bool
	// deciding is set inside the condition of an `if`, which is normalised twice.
	deciding bool
}

func (n *normaliser) condition(node syntax.Node, negated bool) Condition {
	if list, parties, ok := Membership(node); ok {
		var tests []Condition
		for _, party := range parties {
			tests = append(tests, n.test(Condition{Kind: Member, Op: syntax.OpEqual, Left: list, Right: party}, negated))
		}
		return joined(!negated, tests...)
	}
	switch node := node.(type) {
	case nil:
		return Condition{Kind: All}
	case *syntax.Literal:
		return joined((node.Kind != syntax.False && node.Kind != syntax.Null) != negated)
	case *syntax.Binary:
		return n.binary(node, negated)
	case *syntax.Binding:
		return joined(true, n.opaque(true), n.condition(node.Body, negated))
	case *syntax.If:
		if n.general = true; !n.deciding {
			return n.choice(node, negated)
		}
	}
	return n.opaque(true)
}

func (n *normaliser) binary(node *syntax.Binary, negated bool) Condition {
	switch _, compares := opposites[node.Op]; {
	case node.Op == syntax.OpAnd || node.Op == syntax.OpOr:
		return joined((node.Op == syntax.OpAnd) != negated, n.condition(node.Left, negated), n.condition(node.Right, negated))
	case compares:
		if test, ok := comparison(node); ok {
			return n.test(test, negated)
		}
		return n.opaque(!isCoerced(node))
	case node.Op != syntax.OpPipe:
		return n.opaque(true)
	}
	if rest, flipped := Negated(node); rest != syntax.Node(node) {
		return n.condition(rest, negated != flipped)
	}
	n.general = true
	choices := syntax.Choices(node.Right)
	var tests []Condition
	for _, choice := range choices {
		if test, ok := comparison(&syntax.Binary{Op: syntax.OpEqual, Left: node.Left, Right: choice}); ok && isPlainConstant(choice) && test.Left == node.Left {
			tests = append(tests, n.test(test, negated))
		}
	}
	if choices == nil || len(tests) < len(choices) {
		return n.opaque(true)
	}
	return joined(negated, tests...)
}

func isPlainConstant(node syntax.Node) bool {
	_, constant := syntax.Constant(node)
	return constant
}

func (n *normaliser) choice(node *syntax.If, negated bool) Condition {
	n.deciding = true
	holds, fails := n.condition(node.Condition, false), n.condition(node.Condition, true)
	n.deciding = false
	return joined(false, joined(true, holds, n.condition(node.Then, negated)), joined(true, fails, n.condition(node.Else, negated)))
}

func (n *normaliser) opaque(general bool) Condition {
	n.fallible, n.general = true, n.general || general
	return Condition{Kind: Opaque, Late: true}
}

func (n *normaliser) test(test Condition, negated bool) Condition {
	if negated {
		test.Op = opposites[test.Op]
	}
	field, _, _ := syntax.FieldPath(test.Left)
	raises := n.strict && (hasKeys(test.Left) || hasKeys(test.Right))
	n.fallible = n.fallible || raises
	test.Late = raises || n.fallible && !slices.Contains(nameFields, field)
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

// comparison gives the test that a comparison is, if the database can make it on PQS's own columns.
func comparison(binary *syntax.Binary) (Condition, bool) {
	test := Condition{Kind: Order, Op: binary.Op, Left: binary.Left, Right: binary.Right}
	if IsFixed(test.Left) {
		test.Op, test.Left, test.Right = mirrors[test.Op], test.Right, test.Left
	}
	field, ok := StoredPath(test.Left)
	literal, constant := syntax.Constant(test.Right)
	if test.Op != syntax.OpEqual && test.Op != syntax.OpNotEqual {
		return test, ok && field.Kind == schema.Integer && constant && IsNumber(literal.Kind)
	}
	_, isPath := StoredPath(test.Right)
	_, fits := Fits(Fixed(test.Right).Kind, field)
	test.Kind = Equality
	return test, ok && (isPath || IsFixed(test.Right) && fits)
}
