package tree

// clause prints a keyword and its expressions, or nothing when there are none.
func (p *printer) clause(keyword string, items ...Expr) {
	if len(items) == 0 || items[0] == nil {
		return
	}
	p.gap(" ")
	p.text(keyword + " ")
	p.indented(func() { p.filled(items) })
}

func (p *printer) with(queries []CTE) {
	for i, cte := range queries {
		if i == 0 {
			p.text("WITH")
		} else {
			p.text(",")
		}
		p.newline()
		p.comment(cte.Comment)
		p.text(QuoteName(cte.Name) + " AS ")
		if cte.Materialized {
			p.text("MATERIALIZED ")
		}
		Subquery{cte.Query}.expr(p)
	}
	if len(queries) > 0 {
		p.newline()
	}
}

// columns prints an output list. A column that is plainly a name needs no alias of
// the same name, and a run of such columns shares lines.
func (p *printer) columns(keyword string, columns []Column) {
	p.text(keyword)
	p.group(func() {
		p.indented(func() {
			for i, column := range columns {
				if i > 0 {
					p.text(",")
				}
				if i > 0 && !p.flat && columns[i-1].plain() && column.plain() && p.fits(func() { p.text(" "); column.Value.expr(p) }) {
					p.text(" ")
				} else {
					p.gap(" ")
				}
				p.comment(column.Comment)
				column.Value.expr(p)
				if column.renamed() {
					p.text(" AS " + QuoteName(column.As))
				}
			}
		})
	})
}

func (c Column) renamed() bool {
	name, named := c.Value.(Name)
	return c.As != "" && (!named || name[len(name)-1] != c.As)
}

func (c Column) plain() bool {
	_, named := c.Value.(Name)
	return named && c.Comment == "" && !c.renamed()
}

func (p *printer) assignments(columns []Column) {
	set := make([]Expr, len(columns))
	for i, column := range columns {
		set[i] = Infix{Op: "=", Operands: []Expr{Name{column.As}, column.Value}}
	}
	p.gap(" ")
	p.bracketedAfter("SET", func() { p.list(set) })
}

func (p *printer) returning(columns []Column) {
	if len(columns) > 0 {
		p.gap(" ")
		p.columns("RETURNING", columns)
	}
}

func (p *printer) from(sources []Source) {
	for i, source := range sources {
		p.gap(" ")
		p.comment(source.Comment)
		if i == 0 {
			p.text("FROM ")
		} else {
			p.text(source.Join + " ")
		}
		p.source(source)
	}
}

func (p *printer) source(s Source) {
	s.Of.expr(p)
	if s.Ordinality {
		p.text(" WITH ORDINALITY")
	}
	if s.As != "" {
		p.text(" AS " + QuoteName(s.As))
	}
	if len(s.Columns) > 0 {
		p.text(" ")
		names(s.Columns).expr(p)
	}
	if s.On != nil {
		p.text(" ON ")
		p.indented(func() { s.On.expr(p) })
	}
}

func names(columns []string) List {
	list := make(List, len(columns))
	for i, name := range columns {
		list[i] = Name{name}
	}
	return list
}
