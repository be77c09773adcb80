package syntax

import "slices"

// Children returns the nodes directly below node, in source order.
func Children(node Node) []Node {
	var children []Node
	switch n := node.(type) {
	case *Template:
		children = append(children, n.Values...)
	case *Path:
		children = append(children, n.Subject)
		for _, step := range n.Steps {
			children = append(children, step.Index, step.From, step.To)
		}
	case *Array:
		children = append(children, n.Elements)
	case *Object:
		for _, entry := range n.Entries {
			children = append(children, entry.Key, entry.Value)
		}
	case *Negate:
		children = append(children, n.Operand)
	case *Binary:
		children = append(children, n.Left, n.Right)
	case *If:
		children = append(children, n.Condition, n.Then, n.Else)
	case *Try:
		children = append(children, n.Body, n.Catch)
	case *Call:
		children = append(children, n.Args...)
	}
	return slices.DeleteFunc(children, func(child Node) bool { return child == nil })
}

// Walk calls visit on node and, if that returns true, walks its children.
func Walk(node Node, visit func(Node) bool) {
	if !visit(node) {
		return
	}
	for _, child := range Children(node) {
		Walk(child, visit)
	}
}

// Key returns the constant string that the step indexes by, if it does.
func (s Step) Key() (string, bool) {
	literal, ok := s.Index.(*Literal)
	if !ok || literal.Kind != String {
		return "", false
	}
	return literal.Value, true
}

// FieldPath splits a path of constant keys with no `?`, such as
// `.payload.owner`, into its field and the keys below it.
func FieldPath(node Node) (field string, keys []string, ok bool) {
	path, ok := node.(*Path)
	if !ok || !isIdentity(path.Subject) {
		return "", nil, false
	}
	for _, step := range path.Steps {
		key, ok := step.Key()
		if !ok || step.Optional {
			return "", nil, false
		}
		keys = append(keys, key)
	}
	return keys[0], keys[1:], true
}

// Constant returns node as a literal if it is one, or a negated number, whose
// Value then carries the sign. Zero has no sign.
func Constant(node Node) (Literal, bool) {
	switch n := node.(type) {
	case *Literal:
		return *n, true
	case *Negate:
		operand, ok := n.Operand.(*Literal)
		if !ok || (operand.Kind != Integer && operand.Kind != Float) {
			break
		}
		signed := Literal{Pos: n.Pos, Kind: operand.Kind, Value: operand.Value}
		if slices.ContainsFunc([]byte(signed.Value), func(c byte) bool { return c > '0' }) {
			signed.Value = "-" + signed.Value
		}
		return signed, true
	}
	return Literal{}, false
}

func isIdentity(node Node) bool {
	_, ok := node.(*Identity)
	return ok
}
