package scan

import (
	"fmt"

	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// Read is the reading of one kind of record between two offsets.
type Read struct {
	Source grammar.Source
	Event  Event
	// Where is the condition to apply, or nil for none.
	Where    grammar.Node
	Reach    Reach
	From, To sql.Expr
	// ByVariable takes the names from the variables that NameVariables declares.
	ByVariable bool
}

// Select returns the query for some columns of the records. Redacted records are
// left out, and so for `active` are the creates that were only witnessed.
func (r Read) Select(columns []sql.Column, also sql.Expr) sql.Select {
	var where, stakeholder sql.Expr
	if r.Source == grammar.SourceActive && r.Event == Created {
		stakeholder = sql.Not(Column("divulged_only"))
	}
	switch {
	case r.Reach.Nothing:
		where = sql.Keyword("false")
	case r.Where != nil:
		where = Predicate(r.Source, r.Event, r.Where)
	}
	return sql.Select{
		Columns: columns,
		From:    []sql.Source{{Of: r.rows(), As: row}},
		// PQS 3.4 rounds a lower bound down, so the offset is tested again. The upper
		// bound keeps PQS's join from reading every later transaction in each window.
		Where: sql.Op("AND", sql.Op(">=", r.Event.Offset(), r.From), sql.Op("<=", r.Event.Offset(), r.To),
			sql.IsNull(Column("redaction_id")), stakeholder, where, also),
	}
}

// Calls describes the calls that Select makes.
func (r Read) Calls() []string {
	if r.Reach.Names == nil {
		return []string{r.Event.Function() + "(NULL)"}
	}
	calls := make([]string, len(r.Reach.Names))
	for i, name := range r.Reach.Names {
		calls[i] = sql.PrintExpr(sql.Call{Func: r.Event.Function(), Args: []sql.Expr{sql.String(name)}})
	}
	return calls
}

func (r Read) call(name sql.Expr) sql.Expr { return sql.Fn(r.Event.Function(), name, r.From, r.To) }

// rows makes one call for each name, because only a name lets PQS skip the other partitions.
func (r Read) rows() sql.Expr {
	switch len(r.Reach.Names) {
	case 0:
		return r.call(sql.Keyword("NULL"))
	case 1:
		return r.call(sql.String(r.Reach.Names[0]))
	}
	var union sql.UnionAll
	for i, name := range r.Reach.Names {
		branch := sql.Select{Columns: []sql.Column{{Value: sql.Keyword("*")}}, From: []sql.Source{{Of: r.call(sql.String(name))}}}
		if r.ByVariable {
			branch.From[0].Of = r.call(sql.Name{nameVariable(i)})
			branch.Where = sql.Op("=", sql.Name{nameVariable(i)}, sql.String(name))
		}
		union = append(union, branch)
	}
	return sql.Subquery{Query: union}
}

// NameVariables declares a variable for each name when there are several, given
// the array of those that PQS knows. An unknown name raises even in a branch that
// is never read, so a known one stands in for it there.
func NameVariables(names []string, known sql.Name) []sql.Definition {
	if len(names) < 2 {
		return nil
	}
	variables := make([]sql.Definition, len(names))
	for i, name := range names {
		variables[i] = sql.Definition{
			Name: nameVariable(i), Type: "CONSTANT text",
			Default: sql.Fn("cindex_internal.known_or_other", sql.String(name), known),
		}
	}
	variables[0].Comment = "PQS refuses a name before its package is uploaded. Until then another stands in, and its branch is skipped."
	return variables
}

func nameVariable(i int) string { return fmt.Sprintf("name_%d", i+1) }
