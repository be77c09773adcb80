package tree

// Statement is a SQL statement or query.
type Statement interface{ statement(p *printer) }

// Select is a query. Fenced adds OFFSET 0, which stops the planner from copying
// the query's expressions into each place that uses them.
type Select struct {
	With       []CTE
	DistinctOn []Expr
	Columns    []Column
	From       []Source
	Where      Expr
	GroupBy    []Expr
	OrderBy    []Expr
	Limit      Expr
	Fenced     bool
}

// Column is an output of a query, printed under its Comment if it has one.
type Column struct {
	Value   Expr
	As      string
	Comment string
}

// Source is an item of a FROM clause: a table (Name), a function (Call) or a
// Subquery. Join holds the keywords before it, and is empty on the first.
type Source struct {
	Join       string
	Of         Expr
	Ordinality bool
	As         string
	Columns    []string
	On         Expr
	Comment    string
}

// CTE is one query of a WITH clause.
type CTE struct {
	Name         string
	Query        Statement
	Materialized bool
	Comment      string
}

// UnionAll gives the rows of all its queries.
type UnionAll []Statement

// Insert is INSERT … SELECT. The target columns are the aliases of the query's
// columns. With Conflict set, a row that exists takes Update, or is left alone
// when Update is empty.
type Insert struct {
	Into        Name
	As          string
	Query       Select
	Conflict    []Expr
	Update      []Column
	UpdateWhere Expr
	Returning   []Column
}

// Update is UPDATE … FROM. Each of Set assigns its value to the column that it is aliased as.
type Update struct {
	Table     Name
	As        string
	Set       []Column
	From      []Source
	Where     Expr
	Returning []Column
}

// Delete removes the rows of a table that meet a condition. Using, if set, is a second source for that.
type Delete struct {
	Table     Name
	As        string
	Using     *Source
	Where     Expr
	Returning []Column
}

func (s Delete) statement(p *printer) {
	p.text("DELETE FROM ")
	p.source(Source{Of: s.Table, As: s.As})
	if s.Using != nil {
		p.gap(" ")
		p.text("USING ")
		p.source(*s.Using)
	}
	p.clause("WHERE", s.Where)
	p.returning(s.Returning)
}

func (s Select) statement(p *printer) {
	p.group(func() {
		p.with(s.With)
		head := "SELECT"
		if len(s.DistinctOn) > 0 {
			head += " DISTINCT ON " + PrintExpr(List(s.DistinctOn))
		}
		p.columns(head, s.Columns)
		p.from(s.From)
		p.clause("WHERE", s.Where)
		p.clause("GROUP BY", s.GroupBy...)
		p.clause("ORDER BY", s.OrderBy...)
		p.clause("LIMIT", s.Limit)
		if s.Fenced {
			p.clause("OFFSET", Keyword("0"))
		}
	})
}

func (u UnionAll) statement(p *printer) {
	for i, query := range u {
		if i > 0 {
			p.newline()
			p.text("UNION ALL")
			p.newline()
		}
		query.statement(p)
	}
}

func (s Insert) statement(p *printer) {
	targets := make(List, len(s.Query.Columns))
	for i, column := range s.Query.Columns {
		targets[i] = Name{column.As}
	}
	p.text("INSERT INTO ")
	p.source(Source{Of: s.Into, As: s.As})
	p.text(" ")
	p.bracketed("(", ")", true, func() { p.filled(targets) })
	p.newline()
	s.Query.statement(p)
	if len(s.Conflict) > 0 {
		p.clause("ON CONFLICT", List(s.Conflict))
		if len(s.Update) == 0 {
			p.text(" DO NOTHING")
		} else {
			p.text(" DO UPDATE")
			p.assignments(s.Update)
			p.clause("WHERE", s.UpdateWhere)
		}
	}
	p.returning(s.Returning)
}

func (s Update) statement(p *printer) {
	p.text("UPDATE ")
	p.source(Source{Of: s.Table, As: s.As})
	p.assignments(s.Set)
	p.from(s.From)
	p.clause("WHERE", s.Where)
	p.returning(s.Returning)
}
