package lower

import (
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/sqlgen"
)

// shape says how a result's value holds the outputs.
type shape int

const (
	single   shape = iota // the one output, or NULL
	elements              // a jsonb array of the outputs, or NULL
	stream                // a jsonb[] that carries its own error
)

// form is how a single output is held. Only formJSON can hold null.
type form int

const (
	formJSON    form = iota
	formText         // a string
	formBoolean      // true or false
	formInteger      // a number, as bigint
	formDecimal      // the string that decimal gives, as numeric
	formExact        // a decimal that calculates, as numeric
	formTime         // the string that time gives, as timestamptz
)

func (f form) sqlType() string {
	return [...]string{typeJSON, typeText, typeBoolean, typeBigint, typeNumeric, typeNumeric, typeTime}[f]
}

func (f form) isString() bool { return f == formText || f == formDecimal || f == formTime }

// kind is what is known of an output in formJSON.
type kind int

const (
	kindUnknown kind = iota
	kindNull
	kindNumber
	kindString // or null, for a field
	kindArray
	kindRecord
	kindNever // there is no output
)

// endings is the set of ways in which an expression can stop short.
type endings int

const (
	raises endings = 1 << iota
	yieldsNothing
	defers
)

// result is a lowered expression.
type result struct {
	shape shape
	value *term
	form  form
	kind  kind
	// fail is the stream that stands in for a NULL value: empty, or one error.
	// It is nil if the value is never NULL, and must be written only once.
	fail *term
	ends endings
	// weight bounds the size of the outputs; see limits.go.
	weight float64
	// asJSON is the value as jsonb, where that is at hand with no conversion.
	asJSON *term
	// column is the column of r that the value is, in columnForm and with NULL for null.
	column     *term
	columnForm form
}

// sure is r's value at a place where it is known to have one.
func (r result) sure() result {
	r.fail, r.ends = nil, 0
	if r.kind == kindNever {
		r.kind = kindUnknown
	}
	return r
}

// with is r with another term for its value, which drops the shortcuts to the old one.
func (r result) with(value *term) result {
	if value != r.value {
		r.value, r.asJSON, r.column = value, nil, nil
		if r.kind == kindRecord {
			r.kind = kindUnknown
		}
	}
	return r
}

func (r result) terms() []*term {
	return slices.DeleteFunc([]*term{r.value, r.fail}, func(t *term) bool { return t == nil })
}

func (l *lowerer) boolean(value *term) result {
	return result{value: value, form: formBoolean, weight: l.scalarWeight()}
}

// The streams that hold no value.
func (l *lowerer) nothing() *term  { return l.typed("{}", "jsonb[]") }
func (l *lowerer) deferral() *term { return l.lazy("jq_defer") }

// never is an expression with no output.
func (l *lowerer) never(fail *term, ends endings) result {
	return result{value: l.null(typeJSON), kind: kindNever, fail: fail, ends: ends}
}

func (l *lowerer) empty() result { return l.never(l.nothing(), yieldsNothing) }

// deferring notes which data makes the current column defer. No reason means that none does.
func (l *lowerer) deferring(reason string) endings {
	if reason == "" {
		return 0
	}
	l.reasons = append(l.reasons, reason)
	return defers
}

// outcome is the result of a library function that gives a stream of at most one value.
func (l *lowerer) outcome(call *term, ends endings, weight float64) result {
	r := result{value: l.at(call, 1), ends: ends, weight: weight}
	if ends != 0 {
		r.fail = call
	}
	return r
}

// settled is r's fail as a term that can be used many times. It is NULL when r has a value.
func (l *lowerer) settled(r result) *term {
	spec := casesSpec([]arm{{l.isNull(r.value), r.fail}}, nil)
	spec.Name = r.value.Name() + "_error"
	return l.graph.Term(spec)
}

// json gives a single value as jsonb.
func (l *lowerer) json(r result) *term {
	switch {
	case r.form == formJSON:
		return r.value
	case r.asJSON != nil:
		return r.asJSON
	case r.form == formExact:
		return l.call(r.value.Name(), "jq_from_decimal", r.value)
	case r.form.isString():
		return l.toJSON(l.text(r))
	}
	return l.toJSON(r.value)
}

func (l *lowerer) toJSON(value *term) *term {
	return l.light(value, func(e sqlgen.Expr) sqlgen.Expr { return sqlgen.Fn("to_jsonb", e) })
}

// text gives a value in one of the string forms as text.
func (l *lowerer) text(r result) *term {
	switch r.form {
	case formDecimal:
		return l.cast(r.value, typeText)
	case formTime:
		return l.inlined(r.value.Name(), "jq_time_text", r.value)
	}
	return r.value
}

// inForm gives a single value in its own form or in formJSON.
func (l *lowerer) inForm(r result, f form) *term {
	switch {
	case r.kind == kindNever:
		return l.null(f.sqlType())
	case f == formJSON:
		return l.json(r)
	}
	return r.value
}

// list gives the outputs as a stream.
func (l *lowerer) list(r result) *term {
	switch {
	case r.shape == stream:
		return r.value
	case r.kind == kindNever:
		return r.fail
	}
	values := l.call("stream", "jq_elements", r.value)
	if r.shape == single {
		values = l.array(false, l.json(r))
	}
	if r.fail == nil {
		return values
	}
	return l.graph.Term(streamCases([]arm{{l.isNull(r.value), r.fail}}, values))
}

func streamCases(arms []arm, otherwise *term) graph.Spec {
	spec := casesSpec(arms, otherwise)
	spec.Name = "stream"
	return spec
}

// asStream gives r in the shape that can hold any outputs.
func (l *lowerer) asStream(r result) result {
	return result{shape: stream, value: l.list(r), ends: r.ends, weight: max(r.weight, l.place.unit)}
}

// canStop reports whether a stream can hold an error.
func (r result) canStop() bool { return r.ends&(raises|defers) != 0 }
