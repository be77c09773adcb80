package typed

import (
	"github.com/cindex-project/cindex/compiler/internal/daml"
	"github.com/cindex-project/cindex/grammar"
)

// eval gives all that a node can output for an input, and visits each node below it once.
func (c *checker) eval(node grammar.Node, in value) value {
	switch n := node.(type) {
	case nil:
		return value{}
	case *grammar.Identity:
		return in
	case *grammar.Literal:
		return value{null: n.Kind == grammar.LiteralNull, open: n.Kind != grammar.LiteralNull}
	case *grammar.Path:
		return c.path(n, in)
	case *grammar.Array:
		return arrayOf(c.eval(n.Elements, in))
	case *grammar.Object:
		return c.object(n, in)
	case *grammar.Binary:
		return c.binary(n, in)
	case *grammar.If:
		if isBooleanCoercion(n) {
			c.coerce(n, "a boolean column", in, daml.Bool)
			return unknown
		}
		c.test(c.eval(n.Condition, in))
		return c.eval(n.Then, in).or(c.eval(n.Else, in))
	case *grammar.Try:
		c.caught++
		body := c.eval(n.Body, in)
		c.caught--
		return body.or(c.eval(n.Catch, unknown))
	case *grammar.Binding:
		outer := c.variables[n.Name]
		defer func() { c.variables[n.Name] = outer }()
		c.variables[n.Name] = c.eval(n.Source, in)
		return c.eval(n.Body, in)
	case *grammar.Variable:
		return c.variables[n.Name]
	case *grammar.Call:
		return c.call(n, in)
	}
	for _, child := range grammar.Children(node) {
		c.eval(child, in)
	}
	return unknown
}

// test takes any look at an optional field for a guard, since a missed warning costs less than a false one.
func (c *checker) test(v value) {
	for _, field := range v.optional {
		c.tested[field] = true
	}
}

func (c *checker) object(n *grammar.Object, in value) value {
	members, fixed := map[string]value{}, true
	for _, entry := range n.Entries {
		c.eval(entry.Key, in)
		key, constant := grammar.Constant(entry.Key)
		members[key.Value], fixed = c.eval(entry.Value, in), fixed && constant
	}
	if !fixed {
		return unknown
	}
	return one(shape{members: &members})
}

func (c *checker) binary(n *grammar.Binary, in value) value {
	left := c.eval(n.Left, in)
	switch n.Op {
	case grammar.OpPipe:
		return c.eval(n.Right, left)
	case grammar.OpComma:
		return left.or(c.eval(n.Right, in))
	case grammar.OpAlternative:
		// Either side may be the one that is there, so neither is to blame for a null.
		out := left.notNull().or(c.eval(n.Right, in))
		out.optional = nil
		return out
	}
	c.test(left)
	right := c.eval(n.Right, in)
	c.test(right)
	if n.Op == grammar.OpEqual || n.Op == grammar.OpNotEqual {
		c.compared(left, n.Right)
		c.compared(right, n.Left)
	}
	return unknown
}
