package lower

import "github.com/cindex-project/cindex/grammar"

// The builtins in this file run their arguments as streams or once for each element.

func (l *lowerer) first(r result) result {
	if r.shape == single {
		return r
	}
	return l.outcome(l.call("first", "jq_first", l.list(r)), r.ends|yieldsNothing, r.weight)
}

func (l *lowerer) last(r result) result {
	if r.shape == single {
		return r
	}
	return l.outcome(l.call("last", "jq_last", l.list(r)), r.ends|yieldsNothing, r.weight)
}

func (l *lowerer) limit(args []grammar.Node, in result) result {
	outputs := l.asStream(l.lower(args[1], in))
	return l.each(l.lower(args[0], in), func(count result) result {
		out := outputs.with(l.call("stream", "jq_limit", l.json(count), outputs.value))
		out.ends |= raises
		return out
	})
}

// over gives the outputs of f for each element of a value.
func (l *lowerer) over(value result, f grammar.Node) result {
	return l.each(l.iterate(value), func(item result) result { return l.lower(f, item) })
}

// quantifier makes any, which stops at the first true condition, or all, which stops at the first false one.
func quantifier(stopsAt bool) filterBuiltin {
	return func(l *lowerer, args []grammar.Node, in result) result {
		var conditions result
		switch len(args) {
		case 0:
			conditions = l.iterate(in)
		case 1:
			conditions = l.over(in, args[0])
		default:
			conditions = l.each(l.lower(args[0], in), func(value result) result { return l.lower(args[1], value) })
		}
		call := l.call("test", "jq_quantify", l.list(conditions), l.booleanLiteral(stopsAt).value)
		out := l.outcome(call, conditions.ends&^yieldsNothing, l.scalarWeight())
		out.value, out.form = l.cast(out.value, typeBoolean), formBoolean
		return out
	}
}

func (l *lowerer) mapValues(args []grammar.Node, in result) result {
	value := l.json(in)
	isObject := l.scalar("is_object", "=", l.typeName(in).value, l.stringLiteral("object").value)
	groups := l.collect(l.each(l.iterate(in), func(item result) result {
		outputs := l.lower(args[0], item)
		if outputs.shape != single {
			outputs = l.asStream(outputs)
			outputs = l.choose(l.boolean(isObject), l.first(outputs), outputs)
		}
		return l.collect(outputs)
	}))
	return l.each(groups, func(groups result) result {
		return result{value: l.call("mapped", "jq_replace_values", value, groups.value), weight: max(in.weight, groups.weight)}
	})
}

func (l *lowerer) withEntries(args []grammar.Node, in result) result {
	return l.each(toEntries.lower(l, in, nil), func(entries result) result {
		return l.each(l.collect(l.over(entries, args[0])), func(mapped result) result { return fromEntries.lower(l, mapped, nil) })
	})
}

// ordering makes sort, unique, min or max, and with an argument their _by forms. If strict, it refuses keys that are mismatched.
func ordering(name string, strict bool) filterBuiltin {
	return func(l *lowerer, args []grammar.Node, in result) result {
		array := in
		if in.kind != kindArray {
			value := l.json(in)
			array = result{value: l.inlined(value.Name(), "jq_array", value), kind: kindArray,
				fail: l.unusable(value, "array"), ends: raises, weight: in.weight}
		}
		return l.each(array, func(array result) result {
			keys := array
			if len(args) == 1 {
				keys = l.collect(l.each(l.iterate(array), func(item result) result {
					return l.arrayOf(&grammar.Array{Elements: args[0]}, item)
				}))
			}
			if strict {
				keys = l.each(keys, func(keys result) result { return routine{name: "comparable"}.lower(l, keys, nil) })
			}
			return l.each(keys, func(keys result) result {
				call := l.call(name, "jq_order", array.value, keys.value, l.stringLiteral(name).value)
				return l.outcome(call, l.deferring(tooDeep)|l.deferring("ordering a float beyond 2^53"), array.weight)
			})
		})
	}
}

// generator calls a library function that limits the length of the stream it gives.
func (l *lowerer) generator(function string, ends endings, args ...*term) result {
	call := l.call("stream", function, append(args, l.repeats())...)
	return result{shape: stream, value: call, ends: ends | l.deferring(tooLarge), weight: measuredWeight}
}

func (l *lowerer) rangeOf(_ result, args []result) result {
	bounds := []result{l.integerLiteral("0"), args[0], l.integerLiteral("1")}
	if len(args) > 1 {
		copy(bounds, args)
	}
	l.deferring("a range that is not over numbers")
	return l.generator("jq_range", 0, l.json(bounds[0]), l.json(bounds[1]), l.json(bounds[2]))
}

func (l *lowerer) recurse(in result) result {
	return l.generator("jq_recurse", l.deferring(tooDeep), l.json(in))
}

func (l *lowerer) paths(args []grammar.Node, in result) result {
	// Each output is the pair of a path and the value there.
	pairs := l.generator("jq_paths", l.deferring(tooDeep), l.json(in))
	return l.each(pairs, func(pair result) result {
		part := func(position int) result {
			return pair.with(l.call("part", "jsonb_array_element", pair.value, l.number(position)))
		}
		if len(args) == 0 {
			return part(0)
		}
		return l.choose(l.lower(args[0], part(1)), part(0), l.empty())
	})
}
