package graph

import (
	"strconv"

	"github.com/cindex-project/cindex/sqlgen"
)

// maxStageColumns keeps a stage well inside PostgreSQL's 1,664 columns.
const maxStageColumns = 1000

// Stages returns the lateral subqueries that must follow the row source, and
// the SQL of each output over them. A nil output gives nil. A term that is used
// more than once gets a column in the first stage that can compute it.
func (g *Graph) Stages(outputs []*Term) ([]sqlgen.Source, []sqlgen.Expr) {
	w := &writer{
		uses:    map[*Term]int{},
		written: map[*Term]written{},
		stages:  map[*Scope]*stages{g.root: {prefix: "step_"}},
	}
	for _, output := range outputs {
		if output != nil {
			w.count(output, g.root, 1)
		}
	}
	exprs := make([]sqlgen.Expr, len(outputs))
	for i, output := range outputs {
		if output != nil {
			exprs[i] = w.expr(output).sql
		}
	}
	return w.stages[g.root].sources(), exprs
}

type writer struct {
	uses    map[*Term]int
	written map[*Term]written
	stages  map[*Scope]*stages
	loops   int
}

// written is a term's SQL, with the number of stages of its scope that must come before it.
type written struct {
	sql   sqlgen.Expr
	after int
}

// count records that SQL in scope reads term so many times.
func (w *writer) count(term *Term, scope *Scope, times int) {
	if !term.spec.Inline {
		if scope != term.scope {
			times++ // once for each item of a loop
		}
		w.uses[term] += times
		if w.uses[term] > times {
			return
		}
		scope, times = term.scope, 1
	}
	if term.loop != nil {
		w.count(term.loop.Source, scope, 1)
		for _, part := range term.loop.body() {
			w.count(part, term.loop.scope, 1)
		}
		return
	}
	if term.spec.Repeats {
		times = 2
	}
	for _, arg := range term.spec.Args {
		w.count(arg, scope, times)
	}
}

func (w *writer) expr(term *Term) written {
	if done, ok := w.written[term]; ok {
		return done
	}
	var out written
	args := make([]sqlgen.Expr, len(term.spec.Args))
	for i, arg := range term.spec.Args {
		done := w.expr(arg)
		args[i] = done.sql
		if arg.scope == term.scope {
			out.after = max(out.after, done.after)
		}
	}
	if term.loop != nil {
		out.sql = w.subquery(term.loop)
	} else {
		out.sql = term.spec.Build(args)
	}
	if w.uses[term] > 1 {
		out = w.stages[term.scope].bind(term.spec.Name, out)
	}
	w.written[term] = out
	return out
}

// stages are the fenced subqueries of one scope.
type stages struct {
	prefix string
	list   []*stage
}

type stage struct {
	columns []sqlgen.Column
	taken   map[string]bool
}

// bind gives value a column in the first stage that has room for it, and returns the reference.
func (s *stages) bind(name string, value written) written {
	at := value.after
	for at < len(s.list) && len(s.list[at].columns) >= maxStageColumns {
		at++
	}
	if at == len(s.list) {
		s.list = append(s.list, &stage{taken: map[string]bool{}})
	}
	target, alias := s.list[at], name
	for n := 2; target.taken[alias]; n++ {
		alias = name + "_" + strconv.Itoa(n)
	}
	target.taken[alias] = true
	target.columns = append(target.columns, sqlgen.Column{Value: value.sql, As: alias})
	return written{sql: sqlgen.Name{s.alias(at), alias}, after: at + 1}
}

func (s *stages) alias(at int) string { return s.prefix + strconv.Itoa(at+1) }

func (s *stages) sources() []sqlgen.Source {
	sources := make([]sqlgen.Source, len(s.list))
	for i, stage := range s.list {
		query := sqlgen.Select{Columns: stage.columns, Fenced: true}
		sources[i] = sqlgen.Source{Join: "CROSS JOIN LATERAL", Of: sqlgen.Subquery{Query: query}, As: s.alias(i)}
	}
	return sources
}
