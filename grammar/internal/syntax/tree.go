// Package syntax owns the expression tree: parsing with jaq 3's precedence,
// walking, and the canonical text of a tree.
package syntax

// Pos is a byte offset into the text of an expression.
type Pos int

// Position returns p. Nodes embed a Pos and so report where they are.
func (p Pos) Position() Pos { return p }

// Node is a pointer to one of Identity, Literal, Template, Path, Array, Object,
// Negate, Binary, If, Try, Call, Binding, Variable, Parameter or List. Parentheses leave no node.
type Node interface {
	// Position is where a message about the node points: at the operator of a
	// Binary, and at the first character of anything else.
	Position() Pos
}

// Identity is `.`.
type Identity struct{ Pos }

// LiteralKind says which kind of value a Literal is.
type LiteralKind int

// The kinds of literal.
const (
	Null LiteralKind = iota
	False
	True
	Integer
	Float
	String
)

// Literal is a constant scalar. Value is the decoded text of a String, which
// may hold U+0000, and the JSON text of anything else. A number has no sign
// (see Negate) and no leading zeros. A Float is in plain notation with at least
// one fraction digit, so 1e3 is "1000.0" and 1.10 is "1.10".
type Literal struct {
	Pos
	Kind  LiteralKind
	Value string
	// Bound is set for a string that held a parameter. Its value was not known to the compiler, so it must not decide what an expression means.
	Bound bool
}

// Template is a string with interpolations: Texts[0], Values[0], Texts[1], and
// so on, with one more text than values. Earlier values are the outer loops.
type Template struct {
	Pos
	Texts  []string
	Values []Node
}

// Path applies one or more steps to each output of Subject. The subject of
// `.a.b` is an Identity. Index and bound expressions see the input of the whole
// path. The subject is the outermost loop, then those expressions from left to
// right, and iteration is innermost.
type Path struct {
	Pos
	Subject Node
	Steps   []Step
}

// StepKind says what a Step does.
type StepKind int

// The kinds of step.
const (
	StepIndex   StepKind = iota // .a, ."a" or [Index]
	StepSlice                   // [From:To]
	StepIterate                 // []
)

// Step is one part of a Path.
type Step struct {
	Pos
	Kind StepKind
	// Index is set for StepIndex. For `.a` it is the String literal "a".
	Index Node
	// From and To are the bounds of a StepSlice. An open one is nil.
	From, To Node
	// Optional is a trailing `?`. It covers this step alone, and not the
	// evaluation of Index, From or To.
	Optional bool
}

// Array is `[Elements]`. Elements is nil for `[]`.
type Array struct {
	Pos
	Elements Node
}

// Object is `{…}`. Earlier entries are the outer loops, a key before its value.
type Object struct {
	Pos
	Entries []Entry
}

// Entry is one member of an Object. `{a}` is stored as `{"a": .a}`, so Value is
// nil only for the shorthand with an interpolated key, `{"\(k)"}`, which
// means `{"\(k)": .["\(k)"]}`: the key runs twice, in two loops.
type Entry struct{ Key, Value Node }

// Negate is `-Operand`.
type Negate struct {
	Pos
	Operand Node
}

// Operator is the spelling of a binary operator.
type Operator string

// The binary operators, loosest first.
const (
	OpPipe         Operator = "|"
	OpComma        Operator = ","
	OpAlternative  Operator = "//"
	OpOr           Operator = "or"
	OpAnd          Operator = "and"
	OpEqual        Operator = "=="
	OpNotEqual     Operator = "!="
	OpLess         Operator = "<"
	OpLessEqual    Operator = "<="
	OpGreater      Operator = ">"
	OpGreaterEqual Operator = ">="
	OpAdd          Operator = "+"
	OpSubtract     Operator = "-"
	OpMultiply     Operator = "*"
	OpDivide       Operator = "/"
	OpRemainder    Operator = "%"
)

// Binary is `Left Op Right`. A chain of `|` nests to the right, and a chain of
// any other operator to the left.
type Binary struct {
	Pos
	Op          Operator
	Left, Right Node
}

// If is a conditional. An `elif` is an If in Else, and a missing `else` is an
// Identity, so no field is nil.
type If struct {
	Pos
	Condition, Then, Else Node
}

// Try is `try Body catch Catch`. Catch is nil for `try Body` and `(Body)?`.
type Try struct {
	Pos
	Body, Catch Node
}

// Call is a builtin or a coercion from the dictionary. `..` is a call of recurse.
type Call struct {
	Pos
	Name string
	Args []Node
}

// Binding is `Source as $Name | Body`, and stands at its `as`. Body has the input of the whole.
type Binding struct {
	Pos
	Name         string
	Source, Body Node
}

// Variable is `$Name`.
type Variable struct {
	Pos
	Name string
}
