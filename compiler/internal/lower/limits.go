package lower

import (
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/sqlgen"
)

// An expression must not be able to make the database build something huge, yet
// ordinary ones should pay for no checks. So each result has a weight: a bound,
// known from the text, on its size over all turns of the loops around it, as a
// multiple of the record's size. Only past maxWeight are sizes measured, and a
// record that does not fit is deferred.
const (
	maxWeight = 40
	// measuredWeight is the weight of something that was measured and fits.
	measuredWeight = maxWeight / 2
	maxDigits      = 1000

	tooLarge = "a very large value or stream"
	tooDeep  = "a value nested more than 128 deep"
)

// place is the root of an expression, or the inside of a loop.
type place struct {
	scope *graph.Scope
	// repeats is how often the place is reached for one record. Nil means once.
	repeats *term
	// unit is the weight of the loop's items.
	unit float64
}

// scalarWeight is the weight of a short value, made once in each turn of the loop.
func (l *lowerer) scalarWeight() float64 { return l.place.unit / 8 }

// repeats is the last argument of the library functions that limit their own output.
func (l *lowerer) repeats() *term {
	if l.place.repeats == nil {
		return l.number(1)
	}
	return l.place.repeats
}

// times gives the repeats of a loop of count turns inside the current place.
func (l *lowerer) times(count *term) *term {
	spec := callSpec("repeats", "jq_repeats", []*term{count, l.repeats()})
	spec.Small = true
	return l.graph.Term(spec)
}

// fits tests whether so many copies of the values are within the limit.
func (l *lowerer) fits(values []*term, repeats *term) *term {
	return l.graph.Term(graph.Spec{Name: "fits", Small: true, Args: append([]*term{repeats}, values...),
		Build: func(e []sqlgen.Expr) sqlgen.Expr {
			sizes := make(sqlgen.Array, len(values))
			for i, value := range e[1:] {
				sizes[i] = sqlgen.Fn("pg_column_size", value)
			}
			return sqlgen.Fn(library+"jq_fits", sizes, e[0])
		}})
}

// growing builds something that is up to factor times as large as its parts
// together. If that could be too much, the parts are measured first, and are
// NULL when they do not fit, so that nothing large is built.
func (l *lowerer) growing(parts []result, factor float64, build func([]result) result) result {
	var weight float64
	for _, part := range parts {
		weight += max(part.weight, l.scalarWeight()) * factor
	}
	if weight <= maxWeight {
		out := build(parts)
		out.weight = weight
		return out
	}
	parts = slices.Clone(parts)
	values := make([]*term, len(parts))
	for i, part := range parts {
		if !part.isSure() {
			parts[i] = l.asStream(part)
		}
		values[i] = parts[i].value
	}
	fits := l.fits(values, l.repeats())
	for i, part := range parts {
		parts[i] = part.with(l.pick(fits, part.value, nil))
	}
	out := build(parts)
	out.weight = measuredWeight
	return l.after([]result{{value: fits, fail: l.deferral(), ends: l.deferring(tooLarge)}}, out)
}

// limitCopies runs a loop only if its turns together read little enough from outside it.
func (l *lowerer) limitCopies(loop result, captured []*term, repeats *term) result {
	loop.value = l.pick(l.fits(captured, repeats), loop.value, l.deferral())
	loop.ends |= l.deferring(tooLarge)
	loop.weight = max(loop.weight, measuredWeight)
	return loop
}
