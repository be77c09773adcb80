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
	case *Binding:
		children = append(children, n.Source, n.Body)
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

// rewrite returns a copy of node in which change has replaced each node directly below it. It passes nil for an absent one.
func rewrite(node Node, change func(Node) Node) Node {
	switch n := node.(type) {
	case *Template:
		return &Template{n.Pos, n.Texts, mapped(n.Values, change)}
	case *Path:
		return &Path{n.Pos, change(n.Subject), mapped(n.Steps, func(s Step) Step {
			s.Index, s.From, s.To = change(s.Index), change(s.From), change(s.To)
			return s
		})}
	case *Array:
		return &Array{n.Pos, change(n.Elements)}
	case *Object:
		return &Object{n.Pos, mapped(n.Entries, func(e Entry) Entry { return Entry{change(e.Key), change(e.Value)} })}
	case *Negate:
		return &Negate{n.Pos, change(n.Operand)}
	case *Binary:
		return &Binary{n.Pos, n.Op, change(n.Left), change(n.Right)}
	case *If:
		return &If{n.Pos, change(n.Condition), change(n.Then), change(n.Else)}
	case *Try:
		return &Try{n.Pos, change(n.Body), change(n.Catch)}
	case *Call:
		return &Call{n.Pos, n.Name, mapped(n.Args, change)}
	case *Binding:
		return &Binding{n.Pos, n.Name, change(n.Source), change(n.Body)}
	}
	return node
}

func mapped[T any](items []T, change func(T) T) []T {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = change(item)
	}
	return items
}

// Operands lists the operands of a chain of one operator, or node alone if it is no such chain.
func Operands(node Node, op Operator) []Node {
	if chain, ok := node.(*Binary); ok && chain.Op == op {
		return append(Operands(chain.Left, op), Operands(chain.Right, op)...)
	}
	return []Node{node}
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
