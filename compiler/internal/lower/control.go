package lower

import (
	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// truth gives, for each output of r, whether it is neither null nor false.
func (l *lowerer) truth(r result) result {
	return l.each(r, func(value result) result {
		switch value.form {
		case formBoolean:
			return value
		case formJSON:
			return l.boolean(l.inlined("test", "jq_truthy", value.value))
		}
		return l.booleanLiteral(true)
	})
}

func (l *lowerer) not(r result) result {
	return l.each(r, func(value result) result {
		args := []*term{l.truth(value).value}
		return l.boolean(l.graph.Term(graph.Spec{Name: "test", Args: args, Strict: args, Small: true,
			Build: func(e []sqlgen.Expr) sqlgen.Expr { return sqlgen.Not(e[0]) }}))
	})
}

func (l *lowerer) logic(op grammar.Operator, left, right result) result {
	right = l.truth(right)
	switch {
	case left.isSure() && right.isSure() && op == grammar.OpAnd:
		return l.boolean(l.scalar("test", "AND", l.truth(left).value, right.value))
	case left.isSure() && right.isSure():
		return l.boolean(l.scalar("test", "OR", l.truth(left).value, right.value))
	case op == grammar.OpAnd:
		return l.choose(left, right, l.booleanLiteral(false))
	}
	return l.choose(left, l.booleanLiteral(true), right)
}

// choose gives the outputs of then or of otherwise for each output of condition.
func (l *lowerer) choose(condition, then, otherwise result) result {
	return l.each(condition, func(value result) result {
		test := l.truth(value)
		out := result{ends: then.ends | otherwise.ends, weight: max(then.weight, otherwise.weight)}
		if then.shape != single || otherwise.shape != single {
			out.shape, out.value = stream, l.pick(test.value, l.list(then), l.list(otherwise))
			return out
		}
		out.form = sharedForm(then, otherwise)
		out.value = l.branch(test.value, l.inForm(then, out.form), l.inForm(otherwise, out.form))
		switch {
		case then.fail == nil:
			out.fail = otherwise.fail
		case otherwise.fail == nil:
			out.fail = then.fail
		default:
			out.fail = l.lazyCases([]arm{{test.value, then.fail}}, otherwise.fail)
		}
		return out
	})
}

func sharedForm(a, b result) form {
	switch {
	case a.kind == kindNever:
		return b.form
	case b.kind == kindNever, a.form == b.form:
		return a.form
	}
	return formJSON
}

// branch is a two-way CASE that is NULL when its test is.
func (l *lowerer) branch(test, then, otherwise *term) *term {
	return l.graph.Term(graph.Spec{Name: then.Name(), Args: []*term{test, then, otherwise}, Strict: []*term{test},
		Build: func(e []sqlgen.Expr) sqlgen.Expr {
			return sqlgen.Case{Subject: e[0], Whens: []sqlgen.When{
				{If: sqlgen.Keyword("true"), Then: e[1]}, {If: sqlgen.Keyword("false"), Then: e[2]},
			}}
		}})
}

// alternative is `left // right`.
func (l *lowerer) alternative(left, right result) result {
	if left.shape == single {
		return l.firstPassing(left, l.truth, right)
	}
	kept := l.asStream(l.each(left, func(value result) result { return l.choose(value, value, l.empty()) }))
	return l.choose(l.boolean(l.hasAny(kept.value)), kept, right)
}

// hasAny tests whether a stream holds a value or an error.
func (l *lowerer) hasAny(list *term) *term {
	return l.scalar("test", ">", l.lazy("cardinality", list), l.number(0))
}

// firstPassing gives the single value r if it is there and passes test, and
// otherwise the outputs of fallback. An error in r stands.
func (l *lowerer) firstPassing(r result, test func(result) result, fallback result) result {
	passes := test(r)
	if passes.ends&yieldsNothing != 0 {
		passes = l.recover(passes, yieldsNothing, func(*term) result { return l.booleanLiteral(false) })
	}
	return l.choose(passes, r.sure(), fallback)
}

// recover gives the single value r, or the outputs of handler if r stops in the
// way that caught names. Handler is given the stream that says why.
func (l *lowerer) recover(r result, caught endings, handler func(why *term) result) result {
	why := l.settled(r)
	if r.ends == caught {
		return l.choose(l.boolean(l.notNull(r.value)), r.sure(), handler(why))
	}
	test := "jq_is_raised"
	if caught == yieldsNothing {
		test = "jq_is_empty"
	}
	r.fail, r.ends = why, r.ends&^caught
	return l.choose(l.boolean(l.lazy(test, why)), handler(why), r)
}

// suppress is `r?`.
func (l *lowerer) suppress(r result) result {
	switch {
	case r.ends&raises == 0:
		return r
	case r.shape == stream:
		r.value = l.call("stream", "jq_try", r.value, l.nothing())
	case r.ends&defers == 0:
		r.fail = l.nothing()
	default:
		r.fail = l.lazy("jq_try", r.fail, l.nothing())
	}
	r.ends = r.ends&^raises | yieldsNothing
	return r
}

func (l *lowerer) try(n *grammar.Try, in result) result {
	body := l.lower(n.Body, in)
	if n.Catch == nil || body.ends&raises == 0 {
		return l.suppress(body)
	}
	handler := func(why *term) result {
		if literal, ok := grammar.Constant(n.Catch); ok {
			return l.literal(literal)
		}
		// A message can quote any value met on the way, so it is always measured.
		raised := result{value: l.at(why, 2), weight: maxWeight + 1}
		raised = l.growing([]result{raised}, 1, func(parts []result) result { return parts[0] })
		return l.each(raised, func(value result) result { return l.lower(n.Catch, value) })
	}
	if body.shape == single {
		return l.recover(body, raises, handler)
	}
	list := l.list(body)
	caught := handler(l.inlined("error", "jq_error_of", list))
	return result{
		shape:  stream,
		value:  l.call("stream", "jq_try", list, l.coalesce(l.list(caught), l.nothing())),
		ends:   body.ends&^raises | caught.ends,
		weight: max(body.weight, caught.weight),
	}
}
