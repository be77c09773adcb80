package meaning

import (
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

func byName(groups map[string]*Outline) map[string]*Outline {
	outlines := map[string]*Outline{}
	for names, outline := range groups {
		for name := range strings.FieldsSeq(names) {
			outlines[name] = outline
		}
	}
	return outlines
}

// onText has what each function gives that takes a decimal for its digits.
var onText = byName(map[string]*Outline{
	"tostring tojson type join ascii_downcase ascii_upcase ltrimstr rtrimstr trim": scalar(text),
	"startswith endswith test has in":                                              scalar(boolean),
	"tonumber":                                                                     scalar(integer | float),
	"split":                                                                        arrayOf(scalar(text)),
	"keys keys_unsorted":                                                           arrayOf(scalar(text | integer)),
	"fromjson":                                                                     data,
})

var coercions = map[string]kinds{"decimal": decimal, "int": integer, "time": instant, "party": text, "text": text}

func (r *reader) call(n *syntax.Call, in *Outline) value {
	if name, orNull := strings.CutSuffix(n.Name, "_or_null"); coercions[name] != 0 {
		return r.coerced(name, r.read(n.Args[0], in), orNull)
	}
	switch n.Name {
	case "sort", "unique", "min", "max", "sort_by", "unique_by", "min_by", "max_by":
		return r.ordering(n, in)
	case "map", "map_values", "with_entries", "any", "all", "paths":
		return r.overElements(n, in)
	case "add":
		return r.sum(n, in)
	case "IN":
		return r.among(n, in)
	}
	args := make([]value, len(n.Args))
	for i, arg := range n.Args {
		args[i] = r.read(arg, in)
	}
	subject := value{input, in}
	switch out, takesText := onText[n.Name]; {
	case n.Name == "tostring" || n.Name == "tojson" || n.Name == "join":
		return r.applied(n.Name, r.plain(subject), args, out)
	case takesText:
		for i := range args {
			args[i] = r.digits(args[i])
		}
		return r.applied(n.Name, r.digits(subject), args, out)
	case n.Name == "length":
		return r.applied(n.Name, r.digits(subject), nil, join(scalar(integer), calculated(syntax.OpAdd, in.only(literal|float), scalar(integer))))
	case n.Name == "contains" && r.Role == Where && in.listsParties():
		// As in the forms that the database tests, a part of a party's id is not that party.
		lacking := &syntax.Binary{Op: syntax.OpSubtract, Left: args[0].node, Right: &syntax.Binary{Op: syntax.OpAlternative, Left: input, Right: &syntax.Array{}}}
		return value{&syntax.Binary{Op: syntax.OpEqual, Left: lacking, Right: &syntax.Array{}}, scalar(boolean)}
	case n.Name == "contains" && r.Version > 1 && in.elements().isAmount() && args[0].elements().is(amount):
		r.calculates = true
		return r.applied(n.Name, subject, []value{r.alike(n, "`contains`", subject, args[0])}, scalar(boolean))
	case n.Name == "contains" && (!in.holds() || !args[0].holds()):
		return r.applied(n.Name, r.plain(subject), []value{r.plain(args[0])}, scalar(boolean))
	case n.Name == "contains":
		r.calculates = r.calculates || r.Version > 1
		return r.applied(n.Name, subject, args, scalar(boolean))
	case n.Name == "from_entries":
		return r.fromEntries(subject)
	case n.Name == "trunc" || n.Name == "round" && len(args) == 1:
		if r.calculates = true; in.is(stringy | float) {
			r.refuse(n, "`"+n.Name+"` takes a decimal, and not "+describe(in), "Convert the value with decimal().")
		}
		return r.applied(n.Name, r.promoted(subject), args, scalar(decimal))
	case n.Name == "abs":
		r.useAsNumber(n, "`abs`", in.has(decimal))
		return r.applied(n.Name, subject, nil, in.only(plainNumber|decimal))
	case n.Name == "floor" || n.Name == "ceil" || n.Name == "round":
		if r.useAsNumber(n, "`"+n.Name+"`", in.has(decimal)); in.isAmount() {
			return r.applied(n.Name, r.promoted(subject), nil, scalar(decimal))
		}
		return r.applied(n.Name, subject, nil, join(scalar(integer), in.only(decimal)))
	}
	return r.applied(n.Name, subject, args, r.passedOn(n.Name, in, args))
}

// passedOn is what a function gives that leaves values as they are.
func (r *reader) passedOn(name string, in *Outline, args []value) *Outline {
	last := in
	if len(args) > 0 {
		last = args[len(args)-1].Outline
	}
	switch name {
	case "empty":
		return nil
	case "error":
		r.raised = join(r.raised, last)
		return nil
	case "not":
		return scalar(boolean)
	case "select", "reverse":
		return in
	case "values", "one_of":
		return last.only(^null)
	case "limit":
		return last
	case "first", "last":
		if len(args) == 0 {
			return join(in.elements(), scalar(null))
		}
		return last
	case "to_entries":
		return entries(in)
	case "flatten":
		if len(args) == 0 {
			return arrayOf(in.leaves())
		}
	case "range":
		for _, arg := range args {
			r.calculates = r.calculates || r.Version > 1 && arg.has(decimal)
			in = join(in, arg.Outline)
		}
		if !slices.ContainsFunc(args, func(arg value) bool { return !arg.is(integer) }) {
			return scalar(integer)
		}
	}
	return in.coarse()
}

// applied calls a function on a subject that is made from the input. The arguments still see the input itself.
func (r *reader) applied(name string, subject value, args []value, out *Outline) value {
	nodes := make([]syntax.Node, len(args))
	for i, arg := range args {
		nodes[i] = arg.node
	}
	if subject.node == input || len(args) == 0 {
		return value{pipe(subject.node, call(name, nodes...)), out}
	}
	if _, constant := syntax.Constant(nodes[0]); constant {
		return value{pipe(subject.node, call(name, nodes...)), out}
	}
	return value{&syntax.Binding{Name: held.Name, Source: nodes[0], Body: pipe(subject.node, call(name, held))}, out}
}

// held is a variable that no filter can name.
var held = &syntax.Variable{Name: "0"}

func (r *reader) coerced(name string, v value, orNull bool) value {
	out := scalar(coercions[name])
	if name == "time" || name == "decimal" && r.exact {
		name = "_" + name
	}
	if v = r.digits(v); !orNull || !v.has(null) {
		return value{call(name, v.node), out}
	}
	r.optional = r.optional || out.has(decimal)
	nothing := &syntax.Literal{Kind: syntax.Null, Value: "null"}
	isNull := &syntax.Binary{Op: syntax.OpEqual, Left: input, Right: nothing}
	return value{&syntax.Binary{Op: syntax.OpPipe, Left: v.node, Right: &syntax.If{Condition: isNull, Then: nothing, Else: call(name, input)}}, join(out, scalar(null))}
}

func entries(of *Outline) *Outline {
	return arrayOf(composite(object, map[string]*Outline{"key": scalar(text | integer), "value": of.elements()}, nil))
}

func (r *reader) fromEntries(list value) value {
	entry := list.elements()
	part := func(name string) syntax.Node {
		return &syntax.Path{Subject: input, Steps: []syntax.Step{{Index: str(name)}}}
	}
	if r.exact && entry.member("key").has(decimal) {
		named := &syntax.Object{Entries: []syntax.Entry{{Key: str("key"), Value: pipe(part("key"), call("_digits"))}, {Key: str("value"), Value: part("value")}}}
		list.node = pipe(list.node, call("map", named))
	}
	return value{pipe(list.node, call("from_entries")), composite(object, nil, entry.member("value"))}
}

// overElements reads a function whose last argument sees each part of the input, or each output of its first.
func (r *reader) overElements(n *syntax.Call, in *Outline) value {
	seen, f := in.elements(), value{}
	switch n.Name {
	case "with_entries":
		seen = entries(in).parts
	case "paths":
		seen = in.coarse()
	}
	var nodes []syntax.Node
	for i, arg := range n.Args {
		if i == 0 && len(n.Args) == 2 {
			seen = in
		}
		f = r.read(arg, seen)
		nodes, seen = append(nodes, f.node), f.Outline
	}
	switch n.Name {
	case "with_entries":
		return r.fromEntries(value{pipe(call("to_entries"), call("map", nodes...)), arrayOf(f.Outline)})
	case "map":
		return value{call(n.Name, nodes...), arrayOf(f.Outline)}
	case "map_values":
		return value{call(n.Name, nodes...), composite(container, nil, f.Outline).only(kindsOf(in))}
	case "paths":
		return value{call(n.Name, nodes...), arrayOf(scalar(text | integer))}
	}
	return value{call(n.Name, nodes...), scalar(boolean)}
}

func kindsOf(o *Outline) kinds {
	if o == nil {
		return 0
	}
	return o.kinds
}

// together checks values that a function adds up or orders, and makes decimals of the numbers among them.
func (r *reader) together(n *syntax.Call, in *Outline, each value) value {
	var beside *Outline
	if in != nil && len(n.Args) == 0 {
		beside = in.beside
	}
	if r.Version < 2 && n.Name == "add" && beside.has(stringy) && beside != numeral {
		return each
	}
	if r.useAsNumber(n, "`"+n.Name+"`", each.has(decimal)); beside != nil && r.Version > 1 {
		r.refuse(n, "`"+n.Name+"` mixes decimals with "+describe(beside), "Convert every value with decimal(), or make text of the decimals with `tostring`.")
	} else if each.isMixed() && r.Version > 1 {
		r.refuse(n, "`"+n.Name+"` is given either decimals or text", mixedAdvice)
	}
	if each.isAmount() {
		return r.promoted(each)
	}
	return each
}

func (r *reader) sum(n *syntax.Call, in *Outline) value {
	term := r.together(n, in, value{input, in.elements()})
	out := join(scalar(null), join(term.Outline, calculated(syntax.OpAdd, term.Outline, term.Outline)))
	if term.node != input {
		return value{pipe(call("map", term.node), call("add")), out}
	}
	return value{n, out}
}

func (r *reader) ordering(n *syntax.Call, in *Outline) value {
	name, key := strings.TrimSuffix(n.Name, "_by"), value{input, in.elements()}
	out := in.only(array)
	if name == "min" || name == "max" {
		out = join(in.elements(), scalar(null))
	}
	if len(n.Args) == 1 {
		key = r.read(n.Args[0], in.elements())
	}
	// The parts of a key such as `.name, .amount` are never compared with each other.
	if len(n.Args) == 0 || len(syntax.Operands(n.Args[0], syntax.OpComma)) == 1 {
		key = r.together(n, in, key)
	}
	// To version 1, equal texts are still equal amounts.
	r.useAsNumber(n, "`"+n.Name+"`", key.holds() && !r.calculates && (name != "unique" || r.Version > 1))
	switch {
	case r.exact && key.holds():
		return value{call("_"+name+"_by", key.node), out}
	case len(n.Args) == 1:
		return value{call(n.Name, key.node), out}
	}
	return value{n, out}
}

// among spells IN as a test of each choice in turn.
func (r *reader) among(n *syntax.Call, in *Outline) value {
	var tests []syntax.Node
	for _, choice := range syntax.Choices(n) {
		if _, bound := choice.(*syntax.List); bound || syntax.SoleParameter(choice) != nil {
			if in.is(decimal | plainNumber) {
				r.refuse(n, "a parameter holds text, which no number is among", "Make text of the number with `tostring`.")
			} else if in.is(instant) {
				r.refuse(n, "a parameter holds text, and one time has many spellings", "Compare the time with `==`.")
			}
			tests = append(tests, pipe(r.digits(value{input, in}).node, call("_among", choice)))
			continue
		}
		equal := &syntax.Binary{Pos: n.Pos, Op: syntax.OpEqual, Left: input, Right: choice}
		test := r.comparison(equal, value{input, in}, r.read(choice, in))
		if _, constant := syntax.Constant(choice); !constant {
			test = call("any", test, input)
		}
		tests = append(tests, test)
	}
	either := tests[0]
	for _, test := range tests[1:] {
		either = &syntax.Binary{Op: syntax.OpOr, Left: either, Right: test}
	}
	return value{either, scalar(boolean)}
}
