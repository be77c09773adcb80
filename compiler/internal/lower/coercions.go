package lower

import (
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// unusable is the error for a value of the wrong type.
func (l *lowerer) unusable(value *term, as string) *term {
	return l.lazy("jq_unusable", value, l.constant(sqlgen.String(as)))
}

// coerce converts a value to a native form by a function that gives NULL for what it refuses.
func (l *lowerer) coerce(value result, to form, function, as string) result {
	if value.form == to {
		return value
	}
	source := l.json(value)
	out := result{form: to, fail: l.unusable(source, as), ends: raises, weight: value.weight}
	switch {
	case value.column == nil || value.columnForm != to:
		out.value = l.inlined(source.Name(), function, source)
	case to == formTime:
		out.value = l.inlined(source.Name(), "jq_time_in_range", value.column)
	default:
		out.value = value.column
	}
	return out
}

func (l *lowerer) decimal(value result) result {
	return l.coerce(value, formDecimal, "jq_decimal", "decimal")
}

func (l *lowerer) integer(args []grammar.Node, in result) result {
	// The format refuses int(-0), though that value is a plain 0.
	if literal, ok := grammar.Constant(args[0]); ok && literal.Value == "0" && grammar.Canonical(args[0]) == "-0" {
		return l.never(l.unusable(l.json(l.literal(literal)), "int"), raises)
	}
	return l.each(l.lower(args[0], in), func(value result) result { return l.coerce(value, formInteger, "jq_int", "int") })
}

func (l *lowerer) time(value result) result { return l.coerce(value, formTime, "jq_time", "time") }

func (l *lowerer) earlyTime(value result) result {
	out := l.time(value)
	out.value, out.column = l.call(out.value.Name(), "jq_early_time", out.value), nil
	out.fail, out.ends = l.unusable(l.json(value), "time"), raises
	return out
}

func (l *lowerer) party(value result) result { return l.stringOr(value, "party") }

// asString gives a string as text, and raises on anything else.
func (l *lowerer) asString(value result) result { return l.stringOr(value, "string") }

func (l *lowerer) stringOr(value result, as string) result {
	if value.form == formDecimal || value.form == formTime {
		return result{value: l.text(value), form: formText, weight: value.weight}
	}
	return l.coerce(value, formText, "jq_string", as)
}

// oneOf gives the first output that is not null.
func (l *lowerer) oneOf(args []grammar.Node, in result) result {
	notNull := func(r result) result {
		return l.each(r, func(value result) result {
			if value.form != formJSON {
				return l.booleanLiteral(true)
			}
			return l.compare("<>", value, l.nullLiteral())
		})
	}
	parts := l.lowerAll(commaParts(args[0]), in)
	out := l.never(l.lazy("jq_raise", l.constant(sqlgen.String("one_of found no value that is not null"))), raises)
	for i := len(parts) - 1; i >= 0; i-- {
		part := parts[i]
		switch {
		case part.isSure() && part.form != formJSON:
			out = part
			continue
		case part.shape != single:
			part = l.first(l.each(part, func(value result) result { return l.choose(notNull(value), value, l.empty()) }))
		}
		out = l.firstPassing(part, notNull, out)
	}
	return out
}
