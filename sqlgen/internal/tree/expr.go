// Package tree holds SQL as a tree and prints it. Text from users enters only
// through String, Name and comments, which quote it; every other string in a
// node is SQL that cindex itself wrote.
package tree

// Expr is a SQL value expression.
type Expr interface{ expr(p *printer) }

// Keyword is a fixed word or number: NULL, true, 12, a variable of a routine.
type Keyword string

// String is a string constant. It must not hold U+0000, which PostgreSQL cannot store.
type String string

// Name is an identifier with its qualifiers, each part quoted where needed.
type Name []string

// Field selects a field of a composite value: (value).name.
type Field struct {
	Of   Expr
	Name string
}

// Cast is value::type.
type Cast struct {
	Value Expr
	Type  string
}

// Call is a call of a function, or of an aggregate when OrderBy or Filter is set.
type Call struct {
	Func    string
	Args    []Expr
	OrderBy []Expr
	Filter  Expr
}

// Infix joins two or more operands with one operator. Operands that are
// operations themselves are printed in parentheses.
type Infix struct {
	Op       string
	Operands []Expr
}

// Prefix is an operator before its operand, such as NOT or EXISTS.
type Prefix struct {
	Op      string
	Operand Expr
}

// Postfix is an operator after its operand, such as IS NULL or DESC.
type Postfix struct {
	Operand Expr
	Op      string
}

// Case is a CASE expression. Subject and Else may be nil.
type Case struct {
	Subject Expr
	Whens   []When
	Else    Expr
}

// When is one arm of a Case.
type When struct{ If, Then Expr }

// Array is ARRAY[…]. An empty one needs a Cast around it.
type Array []Expr

// List is a parenthesised list: a row, or the right side of IN.
type List []Expr

// Subscript is array[index], or the slice array[index:upTo] when UpTo is set.
type Subscript struct{ Array, Index, UpTo Expr }

// Subquery is a query in parentheses, used as a value.
type Subquery struct{ Query Statement }

func (k Keyword) expr(p *printer) { p.text(string(k)) }
func (s String) expr(p *printer)  { p.text(QuoteString(string(s))) }

func (n Name) expr(p *printer) {
	for i, part := range n {
		if i > 0 {
			p.text(".")
		}
		p.text(QuoteName(part))
	}
}

func (f Field) expr(p *printer) {
	p.text("(")
	f.Of.expr(p)
	p.text(")." + QuoteName(f.Name))
}

func (c Cast) expr(p *printer) {
	p.operand(c.Value)
	p.text("::" + c.Type)
}

func (c Call) expr(p *printer) {
	p.bracketed(c.Func+"(", ")", len(c.Args) > 0, func() {
		p.list(c.Args)
		if len(c.OrderBy) > 0 {
			p.gap(" ")
			p.text("ORDER BY ")
			p.group(func() { p.list(c.OrderBy) })
		}
	})
	if c.Filter != nil {
		p.text(" FILTER (WHERE ")
		c.Filter.expr(p)
		p.text(")")
	}
}

func (o Infix) expr(p *printer) {
	logical := o.Op == "AND" || o.Op == "OR"
	p.group(func() {
		for i, operand := range o.Operands {
			switch {
			case i > 0 && (logical || len(o.Operands) > 2):
				p.gap(" ")
				p.text(o.Op + " ")
			case i > 0:
				p.text(" " + o.Op + " ")
			}
			if logical && !isLogical(operand) {
				operand.expr(p)
			} else {
				p.operand(operand)
			}
		}
	})
}

func isLogical(e Expr) bool {
	infix, ok := e.(Infix)
	return ok && (infix.Op == "AND" || infix.Op == "OR")
}

func (o Prefix) expr(p *printer) {
	p.text(o.Op + " ")
	p.operand(o.Operand)
}

func (o Postfix) expr(p *printer) {
	p.operand(o.Operand)
	p.text(" " + o.Op)
}

func (c Case) expr(p *printer) {
	p.group(func() {
		p.text("CASE")
		if c.Subject != nil {
			p.text(" ")
			c.Subject.expr(p)
		}
		p.indented(func() {
			for _, arm := range c.Whens {
				p.gap(" ")
				p.text("WHEN ")
				p.indented(func() { arm.If.expr(p) })
				p.text(" THEN ")
				arm.Then.expr(p)
			}
			if c.Else != nil {
				p.gap(" ")
				p.text("ELSE ")
				c.Else.expr(p)
			}
		})
		p.gap(" ")
		p.text("END")
	})
}

func (a Array) expr(p *printer) { p.bracketed("ARRAY[", "]", len(a) > 0, func() { p.list(a) }) }
func (l List) expr(p *printer)  { p.bracketed("(", ")", len(l) > 1, func() { p.list(l) }) }

func (s Subscript) expr(p *printer) {
	if name, ok := s.Array.(Name); ok {
		name.expr(p)
	} else {
		List{s.Array}.expr(p)
	}
	p.text("[")
	s.Index.expr(p)
	if s.UpTo != nil {
		p.text(":")
		s.UpTo.expr(p)
	}
	p.text("]")
}

func (s Subquery) expr(p *printer) { p.bracketed("(", ")", true, func() { s.Query.statement(p) }) }
