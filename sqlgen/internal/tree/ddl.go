package tree

import "strings"

// Definition declares a column, a parameter or a variable. Type may carry
// modifiers, such as OUT before the name's type or NOT NULL after it.
type Definition struct {
	Name    string
	Type    string
	Comment string
}

// Table creates a table unless it exists. PartitionBy names the column of a list partitioning.
type Table struct {
	Name        Name
	Columns     []Definition
	Unique      []string
	PartitionBy string
	Comment     string
}

// View creates or replaces a view.
type View struct {
	Name    Name
	Query   Statement
	Comment string
}

// Function creates or replaces a PL/pgSQL function. An unqualified name in its
// body means a variable wherever there is one of that name.
type Function struct {
	Name       Name
	Parameters []Definition
	Returns    string
	// Settings hold while it runs, each as "name = value".
	Settings  []string
	Variables []Definition
	Body      []Step
	Comment   string
}

// Step is a statement of a Function. Into receives its one row. With If, it runs only when that holds.
type Step struct {
	// Return makes the rows of the statement those of the function.
	Return    bool
	If        Expr
	Statement Statement
	Into      []string
	Comment   string
}

// Command is a fixed statement that holds no text from users.
type Command string

// Script returns statements as the text of a file.
func Script(statements ...Statement) string {
	texts := make([]string, len(statements))
	for i, statement := range statements {
		texts[i] = Print(statement) + ";\n"
	}
	return strings.Join(texts, "\n")
}

func (c Command) statement(p *printer) { p.text(string(c)) }

func (d Definition) expr(p *printer) {
	p.comment(d.Comment)
	p.text(QuoteName(d.Name) + " " + d.Type)
}

func definitions(list []Definition) []Expr {
	items := make([]Expr, len(list))
	for i, definition := range list {
		items[i] = definition
	}
	return items
}

func (t Table) statement(p *printer) {
	items := definitions(t.Columns)
	if len(t.Unique) > 0 {
		items = append(items, Keyword("UNIQUE "+PrintExpr(names(t.Unique))))
	}
	p.comment(t.Comment)
	p.text("CREATE TABLE IF NOT EXISTS " + PrintExpr(t.Name) + " ")
	List(items).expr(p)
	if t.PartitionBy != "" {
		p.text(" PARTITION BY LIST (" + QuoteName(t.PartitionBy) + ")")
	}
}

func (v View) statement(p *printer) {
	p.comment(v.Comment)
	p.text("CREATE OR REPLACE VIEW " + PrintExpr(v.Name) + " AS")
	p.newline()
	v.Query.statement(p)
}

func (f Function) statement(p *printer) {
	p.comment(f.Comment)
	p.text("CREATE OR REPLACE FUNCTION ")
	p.bracketed(PrintExpr(f.Name)+"(", ")", len(f.Parameters) > 0, func() { p.filled(definitions(f.Parameters)) })
	if f.Returns != "" {
		p.text(" RETURNS " + f.Returns)
	}
	p.text(" LANGUAGE plpgsql")
	for _, setting := range f.Settings {
		p.newline()
		p.text("SET " + setting)
	}
	body := f.body()
	tag := dollarQuote(body)
	p.newline()
	p.text("AS " + tag + "\n" + body + " " + tag)
}

func (f Function) body() string {
	p := &printer{}
	p.text("#variable_conflict use_variable")
	p.newline()
	if len(f.Variables) > 0 {
		p.text("DECLARE")
		p.indented(func() {
			for _, variable := range f.Variables {
				p.newline()
				variable.expr(p)
				p.text(";")
			}
		})
		p.newline()
	}
	p.text("BEGIN")
	p.indented(func() {
		for _, step := range f.Body {
			p.newline()
			p.comment(step.Comment)
			step.print(p)
		}
	})
	p.newline()
	p.text("END")
	return p.out.String()
}

func (s Step) print(p *printer) {
	if s.If != nil {
		p.text("IF " + PrintExpr(s.If) + " THEN")
		p.indented(func() {
			p.newline()
			Step{Statement: s.Statement, Into: s.Into}.print(p)
		})
		p.newline()
		p.text("END IF;")
		return
	}
	if s.Return {
		p.text("RETURN QUERY")
		p.newline()
	}
	s.Statement.statement(p)
	if len(s.Into) > 0 {
		p.newline()
		p.text("INTO " + strings.Join(s.Into, ", "))
	}
	p.text(";")
}
