package lower

// splitGrowth is how much larger a string can get by becoming an array of its characters.
const splitGrowth = 5

func (l *lowerer) toString(value result) result {
	switch value.form {
	case formJSON:
		return l.growing([]result{value}, 2, func(parts []result) result {
			return result{value: l.inlined("text", "jq_tostring", parts[0].value), form: formText}
		})
	case formBoolean, formInteger:
		return result{value: l.cast(value.value, typeText), form: formText, weight: value.weight}
	}
	return l.asString(value)
}

func (l *lowerer) toJSONText(value result) result {
	return l.growing([]result{value}, 2, func(parts []result) result {
		return result{value: l.call("text", "jq_tojson", l.json(parts[0])), form: formText}
	})
}

func (l *lowerer) typeName(value result) result {
	return result{value: l.call("type", "jsonb_typeof", l.json(value)), form: formText, weight: l.scalarWeight()}
}

// changeCase makes a builtin of lower or upper.
func changeCase(function string) func(*lowerer, result) result {
	return func(l *lowerer, value result) result {
		return l.each(l.asString(value), func(s result) result {
			return result{value: l.call("text", function, l.bytewise(s.value)), form: formText, weight: s.weight}
		})
	}
}

// onStrings makes a builtin whose input and argument must both be strings.
func onStrings(function string, gives form) func(*lowerer, result, []result) result {
	return func(l *lowerer, in result, args []result) result {
		return l.pair(l.asString(in), l.asString(args[0]), func(s, affix result) result {
			return result{value: l.inlined("text", function, s.value, affix.value), form: gives, weight: s.weight}
		})
	}
}
