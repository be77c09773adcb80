package tree

// Trigger creates or replaces a trigger that runs once after each statement.
// Its function reads the statement's rows, OLD or NEW, under the name As.
type Trigger struct {
	Name string
	// Event is INSERT, UPDATE or DELETE.
	Event    string
	Table    Name
	Rows, As string
	Function Name
}

// TableIndex creates a btree index unless it exists.
type TableIndex struct {
	Name    string
	Table   Name
	Keys    []Expr
	Where   Expr
	Comment string
}

// QueryFunction creates or replaces a stable function that the planner inlines.
// Its query reads the parameters as $1, $2 and so on, and gives rows of the view Returns.
type QueryFunction struct {
	Name       Name
	Parameters []Definition
	Returns    Name
	Query      Statement
	Comment    string
}

func (t Trigger) statement(p *printer) {
	p.text("CREATE OR REPLACE TRIGGER " + QuoteName(t.Name) + " AFTER " + t.Event + " ON " + PrintExpr(t.Table))
	p.newline()
	p.text("REFERENCING " + t.Rows + " TABLE AS " + QuoteName(t.As) + " FOR EACH STATEMENT")
	p.newline()
	p.text("EXECUTE FUNCTION " + PrintExpr(t.Function) + "();")
	p.newline()
	// Otherwise session_replication_role decides whether it fires.
	p.text("ALTER TABLE ONLY " + PrintExpr(t.Table) + " ENABLE ALWAYS TRIGGER " + QuoteName(t.Name))
}

func (x TableIndex) statement(p *printer) {
	p.comment(x.Comment)
	p.text("CREATE INDEX IF NOT EXISTS " + QuoteName(x.Name) + " ON " + PrintExpr(x.Table) + " ")
	List(x.Keys).expr(p)
	p.clause("WHERE", x.Where)
}

func (f QueryFunction) statement(p *printer) {
	p.comment(f.Comment)
	p.text("CREATE OR REPLACE FUNCTION ")
	p.bracketed(PrintExpr(f.Name)+"(", ")", true, func() { p.filled(definitions(f.Parameters)) })
	p.newline()
	body := Print(f.Query)
	tag := dollarQuote(body)
	p.text("RETURNS SETOF " + PrintExpr(f.Returns) + " LANGUAGE sql STABLE AS " + tag + "\n" + body + "\n" + tag)
}
