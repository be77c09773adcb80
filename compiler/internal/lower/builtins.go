package lower

import (
	"strings"

	"github.com/cindex-project/cindex/grammar"
)

// filterBuiltin lowers a call from its arguments' trees. The parser has checked their number.
type filterBuiltin func(l *lowerer, args []grammar.Node, in result) result

// builtins is filled in init because its entries lead back to it.
var builtins map[string]filterBuiltin

func init() {
	builtins = map[string]filterBuiltin{
		"decimal": onArgument((*lowerer).decimal),
		"int":     (*lowerer).integer,
		"time":    onArgument((*lowerer).earlyTime),
		"text":    onArgument(func(l *lowerer, value result) result { return l.stringOr(value, "text") }),
		"party":   onArgument((*lowerer).party),
		"one_of":  (*lowerer).oneOf,

		"_time":    onArgument((*lowerer).time),
		"_decimal": (*lowerer).exactDecimal,
		"_promote": onInput((*lowerer).promote),
		"_digits":  onInput((*lowerer).digits),
		"_plain":   onInput((*lowerer).plain),
		"_order":   contrast(true),
		"_match":   contrast(false),
		"_lists":   onValues((*lowerer).lists),
		"_among":   (*lowerer).among,
		"abs":      onInput((*lowerer).abs),
		"round":    toPlaces("round"),
		"trunc":    toPlaces("trunc"),
		"length":   onInput((*lowerer).length),

		"tostring":       onInput((*lowerer).toString),
		"tojson":         onInput((*lowerer).toJSONText),
		"type":           onInput((*lowerer).typeName),
		"ascii_downcase": onInput(changeCase("lower")),
		"ascii_upcase":   onInput(changeCase("upper")),
		"trim":           onInput((*lowerer).trim),
		"test":           (*lowerer).test,
		"startswith":     onValues(onStrings("jq_startswith", formBoolean)),
		"endswith":       onValues(onStrings("jq_endswith", formBoolean)),
		"ltrimstr":       onValues(onStrings("jq_ltrimstr", formText)),
		"rtrimstr":       onValues(onStrings("jq_rtrimstr", formText)),

		"not":    onInput((*lowerer).not),
		"empty":  onInput(func(l *lowerer, _ result) result { return l.empty() }),
		"error":  onValues((*lowerer).raise),
		"select": (*lowerer).selectIf,
		"values": onInput((*lowerer).values),
		"in":     onValues(func(l *lowerer, in result, args []result) result { return has.lower(l, args[0], []result{in}) }),
		"map":    func(l *lowerer, args []grammar.Node, in result) result { return l.collect(l.over(in, args[0])) },

		"first":        end("0", (*lowerer).first),
		"last":         end("-1", (*lowerer).last),
		"limit":        (*lowerer).limit,
		"any":          quantifier(true),
		"all":          quantifier(false),
		"map_values":   (*lowerer).mapValues,
		"with_entries": (*lowerer).withEntries,
		"range":        onValues((*lowerer).rangeOf),
		"recurse":      onInput((*lowerer).recurse),
		"paths":        (*lowerer).paths,
	}
	for _, name := range []string{"sort", "unique", "min", "max"} {
		builtins[name], builtins[name+"_by"], builtins["_"+name+"_by"] = ordering(name, false), ordering(name, false), ordering(name, true)
	}
	for _, r := range routines {
		builtins[r.name] = onValues(r.lower)
	}
}

// routine is a builtin that one library function computes from jsonb values,
// giving a stream of at most one value.
type routine struct {
	name string
	// defers says for which data the function defers, if for any.
	defers string
	// growth bounds the output as a multiple of the input. Zero means no growth.
	growth float64
	// measures is set if the function limits its own output, given the repeats.
	measures bool
	ends     endings
	kind     kind
}

var (
	has         = routine{name: "has"}
	toEntries   = routine{name: "to_entries", growth: 8, kind: kindArray}
	fromEntries = routine{name: "from_entries", defers: "an object key that is not a string"}

	routines = []routine{
		has, toEntries, fromEntries,
		{name: "keys", growth: 2, kind: kindArray},
		{name: "keys_unsorted", growth: 2, kind: kindArray},
		{name: "reverse", kind: kindArray},
		{name: "floor", defers: extremeNumber, kind: kindNumber},
		{name: "ceil", defers: extremeNumber, kind: kindNumber},
		{name: "add", defers: extremeNumber},
		{name: "split", growth: splitGrowth, kind: kindArray},
		{name: "join", defers: tooLarge, measures: true},
		{name: "contains", defers: tooLarge},
		{name: "flatten", defers: tooDeep},
		{name: "getpath", defers: tooLarge},
		{name: "tonumber", defers: "a string that is not one plain number", ends: yieldsNothing, kind: kindNumber},
		{name: "fromjson", defers: "a string that is not one plain JSON value", ends: yieldsNothing, growth: 8},
	}
)

func (r routine) lower(l *lowerer, in result, args []result) result {
	call := func(input []result) result {
		operands := []*term{l.json(input[0])}
		for _, arg := range args {
			operands = append(operands, l.json(arg))
		}
		weight := in.weight
		if r.measures {
			operands, weight = append(operands, l.repeats()), measuredWeight
		}
		name := strings.TrimPrefix(r.name, "to_")
		out := l.outcome(l.call(name, "jq_"+r.name, operands...), raises|r.ends|l.deferring(r.defers), weight)
		out.kind = r.kind
		return out
	}
	if r.growth == 0 {
		return call([]result{in})
	}
	return l.growing([]result{in}, r.growth, call)
}

func (l *lowerer) builtin(n *grammar.Call, in result) result {
	lower, ok := builtins[n.Name]
	if !ok {
		return l.unknown("the function " + n.Name)
	}
	return lower(l, n.Args, in)
}

// onInput makes a builtin that takes no argument.
func onInput(f func(*lowerer, result) result) filterBuiltin {
	return func(l *lowerer, _ []grammar.Node, in result) result { return f(l, in) }
}

// onValues makes a builtin that runs once for each combination of its arguments' outputs.
func onValues(f func(l *lowerer, in result, args []result) result) filterBuiltin {
	return func(l *lowerer, args []grammar.Node, in result) result {
		return l.product(l.lowerAll(args, in), func(values []result) result { return f(l, in, values) })
	}
}

// onArgument makes a builtin that converts each output of its argument.
func onArgument(f func(*lowerer, result) result) filterBuiltin {
	return onValues(func(l *lowerer, _ result, args []result) result { return f(l, args[0]) })
}

// end makes first or last: an index of the input, or an output of the argument.
func end(index string, ofOutputs func(*lowerer, result) result) filterBuiltin {
	return func(l *lowerer, args []grammar.Node, in result) result {
		if len(args) == 0 {
			return l.index(in, l.integerLiteral(index))
		}
		return ofOutputs(l, l.lower(args[0], in))
	}
}

func (l *lowerer) raise(in result, args []result) result {
	if len(args) == 1 {
		in = args[0]
	}
	return l.never(l.array(true, l.keyword("NULL"), l.json(in)), raises)
}

func (l *lowerer) selectIf(args []grammar.Node, in result) result {
	return l.choose(l.lower(args[0], in), in, l.empty())
}

func (l *lowerer) values(in result) result {
	return l.choose(l.compare("<>", in, l.nullLiteral()), in, l.empty())
}

func (l *lowerer) length(in result) result {
	if in.kind == kindArray {
		return result{value: l.cast(l.call("length", "jsonb_array_length", in.value), typeBigint), form: formInteger, weight: l.scalarWeight()}
	}
	return routine{name: "length", defers: extremeNumber, kind: kindNumber}.lower(l, in, nil)
}
