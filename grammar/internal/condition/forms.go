package condition

import (
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/schema"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// Negated removes every trailing `| not` from a node, and reports whether there was an odd number of them.
func Negated(node syntax.Node) (rest syntax.Node, negated bool) {
	pipe, ok := node.(*syntax.Binary)
	if !ok || pipe.Op != syntax.OpPipe {
		return node, false
	}
	right, negated := Negated(pipe.Right)
	if _, isNot := call(right, "not", 0); isNot {
		return pipe.Left, !negated
	} else if right == pipe.Right {
		return node, false
	}
	return &syntax.Binary{Pos: pipe.Pos, Op: pipe.Op, Left: pipe.Left, Right: right}, negated
}

// Without returns a `where` in which every test that reads a field is taken to hold.
func Without(where syntax.Node, field string) syntax.Node { return without(where, field, false) }

func without(node syntax.Node, field string, negated bool) syntax.Node {
	if !syntax.Reads(node, field) {
		return node
	}
	if rest, flipped := Negated(node); rest != node {
		if rest = without(rest, field, negated != flipped); !flipped {
			return rest
		}
		return &syntax.Binary{Op: syntax.OpPipe, Left: rest, Right: &syntax.Call{Name: "not"}}
	}
	switch n := node.(type) {
	case *syntax.Binary:
		if n.Op == syntax.OpAnd || n.Op == syntax.OpOr {
			return &syntax.Binary{Op: n.Op, Left: without(n.Left, field, negated), Right: without(n.Right, field, negated)}
		}
	case *syntax.Binding:
		if !syntax.Reads(n.Source, field) {
			return &syntax.Binding{Name: n.Name, Source: n.Source, Body: without(n.Body, field, negated)}
		}
	case *syntax.If:
		if !syntax.Reads(n.Condition, field) {
			return &syntax.If{Condition: n.Condition, Then: without(n.Then, field, negated), Else: without(n.Else, field, negated)}
		}
	}
	if negated {
		return &syntax.Literal{Kind: syntax.False, Value: "false"}
	}
	return &syntax.Literal{Kind: syntax.True, Value: "true"}
}

// StoredPath gives the field of a path of fixed keys into a column of PQS's.
func StoredPath(node syntax.Node) (schema.Field, bool) {
	path, ok := node.(*syntax.Path)
	if !ok {
		return schema.Field{}, false
	}
	_, ofRecord := path.Subject.(*syntax.Identity)
	name, _ := path.Steps[0].Key()
	field, stored := schema.Stored(name)
	plain := !slices.ContainsFunc(path.Steps, func(step syntax.Step) bool { return step.Optional || !syntax.IsText(step.Index) })
	return field, ofRecord && stored && plain && (len(path.Steps) == 1 || field.HasKeys())
}

func hasKeys(node syntax.Node) bool {
	path, ok := node.(*syntax.Path)
	return ok && len(path.Steps) > 1
}

// Fits reports whether a field can hold a kind of literal, and says what it can hold.
func Fits(kind syntax.LiteralKind, field schema.Field) (wanted string, ok bool) {
	switch field.Kind {
	case schema.Integer:
		wanted, ok = "a number or null", IsNumber(kind)
	case schema.Boolean:
		wanted, ok = "true, false or null", kind == syntax.True || kind == syntax.False
	case schema.PartyList, schema.Range:
		wanted = "null only"
	case schema.String, schema.Time, schema.Bytes:
		wanted, ok = "a string or null", kind == syntax.String
	default:
		ok = true
	}
	return wanted, ok || kind == syntax.Null
}

// IsNumber reports whether a literal is a number.
func IsNumber(kind syntax.LiteralKind) bool { return kind == syntax.Integer || kind == syntax.Float }

// Fixed gives a fixed operand as a literal, without its parameters.
func Fixed(node syntax.Node) syntax.Literal {
	if template, ok := node.(*syntax.Template); ok {
		return syntax.Literal{Pos: template.Pos, Kind: syntax.String, Value: strings.Join(template.Texts, "")}
	}
	literal, _ := syntax.Constant(node)
	return literal
}

// Membership recognises the ways to ask whether one of a record's party lists has some fixed parties.
func Membership(node syntax.Node) (list syntax.Node, parties []syntax.Node, ok bool) {
	list, parties, ok = searched(node)
	field, stored := StoredPath(list)
	return list, parties, ok && stored && field.Kind == schema.PartyList && !slices.ContainsFunc(parties, func(party syntax.Node) bool { return !syntax.IsText(party) })
}

func searched(node syntax.Node) (list syntax.Node, parties []syntax.Node, ok bool) {
	if args, ok := call(node, "any", 2); ok {
		list, isList := iterated(args[0])
		party, isTest := comparedWithInput(args[1])
		return list, []syntax.Node{party}, isList && isTest
	}
	switch binary, ok := node.(*syntax.Binary); {
	case ok && binary.Op == syntax.OpEqual:
		if list, ok := iterated(binary.Left); ok {
			return list, []syntax.Node{binary.Right}, true
		}
		list, ok := iterated(binary.Right)
		return list, []syntax.Node{binary.Left}, ok
	case ok && binary.Op == syntax.OpPipe:
		parties = sought(binary.Right)
		return binary.Left, parties, parties != nil
	}
	return nil, nil, false
}

// sought gives the parties of `any(. == p)` or `contains([p, …])`, and nil for anything else.
func sought(node syntax.Node) []syntax.Node {
	if args, ok := call(node, "any", 1); ok {
		if party, ok := comparedWithInput(args[0]); ok {
			return []syntax.Node{party}
		}
	}
	if args, ok := call(node, "contains", 1); ok {
		if array, ok := args[0].(*syntax.Array); ok && array.Elements != nil {
			return syntax.Operands(array.Elements, syntax.OpComma)
		}
	}
	return nil
}

// iterated gives the path before a final `[]`.
func iterated(node syntax.Node) (syntax.Node, bool) {
	path, ok := node.(*syntax.Path)
	if !ok || len(path.Steps) < 2 {
		return nil, false
	}
	last := len(path.Steps) - 1
	return &syntax.Path{Pos: path.Pos, Subject: path.Subject, Steps: path.Steps[:last:last]}, path.Steps[last].Kind == syntax.StepIterate
}

func comparedWithInput(node syntax.Node) (syntax.Node, bool) {
	binary, ok := node.(*syntax.Binary)
	if !ok || binary.Op != syntax.OpEqual {
		return nil, false
	}
	if _, ok := binary.Left.(*syntax.Identity); ok {
		return binary.Right, true
	}
	_, ok = binary.Right.(*syntax.Identity)
	return binary.Left, ok
}

func call(node syntax.Node, name string, arity int) (args []syntax.Node, ok bool) {
	if n, ok := node.(*syntax.Call); ok && n.Name == name && len(n.Args) == arity {
		return n.Args, true
	}
	return nil, false
}

// isCoerced reports whether each side of a comparison is fixed, or is decimal, int or time of a path.
func isCoerced(comparison *syntax.Binary) bool {
	plain := func(side syntax.Node) bool {
		return IsFixed(side) || slices.ContainsFunc([]string{"decimal", "int", "time"}, func(name string) (stored bool) {
			if args, ok := call(side, name, 1); ok {
				_, stored = StoredPath(args[0])
			}
			return stored
		})
	}
	return plain(comparison.Left) && plain(comparison.Right)
}

// IsFixed reports whether node is a constant, or a string whose only interpolations are parameters.
func IsFixed(node syntax.Node) bool {
	_, constant := syntax.Constant(node)
	return constant || syntax.IsText(node)
}
