package graph

import (
	"slices"
	"strconv"

	"github.com/cindex-project/cindex/sqlgen"
)

// Scope is the row source, or the inside of one loop.
type Scope struct {
	depth int
	item  *Term
}

// loop is a subquery that computes output for each item that function gives for source.
type loop struct {
	Loop
	scope *Scope
}

// Loop describes an array made from the items of another.
type Loop struct {
	// Function is the set-returning function that gives the items of Source.
	Function string
	Source   *Term
	// Output is the element for an item, or with Flatten an array of them.
	Output  *Term
	Flatten bool
	// Keep, if set, is false for an item that gives no element.
	Keep *Term
}

// Enter opens the scope of a loop inside parent, and returns it with the loop's item.
func (g *Graph) Enter(parent *Scope) (*Scope, *Term) {
	scope := &Scope{depth: parent.depth + 1}
	scope.item = g.add(Spec{Name: "item", Inline: true}, scope)
	return scope, scope.item
}

// Leave closes a loop. It returns the array, and the terms of unknown size from
// outside the loop that each item can copy or read.
func (g *Graph) Leave(scope *Scope, spec Loop) (array *Term, captured []*Term) {
	l := &loop{Loop: spec, scope: scope}
	outer := []*Term{spec.Source}
	walk(l.body(), func(term *Term) bool {
		if term.scope == scope || (term.spec.Inline && len(term.spec.Args) > 0) {
			return true
		}
		outer = append(outer, term)
		if !term.spec.Small {
			captured = append(captured, term)
		}
		return false
	})
	array = g.add(Spec{Name: "each", Args: outer}, g.innermost(outer))
	array.loop = l
	return array, captured
}

func (l *loop) body() []*Term {
	return slices.DeleteFunc([]*Term{l.Output, l.Keep}, func(term *Term) bool { return term == nil })
}

// subquery writes a loop. The planner knows that ordinality is in order already, so nothing is sorted.
func (w *writer) subquery(l *loop) sqlgen.Expr {
	source := w.expr(l.Source).sql
	w.loops++
	alias := "loop_" + strconv.Itoa(w.loops)
	w.stages[l.scope] = &stages{prefix: alias + "_step_"}
	w.written[l.scope.item] = written{sql: sqlgen.Name{alias, "item"}}

	query := sqlgen.Select{OrderBy: []sqlgen.Expr{sqlgen.Name{alias, "n"}}}
	output := w.expr(l.Output).sql
	if l.Flatten {
		output = sqlgen.Fn("unnest", output)
	}
	query.Columns = []sqlgen.Column{{Value: output}}
	if l.Keep != nil {
		query.Where = w.expr(l.Keep).sql
	}
	items := sqlgen.Source{Of: sqlgen.Fn(l.Function, source), Ordinality: true, As: alias, Columns: []string{"item", "n"}}
	query.From = append([]sqlgen.Source{items}, w.stages[l.scope].sources()...)
	return sqlgen.Prefix{Op: "ARRAY", Operand: sqlgen.Subquery{Query: query}}
}
