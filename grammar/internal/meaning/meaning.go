// Package meaning turns an expression into the tree that both engines run, by following what each value can be.
// It finds the mistakes that are certain, and spells version 2 in the functions of version 1 and these:
//
//	_decimal(x)           decimal, as a value that calculates. Only an expression that calculates has such values
//	_promote              an integer or a number literal as such a value
//	_digits, _plain       such a value as its string; the same for all that are inside a value
//	_order(a; b)          -1, 0 or 1. It raises on a number and a string, and on a decimal and a float
//	_match(a; b)          the same, where a string may meet any number but a decimal
//	_sort_by(f) and kin   raise on keys that _order would raise on
//	_time(x)              time, up to Daml's latest
//	_lists(list; party)   whether a party list has a party
//	_among(parameter)     whether the input is one of a parameter's texts
package meaning

import (
	"fmt"
	"strconv"

	"github.com/cindex-project/cindex/grammar/internal/condition"
	"github.com/cindex-project/cindex/grammar/internal/schema"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

// Role is the key of a filter that an expression stands under.
type Role int

// The roles.
const (
	Column Role = iota
	Where
	Each
)

// MaxItems is how many values `each` may give for one record.
const MaxItems = 10_000

// Context is all that an expression's meaning depends on.
type Context struct {
	Version int
	Role    Role
	Fields  []schema.Field
	// Item is the Outline of the filter's `each`.
	Item *Outline
}

// Meaning is what an expression does.
type Meaning struct {
	// Tree gives a column's value, the boolean of a `where`, or the array of the values of `each`.
	Tree               syntax.Node
	Outline            *Outline
	Problems, Warnings []syntax.Problem
	// Fields are those that it names.
	Fields []string
	// Numeric is set for a column that always gives a decimal or null, as only version 2 can tell.
	Numeric bool
	// Exact is set where jq's own rules could give another result, because to jq an amount is a string.
	Exact bool
}

// Of gives the meaning of a tree that keeps to the dictionary.
func Of(tree syntax.Node, context Context) Meaning {
	r := &reader{Context: context}
	v := r.read(tree, recordOf(context.Fields, context.Item))
	if context.Version < 2 {
		r.found.Tree, r.found.Exact = tree, r.calculates
		return r.found
	}
	// Whatever comes from `each` or goes to it may be calculated with elsewhere.
	fromItem := context.Item.holds() && syntax.Reads(tree, schema.Item.Name)
	if r.calculates || fromItem || context.Role == Each && v.holds() || r.optional && v.isAmount() && !v.is(decimal) {
		r = &reader{Context: context, exact: true}
		v = r.read(tree, recordOf(context.Fields, context.Item))
	}
	r.found.Outline, r.found.Exact = v.Outline, r.found.Exact || r.calculates
	r.found.Tree = r.finish(tree, v)
	return r.found
}

func (r *reader) finish(tree syntax.Node, v value) syntax.Node {
	switch {
	case r.Role == Each:
		tooMany := &syntax.Binary{Op: syntax.OpGreater, Left: call("length"), Right: number(MaxItems)}
		refusal := call("error", str(fmt.Sprintf("`each` gave more than %d values", MaxItems)))
		return pipe(&syntax.Array{Elements: v.node}, &syntax.If{Condition: tooMany, Then: refusal, Else: input})
	case r.Role == Where && !v.has(boolean):
		r.refuse(tree, "`where` must give true or false", "Compare the value, as in `… != null`.")
	case r.Role == Where && v.has(^boolean):
		isBoolean := &syntax.Binary{Op: syntax.OpEqual, Left: call("type"), Right: str("boolean")}
		message := &syntax.Template{Texts: []string{"it gave ", ", which is neither true nor false"}, Values: []syntax.Node{call("tojson")}}
		return pipe(v.node, &syntax.If{Condition: isBoolean, Then: input, Else: call("error", message)})
	case r.exact && v.isAmount():
		r.found.Numeric, v = true, r.promoted(v)
	}
	return r.plain(v).node
}

// A value is a node as it is to run, and what it can give.
type value struct {
	node syntax.Node
	*Outline
}

type reader struct {
	Context
	found Meaning
	// exact says that decimal gives values that calculate. Otherwise it gives strings, as in jq.
	exact bool
	// calculates is set once a decimal may be treated as a number, and optional once decimal_or_null is met.
	calculates, optional bool
	variables            map[string]*Outline
	// raised is what error has been given so far, which a catch may receive.
	raised *Outline
}

// maxProblems keeps a file of mistakes quick to refuse.
const maxProblems = 100

func (r *reader) refuse(at syntax.Node, message, suggestion string) {
	if len(r.found.Problems) < maxProblems {
		r.found.Problems = append(r.found.Problems, syntax.Problem{Pos: at.Position(), Message: message, Suggestion: suggestion})
	}
}

var literalKinds = map[syntax.LiteralKind]kinds{
	syntax.Null: null, syntax.False: boolean, syntax.True: boolean, syntax.Integer: integer, syntax.Float: literal, syntax.String: text,
}

// read visits each node below node once.
func (r *reader) read(node syntax.Node, in *Outline) value {
	if constant, ok := syntax.Constant(node); ok {
		return value{node, scalar(literalKinds[constant.Kind])}
	}
	if list, parties, ok := condition.Membership(node); ok && r.Role == Where && r.Version > 1 && in.is(object) && in.record {
		return r.membership(list, parties)
	}
	switch n := node.(type) {
	case *syntax.Identity:
		return value{n, in}
	case *syntax.Variable:
		return value{n, r.variables[n.Name]}
	case *syntax.Parameter, *syntax.List:
		return value{n, scalar(text)}
	case *syntax.Template:
		spelt := &syntax.Template{Pos: n.Pos, Texts: n.Texts}
		for _, part := range n.Values {
			spelt.Values = append(spelt.Values, r.plain(r.read(part, in)).node)
		}
		return value{spelt, scalar(text)}
	case *syntax.Path:
		return r.path(n, in)
	case *syntax.Array:
		return r.array(n, in)
	case *syntax.Object:
		return r.object(n, in)
	case *syntax.Negate:
		operand := r.read(n.Operand, in)
		r.useAsNumber(n, "`-`", operand.has(decimal))
		return value{&syntax.Negate{Operand: operand.node}, operand.only(plainNumber | decimal)}
	case *syntax.Binary:
		return r.binary(n, in)
	case *syntax.If:
		test, then, otherwise := r.read(n.Condition, in), r.read(n.Then, in), r.read(n.Else, in)
		return value{&syntax.If{Condition: test.node, Then: then.node, Else: otherwise.node}, join(then.Outline, otherwise.Outline)}
	case *syntax.Try:
		body := r.read(n.Body, in)
		caught := join(scalar(text), r.raised)
		if caught.has(decimal) {
			// Which error is caught shows only at run time, so it is not known to be a mix of decimals and text.
			caught = anything
		}
		handler := r.read(n.Catch, caught)
		return value{&syntax.Try{Body: body.node, Catch: handler.node}, join(body.Outline, handler.Outline)}
	case *syntax.Binding:
		return r.binding(n, in)
	case *syntax.Call:
		return r.call(n, in)
	}
	return value{}
}

func (r *reader) membership(list syntax.Node, parties []syntax.Node) value {
	all := call("_lists", list, parties[0])
	for _, party := range parties[1:] {
		all = &syntax.Binary{Op: syntax.OpAnd, Left: all, Right: call("_lists", list, party)}
	}
	return value{all, scalar(boolean)}
}

func (r *reader) binding(n *syntax.Binding, in *Outline) value {
	if r.variables == nil {
		r.variables = map[string]*Outline{}
	}
	source, outer := r.read(n.Source, in), r.variables[n.Name]
	r.variables[n.Name] = source.Outline
	body := r.read(n.Body, in)
	r.variables[n.Name] = outer
	return value{&syntax.Binding{Name: n.Name, Source: source.node, Body: body.node}, body.Outline}
}

func (r *reader) path(n *syntax.Path, in *Outline) value {
	subject := r.read(n.Subject, in)
	path, at := &syntax.Path{Subject: subject.node}, subject.Outline
	for _, step := range n.Steps {
		index := r.digits(r.read(step.Index, in))
		step.Index, step.From, step.To = index.node, r.read(step.From, in).node, r.read(step.To, in).node
		switch key, isKey := step.Key(); {
		case isKey:
			if at != nil && at.record {
				r.found.Fields = append(r.found.Fields, key)
			}
			at = at.member(key)
		case step.Kind == syntax.StepIterate:
			at = at.elements()
		case step.Kind == syntax.StepSlice:
			if r.exact && at.has(decimal) {
				path = &syntax.Path{Subject: pipe(orSubject(path), call("_digits"))}
			}
			at = at.sliced()
		case index.has(container):
			at = join(join(at.elements(), at.only(array)), join(arrayOf(scalar(integer)), scalar(null|text)))
		default:
			at = join(at.elements(), scalar(null))
		}
		path.Steps = append(path.Steps, step)
	}
	return value{path, at}
}

func orSubject(path *syntax.Path) syntax.Node {
	if len(path.Steps) == 0 {
		return path.Subject
	}
	return path
}

func (r *reader) array(n *syntax.Array, in *Outline) value {
	built := &syntax.Array{}
	var elements, inexact *Outline
	hasDecimal := false
	for i, part := range syntax.Operands(n.Elements, syntax.OpComma) {
		v := r.read(part, in)
		if elements, hasDecimal = join(elements, v.Outline), hasDecimal || v.is(decimal); v.is(text) && isNumeral(part) {
			inexact = numeral
		} else if v.is(stringy|float) && inexact != numeral {
			inexact = v.Outline
		}
		if i > 0 {
			v.node = &syntax.Binary{Op: syntax.OpComma, Left: built.Elements, Right: v.node}
		}
		built.Elements = v.node
	}
	out := arrayOf(elements)
	if hasDecimal && out.is(array) {
		out.beside = inexact
	}
	return value{built, out}
}

func (r *reader) object(n *syntax.Object, in *Outline) value {
	built, members := &syntax.Object{}, map[string]*Outline{}
	var others *Outline
	for _, entry := range n.Entries {
		key, member := r.digits(r.read(entry.Key, in)), r.read(entry.Value, in)
		built.Entries = append(built.Entries, syntax.Entry{Key: key.node, Value: member.node})
		if entry.Value == nil {
			member.Outline = join(in.elements(), scalar(null))
		}
		if name, constant := syntax.Constant(entry.Key); constant {
			members[name.Value] = member.Outline
			continue
		}
		others = join(others, member.Outline)
		for name := range members {
			members[name] = join(members[name], member.Outline)
		}
	}
	return value{built, composite(object, members, others)}
}

// digits makes a string of a decimal, for a place that takes text.
func (r *reader) digits(v value) value {
	if r.exact && v.has(decimal) {
		v.node = pipe(v.node, call("_digits"))
	}
	return value{v.node, v.digits()}
}

// plain does so for the decimals inside a value too.
func (r *reader) plain(v value) value {
	if v.Outline == nil || !v.nested {
		return r.digits(v)
	}
	if r.exact {
		v.node = pipe(v.node, call("_plain"))
	}
	return value{v.node, data}
}

// promoted makes a decimal of every number, if none of them can be a float.
func (r *reader) promoted(v value) value {
	if !v.is(amount) || !v.has(integer|literal) {
		return v
	}
	if constant, ok := syntax.Constant(v.node); ok && r.exact {
		v.node = call("_decimal", str(constant.Value))
	} else if r.exact {
		v.node = pipe(v.node, call("_promote"))
	}
	return value{v.node, join(v.only(null), scalar(decimal))}
}

var input syntax.Node = &syntax.Identity{}

func call(name string, args ...syntax.Node) syntax.Node { return &syntax.Call{Name: name, Args: args} }

func str(value string) syntax.Node { return &syntax.Literal{Kind: syntax.String, Value: value} }

func number(n int) syntax.Node { return &syntax.Literal{Kind: syntax.Integer, Value: strconv.Itoa(n)} }

func pipe(left, right syntax.Node) syntax.Node {
	if left == input {
		return right
	}
	return &syntax.Binary{Op: syntax.OpPipe, Left: left, Right: right}
}
