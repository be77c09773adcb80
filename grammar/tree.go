package grammar

import (
	"github.com/cindex-project/cindex/grammar/internal/pattern"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// The expression tree. Every node is used through a pointer.
type (
	// Node is any node of the tree. Parentheses leave no node.
	Node = syntax.Node
	// Pos is a byte offset into the text of an expression.
	Pos = syntax.Pos
	// Identity is `.`.
	Identity = syntax.Identity
	// Literal is a constant scalar.
	Literal = syntax.Literal
	// LiteralKind says which kind of value a Literal is.
	LiteralKind = syntax.LiteralKind
	// Template is a string with interpolations.
	Template = syntax.Template
	// Parameter is `{{Name}}`, which occurs only among the values of a Template.
	Parameter = syntax.Parameter
	// Path is a subject and the steps applied to it.
	Path = syntax.Path
	// Step is one index, slice or iteration of a Path, with its own `?`.
	Step = syntax.Step
	// StepKind says what a Step does.
	StepKind = syntax.StepKind
	// Array is `[…]`.
	Array = syntax.Array
	// Object is `{…}`.
	Object = syntax.Object
	// Entry is one member of an Object.
	Entry = syntax.Entry
	// Negate is a unary minus.
	Negate = syntax.Negate
	// Binary is an operator between two expressions, `|` and `,` included.
	Binary = syntax.Binary
	// Operator is the spelling of a binary operator.
	Operator = syntax.Operator
	// If is a conditional.
	If = syntax.If
	// Try is `try … catch …`, or `?` after anything but a step.
	Try = syntax.Try
	// Call is a builtin or a coercion.
	Call = syntax.Call
	// Binding is `… as $name | …`.
	Binding = syntax.Binding
	// Variable is `$name`.
	Variable = syntax.Variable
	// List is the texts of a parameter that is bound among the choices of IN.
	List = syntax.List
)

// The kinds of literal.
const (
	LiteralNull    = syntax.Null
	LiteralFalse   = syntax.False
	LiteralTrue    = syntax.True
	LiteralInteger = syntax.Integer
	LiteralFloat   = syntax.Float
	LiteralString  = syntax.String
)

// The kinds of step.
const (
	StepIndex   = syntax.StepIndex
	StepSlice   = syntax.StepSlice
	StepIterate = syntax.StepIterate
)

// The binary operators, loosest first.
const (
	OpPipe         = syntax.OpPipe
	OpComma        = syntax.OpComma
	OpAlternative  = syntax.OpAlternative
	OpOr           = syntax.OpOr
	OpAnd          = syntax.OpAnd
	OpEqual        = syntax.OpEqual
	OpNotEqual     = syntax.OpNotEqual
	OpLess         = syntax.OpLess
	OpLessEqual    = syntax.OpLessEqual
	OpGreater      = syntax.OpGreater
	OpGreaterEqual = syntax.OpGreaterEqual
	OpAdd          = syntax.OpAdd
	OpSubtract     = syntax.OpSubtract
	OpMultiply     = syntax.OpMultiply
	OpDivide       = syntax.OpDivide
	OpRemainder    = syntax.OpRemainder
)

// Children returns the nodes directly below node, in source order.
func Children(node Node) []Node { return syntax.Children(node) }

// Walk calls visit on node and, if that returns true, walks its children.
func Walk(node Node, visit func(Node) bool) { syntax.Walk(node, visit) }

// FieldPath splits a path of constant keys with no `?`, such as
// `.payload.owner`, into its field and the keys below it.
func FieldPath(node Node) (field string, keys []string, ok bool) { return syntax.FieldPath(node) }

// Constant returns node as a literal if it is one, or a negated number, whose
// Value then carries the sign. Zero has no sign.
func Constant(node Node) (Literal, bool) { return syntax.Constant(node) }

// IsText reports whether node is a string that is the same for every record: a
// literal, or a [Template] whose only values are parameters.
func IsText(node Node) bool { return syntax.IsText(node) }

// Operands lists the operands of a chain of one operator, or node alone if it is no such chain.
func Operands(node Node, op Operator) []Node { return syntax.Operands(node, op) }

// Reads reports whether a node whose input is the record can depend on a field. In doubt, it can.
func Reads(node Node, field string) bool { return syntax.Reads(node, field) }

// PostgresPattern spells a valid pattern of `test` for PostgreSQL's `~`.
func PostgresPattern(text string) (string, error) { return pattern.ForPostgres(text) }
