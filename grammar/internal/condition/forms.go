package condition

import "github.com/cindex-project/cindex/grammar/internal/syntax"

// Negated removes every trailing `| not` from a node, and reports whether there was an odd number of them.
func Negated(node syntax.Node) (rest syntax.Node, negated bool) {
	pipe, ok := node.(*syntax.Binary)
	if !ok || pipe.Op != syntax.OpPipe {
		return node, false
	}
	right, negated := Negated(pipe.Right)
	if _, isNot := call(right, "not", 0); isNot {
		return pipe.Left, !negated
	}
	return &syntax.Binary{Pos: pipe.Pos, Op: pipe.Op, Left: pipe.Left, Right: right}, negated
}

// Membership recognises the ways to ask whether a list has some parties. It leaves the operands unchecked.
func Membership(node syntax.Node) (list syntax.Node, parties []syntax.Node, ok bool) {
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
			return elements(array.Elements)
		}
	}
	return nil
}

func elements(node syntax.Node) []syntax.Node {
	if comma, ok := node.(*syntax.Binary); ok && comma.Op == syntax.OpComma {
		return append(elements(comma.Left), elements(comma.Right)...)
	}
	return []syntax.Node{node}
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

// Coercion gives the name and the argument of a call of decimal, int or time, and "" for anything else.
func Coercion(node syntax.Node) (name string, argument syntax.Node) {
	for _, name := range []string{"decimal", "int", "time"} {
		if args, ok := call(node, name, 1); ok {
			return name, args[0]
		}
	}
	return "", nil
}

// IsFixed reports whether node is a constant, or a string whose only interpolations are parameters.
func IsFixed(node syntax.Node) bool {
	_, constant := syntax.Constant(node)
	return constant || syntax.IsText(node)
}
