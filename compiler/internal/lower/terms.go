package lower

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/sqlgen"
)

type term = graph.Term

// library qualifies the names of the jq_… functions.
const library = "cindex_internal."

// arm is one WHEN of a CASE.
type arm struct{ when, then *term }

func (l *lowerer) constant(e sqlgen.Expr) *term {
	return l.graph.Term(graph.Spec{Name: "value", Inline: true, Small: true, Build: func([]sqlgen.Expr) sqlgen.Expr { return e }})
}

func (l *lowerer) keyword(word string) *term { return l.constant(sqlgen.Keyword(word)) }

func (l *lowerer) number(n int) *term { return l.keyword(strconv.Itoa(n)) }

func (l *lowerer) typed(text, sqlType string) *term {
	return l.constant(sqlgen.Cast{Value: sqlgen.String(text), Type: sqlType})
}

func (l *lowerer) null(sqlType string) *term {
	return l.constant(sqlgen.Cast{Value: sqlgen.Keyword("NULL"), Type: sqlType})
}

// callSpec describes the call of a function of PostgreSQL's, or of the library's if it is named jq_….
func callSpec(name, function string, args []*term) graph.Spec {
	if strings.HasPrefix(function, "jq_") {
		function = library + function
	}
	return graph.Spec{Name: name, Args: args, Build: func(e []sqlgen.Expr) sqlgen.Expr { return sqlgen.Fn(function, e...) }}
}

// call calls a function that gives NULL if any argument is NULL.
func (l *lowerer) call(name, function string, args ...*term) *term {
	spec := callSpec(name, function, args)
	spec.Strict = args
	return l.graph.Term(spec)
}

// inlined is call for a function that the planner expands, reading its arguments several times.
func (l *lowerer) inlined(name, function string, args ...*term) *term {
	spec := callSpec(name, function, args)
	spec.Strict, spec.Repeats = args, true
	return l.graph.Term(spec)
}

// lazy calls a function where it is used, and so only if that place is reached.
func (l *lowerer) lazy(function string, args ...*term) *term {
	spec := callSpec("value", function, args)
	spec.Inline = true
	return l.graph.Term(spec)
}

// light is a step that is cheaper to repeat than to keep, and gives NULL for NULL.
func (l *lowerer) light(arg *term, build func(sqlgen.Expr) sqlgen.Expr) *term {
	args := []*term{arg}
	return l.graph.Term(graph.Spec{Name: arg.Name(), Args: args, Strict: args, Inline: true,
		Build: func(e []sqlgen.Expr) sqlgen.Expr { return build(e[0]) }})
}

func (l *lowerer) cast(arg *term, sqlType string) *term {
	return l.light(arg, func(e sqlgen.Expr) sqlgen.Expr { return sqlgen.Cast{Value: e, Type: sqlType} })
}

// at reads an element of a SQL array.
func (l *lowerer) at(array *term, position int) *term {
	return l.light(array, func(e sqlgen.Expr) sqlgen.Expr {
		return sqlgen.Subscript{Array: e, Index: sqlgen.Keyword(strconv.Itoa(position))}
	})
}

func (l *lowerer) postfix(arg *term, op string) *term {
	return l.graph.Term(graph.Spec{Name: "test", Args: []*term{arg}, Inline: true,
		Build: func(e []sqlgen.Expr) sqlgen.Expr { return sqlgen.Postfix{Operand: e[0], Op: op} }})
}

func (l *lowerer) isNull(arg *term) *term  { return l.postfix(arg, "IS NULL") }
func (l *lowerer) notNull(arg *term) *term { return l.postfix(arg, "IS NOT NULL") }

func operatorSpec(name, op string, args []*term) graph.Spec {
	return graph.Spec{Name: name, Args: args, Build: func(e []sqlgen.Expr) sqlgen.Expr { return sqlgen.Op(op, e...) }}
}

// scalar applies an operator that gives a boolean or a count.
func (l *lowerer) scalar(name, op string, args ...*term) *term {
	spec := operatorSpec(name, op, args)
	spec.Small = true
	if op != "AND" && op != "OR" {
		spec.Strict = args
	}
	return l.graph.Term(spec)
}

// joined concatenates streams.
func (l *lowerer) joined(streams ...*term) *term {
	return l.graph.Term(operatorSpec("stream", "||", streams))
}

func (l *lowerer) coalesce(args ...*term) *term {
	return l.graph.Term(callSpec(args[0].Name(), "coalesce", args))
}

// casesSpec describes a CASE. Otherwise may be nil. A CASE in the ELSE is merged into this one.
func casesSpec(arms []arm, otherwise *term) graph.Spec {
	var args []*term
	for _, a := range arms {
		args = append(args, a.when, a.then)
	}
	if otherwise != nil {
		args = append(args, otherwise)
	}
	return graph.Spec{Name: arms[0].then.Name(), Args: args, Build: func(e []sqlgen.Expr) sqlgen.Expr {
		var out sqlgen.Case
		for ; len(e) > 1; e = e[2:] {
			out.Whens = append(out.Whens, sqlgen.When{If: e[0], Then: e[1]})
		}
		if len(e) == 1 {
			out.Else = e[0]
		}
		if rest, ok := out.Else.(sqlgen.Case); ok && rest.Subject == nil {
			out.Whens, out.Else = slices.Concat(out.Whens, rest.Whens), rest.Else
		}
		return out
	}}
}

// pick is CASE WHEN test THEN then ELSE otherwise END. Otherwise may be nil.
func (l *lowerer) pick(test, then, otherwise *term) *term {
	spec := casesSpec([]arm{{test, then}}, otherwise)
	if otherwise == nil {
		spec.Strict = []*term{test, then}
	}
	return l.graph.Term(spec)
}

// lazyCases is a CASE that is written where it is used. Last arms that change nothing are dropped.
func (l *lowerer) lazyCases(arms []arm, otherwise *term) *term {
	for len(arms) > 0 && arms[len(arms)-1].then == otherwise {
		arms = arms[:len(arms)-1]
	}
	if len(arms) == 0 {
		return otherwise
	}
	spec := casesSpec(arms, otherwise)
	spec.Inline = true
	return l.graph.Term(spec)
}

// array is ARRAY[…] of jsonb values.
func (l *lowerer) array(inline bool, elements ...*term) *term {
	return l.graph.Term(graph.Spec{Name: "stream", Args: elements, Inline: inline,
		Build: func(e []sqlgen.Expr) sqlgen.Expr { return sqlgen.Array(e) }})
}

// alias turns a key into a short name that needs no quotes: lastActiveAt becomes last_active_at.
func alias(key string) string {
	const longest = 32
	var out []byte
	for _, c := range []byte(key[strings.LastIndexByte(key, '/')+1:]) {
		afterWord := len(out) > 0 && out[len(out)-1] != '_'
		switch {
		case 'a' <= c && c <= 'z', '0' <= c && c <= '9' && len(out) > 0:
			out = append(out, c)
		case 'A' <= c && c <= 'Z' && afterWord:
			out = append(out, '_', c-'A'+'a')
		case 'A' <= c && c <= 'Z':
			out = append(out, c-'A'+'a')
		case afterWord:
			out = append(out, '_')
		}
	}
	// A stage's column must not hide the parameters.
	if len(out) == 0 || string(out) == read.Parameters {
		return "value"
	}
	return string(out[:min(len(out), longest)])
}

// bare drops the cast from a constant, for a place that gives it its type.
func (l *lowerer) bare(value *term) *term {
	return l.light(value, func(e sqlgen.Expr) sqlgen.Expr {
		if cast, ok := e.(sqlgen.Cast); ok {
			switch cast.Value.(type) {
			case sqlgen.String, sqlgen.Keyword:
				return cast.Value
			}
		}
		return e
	})
}
