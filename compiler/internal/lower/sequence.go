package lower

import (
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
)

// each gives, in order, the outputs of body for each output of r.
func (l *lowerer) each(r result, body func(result) result) result {
	return l.product([]result{r}, func(values []result) result { return body(values[0]) })
}

// pair is product for two operands.
func (l *lowerer) pair(a, b result, body func(a, b result) result) result {
	return l.product([]result{a, b}, func(values []result) result { return body(values[0], values[1]) })
}

// product gives the outputs of body for each combination of the operands'
// outputs, the first being the outermost loop. Body is lowered once, with single
// values that it may take to be present.
func (l *lowerer) product(operands []result, body func([]result) result) result {
	first := slices.IndexFunc(operands, func(r result) bool { return r.shape != single })
	if first < 0 {
		first = len(operands)
	}
	values := slices.Clone(operands)
	for i := range first {
		values[i] = values[i].sure()
	}
	if first == len(operands) {
		return l.after(operands, body(values))
	}
	return l.after(operands[:first], l.loop(operands[first], func(item result) result {
		values[first] = item
		return l.product(values, body)
	}))
}

// after gives r if all of the single values before it are present, and otherwise stops as the first absent one does.
func (l *lowerer) after(before []result, r result) result {
	var arms []arm
	var present []*term
	for _, b := range before {
		if b.fail == nil {
			continue
		}
		r.ends |= b.ends
		arms = append(arms, arm{l.isNull(b.value), b.fail})
		if r.kind != kindNever && !r.value.NullWith(b.value) {
			present = append(present, b.value)
		}
	}
	switch {
	case len(arms) == 0:
		return r
	case r.shape == stream:
		return r.with(l.graph.Term(streamCases(arms, r.value)))
	case r.fail == nil:
		r.fail = arms[len(arms)-1].then
	}
	r.fail = l.lazyCases(arms, r.fail)
	if len(present) == 0 {
		return r
	}
	tests := make([]*term, len(present))
	for i, value := range present {
		tests[i] = l.notNull(value)
	}
	spec := casesSpec([]arm{{l.scalar("present", "AND", tests...), r.value}}, nil)
	spec.Strict = append(present, r.value)
	return r.with(l.graph.Term(spec))
}

// loop is each for a result with any number of outputs.
func (l *lowerer) loop(r result, body func(result) result) result {
	spec, count := l.items(r)
	outer := l.place
	scope, item := l.graph.Enter(outer.scope)
	l.place = place{scope: scope, repeats: l.times(count), unit: max(r.weight, outer.unit)}
	inner := body(result{value: item, weight: l.place.unit})
	out := result{shape: stream, ends: r.ends | inner.ends, weight: max(inner.weight, l.place.unit)}
	repeats := l.place.repeats
	l.place = outer

	switch {
	case inner.shape != single || inner.canStop():
		spec.Output, spec.Flatten = l.list(inner), true
	case inner.fail != nil:
		spec.Output, spec.Keep = l.json(inner), l.notNull(inner.value)
	default:
		spec.Output = l.json(inner)
	}
	array, captured := l.graph.Leave(scope, spec)
	out.value = array
	if len(captured) > 0 {
		out = l.limitCopies(out, captured, repeats)
	}
	switch {
	case r.shape == stream && r.canStop():
		out.value = l.joined(out.value, l.inlined("error", "jq_error_of", r.value))
	case r.shape == elements && r.canStop():
		out.value = l.graph.Term(streamCases([]arm{{l.isNull(r.value), r.fail}}, out.value))
	}
	return out
}

// items says where a loop over r finds its items, and how many there can be.
func (l *lowerer) items(r result) (spec graph.Loop, count *term) {
	if r.shape == elements {
		return graph.Loop{Function: "jsonb_array_elements", Source: r.value}, l.lazy("jsonb_array_length", r.value)
	}
	values := r.value
	if r.canStop() {
		values = l.inlined("items", "jq_values_of", r.value)
	}
	return graph.Loop{Function: "unnest", Source: values}, l.lazy("cardinality", values)
}

// concatenate gives the outputs of each part in turn.
func (l *lowerer) concatenate(parts []result) result {
	if len(parts) == 1 {
		return parts[0]
	}
	return l.growing(parts, 1, func(parts []result) result {
		out := result{shape: stream}
		var lists, run []*term
		for i, part := range parts {
			out.ends |= part.ends
			if !part.isSure() {
				lists = append(lists, l.list(part))
				continue
			}
			run = append(run, l.json(part))
			if i == len(parts)-1 || !parts[i+1].isSure() {
				lists, run = append(lists, l.array(false, run...)), nil
			}
		}
		out.value = l.joined(lists...)
		return out
	})
}

// isSure reports whether r always has exactly one output.
func (r result) isSure() bool { return r.shape == single && r.fail == nil }

// collect gives the array of r's outputs.
func (l *lowerer) collect(r result) result {
	if r.shape == elements && r.ends&yieldsNothing == 0 {
		r.shape, r.kind = single, kindArray
		return r
	}
	list := l.list(r)
	out := result{kind: kindArray, weight: r.weight + l.scalarWeight()}
	if !r.canStop() {
		out.value = l.call("list", "to_jsonb", list)
		return out
	}
	out.value, out.fail, out.ends = l.inlined("list", "jq_collect", list), l.lazy("jq_error_of", list), r.ends&^yieldsNothing
	return out
}
