// Package graph holds SQL expressions as a graph in which equal terms are one
// node, and lays that graph out as fenced stages, so that the text, the plan
// and the work all grow with the number of terms. It knows nothing of jq.
//
// No term may raise or have an effect: a term can be computed earlier than its
// place in the graph suggests, and for rows that do not need it.
package graph

import (
	"slices"
	"strconv"

	"github.com/cindex-project/cindex/sqlgen"
)

// Spec describes a term.
type Spec struct {
	// Name is the term's alias if it gets a column in a stage.
	Name string
	// Build gives the term's SQL from that of Args.
	Build func(args []sqlgen.Expr) sqlgen.Expr
	Args  []*Term
	// Strict lists terms that make this one NULL when they are NULL.
	Strict []*Term
	// Inline terms are written out at each use, and so computed only if reached.
	Inline bool
	// Repeats says that the SQL reads its arguments more than once, as an
	// inlined function does, so that each needs a column.
	Repeats bool
	// Small terms have a size that does not depend on the data.
	Small bool
	// Field is the column of the row source that the term reads, if any.
	Field string
}

// Term is a node of the graph.
type Term struct {
	spec Spec
	id   int
	// scope is the outermost place where the term can be computed.
	scope *Scope
	// loop is set when the term is a loop's subquery.
	loop *loop
}

// Graph owns terms.
type Graph struct {
	root  *Scope
	terms map[string]*Term
	count int
}

// New returns an empty graph.
func New() *Graph { return &Graph{root: &Scope{}, terms: map[string]*Term{}} }

// Root is the scope of the row source.
func (g *Graph) Root() *Scope { return g.root }

// Term returns the term that spec describes, which is an existing one if that has the same SQL.
func (g *Graph) Term(spec Spec) *Term {
	placeholders := make([]sqlgen.Expr, len(spec.Args))
	for i, arg := range spec.Args {
		placeholders[i] = sqlgen.Keyword("$" + strconv.Itoa(arg.id))
	}
	key := strconv.FormatBool(spec.Inline) + sqlgen.PrintExpr(spec.Build(placeholders))
	if g.terms[key] == nil {
		g.terms[key] = g.add(spec, g.innermost(spec.Args))
	}
	return g.terms[key]
}

func (g *Graph) add(spec Spec, scope *Scope) *Term {
	g.count++
	return &Term{spec: spec, id: g.count, scope: scope}
}

func (g *Graph) innermost(terms []*Term) *Scope {
	scope := g.root
	for _, term := range terms {
		if term.scope.depth > scope.depth {
			scope = term.scope
		}
	}
	return scope
}

// Name returns the alias that the term would have.
func (t *Term) Name() string { return t.spec.Name }

// NullWith reports whether t is certain to be NULL when other is.
func (t *Term) NullWith(other *Term) bool {
	seen := map[*Term]bool{}
	var reaches func(*Term) bool
	reaches = func(term *Term) bool {
		if term.id <= other.id || seen[term] {
			return term == other
		}
		seen[term] = true
		return slices.ContainsFunc(term.spec.Strict, reaches)
	}
	return reaches(t)
}

// Fields lists the columns of the row source that the terms read, in no order.
func Fields(terms ...*Term) []string {
	var fields []string
	walk(terms, func(term *Term) bool {
		if term.spec.Field != "" {
			fields = append(fields, term.spec.Field)
		}
		return true
	})
	return fields
}

// walk visits each term once, and goes below those for which visit returns true.
func walk(terms []*Term, visit func(*Term) bool) {
	seen := map[*Term]bool{}
	var descend func([]*Term)
	descend = func(terms []*Term) {
		for _, term := range terms {
			if !seen[term] {
				seen[term] = true
				if visit(term) {
					descend(term.spec.Args)
				}
			}
		}
	}
	descend(terms)
}
