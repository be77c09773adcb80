package lower

import (
	"slices"

	"github.com/cindex-project/cindex/compiler/internal/lower/graph"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen"
)

// maxArguments is PostgreSQL's limit for one call.
const maxArguments = 100

// container calls jsonb_build_array or jsonb_build_object with any number of arguments.
func (l *lowerer) container(name, function string, args []*term) *term {
	return l.graph.Term(graph.Spec{Name: name, Args: args, Build: func(e []sqlgen.Expr) sqlgen.Expr {
		var pieces []sqlgen.Expr
		for chunk := range slices.Chunk(e, maxArguments) {
			pieces = append(pieces, sqlgen.Fn(function, chunk...))
		}
		return sqlgen.Op("||", pieces...)
	}})
}

// member gives a value as an argument of container, which converts native types itself.
func (l *lowerer) member(r result) *term {
	if r.form.isString() {
		return l.text(r)
	} else if r.form == formExact {
		return l.json(r)
	}
	return r.value
}

func (l *lowerer) arrayOf(n *grammar.Array, in result) result {
	if n.Elements == nil {
		return result{value: l.typed("[]", typeJSON), kind: kindArray, weight: l.scalarWeight()}
	}
	parts := l.lowerAll(commaParts(n.Elements), in)
	if slices.ContainsFunc(parts, func(r result) bool { return r.shape != single || r.ends&yieldsNothing != 0 }) {
		return l.collect(l.concatenate(parts))
	}
	return l.product(parts, func(parts []result) result {
		return l.growing(parts, 1, func(parts []result) result {
			args := make([]*term, len(parts))
			for i, part := range parts {
				args[i] = l.member(part)
			}
			return result{value: l.container("list", "jsonb_build_array", args), kind: kindArray}
		})
	})
}

func (l *lowerer) objectOf(n *grammar.Object, in result) result {
	if len(n.Entries) == 0 {
		return result{value: l.typed("{}", typeJSON), weight: l.scalarWeight()}
	}
	var operands []result
	for _, entry := range n.Entries {
		key := l.lower(entry.Key, in)
		if entry.Value != nil {
			operands = append(operands, key, l.lower(entry.Value, in))
			continue
		}
		// In {"\(k)"} the key runs again to index the input. A single key has reported its error by then.
		again := key
		if key.shape == single {
			again = key.sure()
		}
		operands = append(operands, key, l.each(again, func(index result) result { return l.index(in, index) }))
	}
	return l.product(operands, l.object)
}

// object builds an object from alternating keys and values.
func (l *lowerer) object(pairs []result) result {
	pairs = slices.Clone(pairs)
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i] = l.asString(pairs[i]); pairs[i].fail != nil {
			pairs[i].fail, pairs[i].ends = l.deferral(), l.deferring("an object key that is not a string")
		}
	}
	return l.product(pairs, func(pairs []result) result {
		return l.growing(pairs, 1, func(pairs []result) result {
			args := make([]*term, len(pairs))
			for i := 0; i < len(pairs); i += 2 {
				args[i], args[i+1] = l.objectKey(pairs[i].value), l.member(pairs[i+1])
			}
			return result{value: l.container("object", "jsonb_build_object", args)}
		})
	})
}

// objectKey keeps NULL, on which jsonb_build_object raises, out of a key. The object is then discarded anyway.
func (l *lowerer) objectKey(key *term) *term {
	return l.graph.Term(graph.Spec{Name: "key", Args: []*term{l.bare(key)}, Inline: true, Build: func(e []sqlgen.Expr) sqlgen.Expr {
		if _, constant := e[0].(sqlgen.String); constant {
			return e[0]
		}
		return sqlgen.Fn("coalesce", e[0], sqlgen.String(""))
	}})
}

func (l *lowerer) template(n *grammar.Template, in result) result {
	return l.product(l.lowerAll(n.Values, in), func(values []result) result {
		var parts []result
		for i, text := range n.Texts {
			if text != "" {
				parts = append(parts, l.stringLiteral(text))
			}
			if i < len(values) {
				parts = append(parts, l.toString(values[i]))
			}
		}
		return l.product(parts, l.concatenateStrings)
	})
}

func (l *lowerer) concatenateStrings(parts []result) result {
	return l.growing(parts, 1, func(parts []result) result {
		texts := make([]*term, len(parts))
		for i, part := range parts {
			texts[i] = l.text(part)
		}
		spec := operatorSpec("text", "||", texts)
		spec.Strict = texts
		return result{value: l.graph.Term(spec), form: formText}
	})
}
