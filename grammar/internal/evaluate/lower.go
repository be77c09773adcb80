package evaluate

import (
	"fmt"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/syntax"
	"github.com/cindex-project/cindex/grammar/internal/value"
)

// prefix keeps our functions apart from gojq's builtins, which cannot be replaced.
const prefix = "jaq_"

var operatorNatives = map[syntax.Operator]string{
	syntax.OpAdd: "plus", syntax.OpSubtract: "minus", syntax.OpMultiply: "times", syntax.OpDivide: "over",
	syntax.OpRemainder: "modulo", syntax.OpEqual: "equal", syntax.OpNotEqual: "unequal", syntax.OpLess: "less",
	syntax.OpLessEqual: "at_most", syntax.OpGreater: "greater", syntax.OpGreaterEqual: "at_least",
}

// lowering turns a tree into the text of a gojq program. Literals become Go
// functions, so no text of the user's is in the program.
type lowering struct {
	natives   map[string]native
	variables int
}

// define adds a function to this program and returns its name.
func (l *lowering) define(function native) string {
	name := fmt.Sprint(len(l.natives))
	l.natives[name] = function
	return prefix + name
}

// term returns a node as something that needs no further parentheses.
func (l *lowering) term(node syntax.Node) string {
	if literal, ok := syntax.Constant(node); ok {
		return l.define(constant(valueOf(literal)))
	}
	switch n := node.(type) {
	case *syntax.Template:
		return l.template(n)
	case *syntax.Path:
		return l.path(n)
	case *syntax.Array:
		return "([" + l.termOr(n.Elements, "") + "] | jaq_array)"
	case *syntax.Object:
		return l.object(n)
	case *syntax.Negate:
		return "(" + l.term(n.Operand) + " | jaq_negate)"
	case *syntax.Binary:
		return l.binary(n)
	case *syntax.If:
		return fmt.Sprintf("(if %s then %s else %s end)", l.term(n.Condition), l.term(n.Then), l.term(n.Else))
	case *syntax.Try:
		return fmt.Sprintf("(try %s catch %s)", l.term(n.Body), l.termOr(n.Catch, "empty"))
	case *syntax.Call:
		return l.call(n)
	case *syntax.Binding:
		return fmt.Sprintf("(%s as $own_%s | %s)", l.term(n.Source), n.Name, l.term(n.Body))
	case *syntax.Variable:
		return "$own_" + n.Name
	}
	return "(.)"
}

func (l *lowering) termOr(node syntax.Node, missing string) string {
	if node == nil {
		return missing
	}
	return l.term(node)
}

func valueOf(literal syntax.Literal) value.Value {
	switch literal.Kind {
	case syntax.Null:
		return nil
	case syntax.True, syntax.False:
		return literal.Kind == syntax.True
	case syntax.String:
		return literal.Value
	default:
		return value.Number(literal.Value)
	}
}

func (l *lowering) binary(node *syntax.Binary) string {
	left, right := l.term(node.Left), l.term(node.Right)
	if name, ok := operatorNatives[node.Op]; ok {
		return fmt.Sprintf("%s%s(%s; %s)", prefix, name, right, left)
	}
	return fmt.Sprintf("(%s %s %s)", left, node.Op, right)
}

func (l *lowering) call(call *syntax.Call) string {
	if len(call.Args) == 0 {
		return prefix + call.Name
	}
	if list, ok := call.Args[0].(*syntax.List); ok {
		return l.define(among(list.Texts))
	}
	if call.Name == "test" {
		return l.define(matches(call.Args[0].(*syntax.Literal).Value))
	}
	// The format refuses int(-0), though the value is a plain 0 once it is computed.
	if call.Name == "int" && syntax.Print(call.Args[0]) == "-0" {
		return l.define(failure("cannot use 0 as int"))
	}
	args := make([]string, len(call.Args))
	for i, arg := range call.Args {
		args[i] = l.term(arg)
	}
	return prefix + call.Name + "(" + strings.Join(args, "; ") + ")"
}

// loops binds terms to variables, each loop inside the one before.
type loops struct {
	*lowering
	header strings.Builder
}

// over adds a loop over the outputs of a term, and returns its variable.
func (l *loops) over(term string) string {
	l.variables++
	variable := fmt.Sprintf("$v%d", l.variables)
	l.header.WriteString(term + " as " + variable + " | ")
	return variable
}

func (l *loops) around(stages ...string) string {
	return "(" + l.header.String() + strings.Join(stages, " | ") + ")"
}

func list(terms []string) string { return "[" + strings.Join(terms, ", ") + "]" }

func (l *lowering) template(template *syntax.Template) string {
	nest := loops{lowering: l}
	parts := make([]string, len(template.Values))
	for i, part := range template.Values {
		parts[i] = nest.over(l.term(part))
	}
	fill := total(func(b *budget, values value.Value) string { return b.Interpolate(template.Texts, values.([]any)) })
	return nest.around(list(parts), l.define(fill))
}

func (l *lowering) object(object *syntax.Object) string {
	nest := loops{lowering: l}
	var pairs []string
	for _, entry := range object.Entries {
		pairs = append(pairs, nest.entry(entry)...)
	}
	return nest.around(list(pairs), "jaq_object")
}

// entry returns the terms for a key and its value. The key of a shorthand runs
// twice, so it is defined once: copies would double with each level of nesting.
func (l *loops) entry(entry syntax.Entry) []string {
	if entry.Value != nil {
		return []string{l.operand(entry.Key), l.operand(entry.Value)}
	}
	l.header.WriteString("def key: " + l.term(entry.Key) + "; ")
	return []string{l.over("key"), l.over("jaq_index(key)")}
}

// operand returns a term for one value of node, adding a loop unless it is constant.
func (l *loops) operand(node syntax.Node) string {
	if _, isConstant := syntax.Constant(node); isConstant || node == nil {
		return l.termOr(node, "null")
	}
	return l.over(l.term(node))
}

// path evaluates the subject and all operands first, so that a `?` covers its
// step alone and iteration is the innermost loop.
func (l *lowering) path(path *syntax.Path) string {
	nest := loops{lowering: l}
	stages := []string{"."}
	if _, fromInput := path.Subject.(*syntax.Identity); !fromInput {
		stages[0] = nest.operand(path.Subject)
	}
	for _, step := range path.Steps {
		stage := nest.step(step)
		if step.Optional {
			stage = "(try " + stage + ")"
		}
		stages = append(stages, stage)
	}
	return nest.around(stages...)
}

func (l *loops) step(step syntax.Step) string {
	if key, ok := syntax.Constant(step.Index); ok {
		return l.define(withConstant((*budget).Index, valueOf(key)))
	}
	switch step.Kind {
	case syntax.StepIndex:
		return "jaq_index(" + l.operand(step.Index) + ")"
	case syntax.StepSlice:
		from, to := l.operand(step.From), l.operand(step.To)
		return "jaq_slice(" + to + "; " + from + ")"
	default:
		return "jaq_iterate"
	}
}
