package read

import (
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Read is the reading of one kind of record between two offsets.
type Read struct {
	Source grammar.Source
	Event  Event
	// Where is the condition to apply, or nil for none.
	Where    grammar.Node
	Reach    Reach
	From, To sql.Expr
	// Known is the array of the names that PQS knows, in a routine whose plan may be kept.
	// Nil means that PQS knows all of Reach, and that the query is planned for its offsets.
	Known sql.Expr
	// Stays spells out the adapter for a source with stays, for a query that runs with no catalog.
	Stays bool
}

// Select returns the query for some columns of the records. Redacted records are
// left out, and so for `active` are the creates that were only witnessed.
func (r Read) Select(columns []sql.Column, also sql.Expr) sql.Select {
	var where, stakeholder sql.Expr
	if r.Source == grammar.SourceActive && r.Event == Created {
		stakeholder = sql.Not(Column("divulged_only"))
	}
	if r.Where != nil && !r.Reach.Nothing {
		where = Predicate(r.Source, r.Event, r.Where)
	}
	return r.Every(columns, sql.Op("AND", sql.IsNull(Column("redaction_id")), stakeholder, where, also))
}

// Redacted holds for a record whose payload PQS has erased.
var Redacted = sql.NotNull(Column("redaction_id"))

// Every is Select for all records of the names that are read, redacted ones too, whatever Where says of them.
func (r Read) Every(columns []sql.Column, also sql.Expr) sql.Select {
	if r.Reach.Nothing {
		also = sql.Keyword("false")
	}
	return sql.Select{
		Columns: columns,
		From:    []sql.Source{{Of: r.rows(), As: row}},
		Where:   sql.Op("AND", r.inRange(), r.planCovers(), also),
	}
}

// inRange tests the offset again, because PQS 3.4 rounds a lower bound down. The
// upper bound keeps PQS's join from reading every later transaction in each window.
func (r Read) inRange() sql.Expr {
	test := sql.Op("AND", sql.Op(">=", r.Event.Offset(), r.From), sql.Op("<=", r.Event.Offset(), r.To))
	if r.Known == nil {
		return test
	}
	// A plan for given offsets drops the first half. In a kept plan it stops the join from
	// starting at the transactions, where PQS would look up both bounds for each of them.
	return sql.Op("OR", sql.IsNull(r.From), test)
}

// plannedNames is what Known was when the query was planned, and a constant in its plan.
var plannedNames = sql.Fn("cindex_internal.planned_names")

// planCovers refuses a kept plan that was made before PQS knew one of several names.
func (r Read) planCovers() sql.Expr {
	if r.Known == nil || len(r.Reach.Names) < 2 {
		return nil
	}
	return sql.Fn("cindex_internal.plan_covers", plannedNames, r.Known)
}

// Calls describes the calls that Select makes.
func (r Read) Calls() []string {
	if r.Event == Committed {
		return []string{r.Event.Function()}
	}
	if r.Reach.Names == nil {
		return []string{r.Event.Function() + "(NULL)"}
	}
	calls := make([]string, len(r.Reach.Names))
	for i, name := range r.Reach.Names {
		calls[i] = sql.PrintExpr(sql.Call{Func: r.Event.Function(), Args: []sql.Expr{sql.String(name)}})
	}
	return calls
}

func (r Read) call(name sql.Expr) sql.Expr {
	if !r.Stays || r.Event == Exercised {
		return sql.Fn(r.Event.Function(), name, r.From, r.To)
	}
	spelt := sql.PrintExpr(name)
	if r.Event == Archived {
		return sql.Subquery{Query: sql.Command(catalog.EndedStaysSQL(spelt, "") + "WHERE z.archived_at_ix IS NOT NULL")}
	}
	query := catalog.FirstStaysSQL(spelt, "")
	if r.Source == grammar.SourceActive {
		query += "AND EXISTS (SELECT FROM active(" + spelt + ") AS a WHERE a.contract_id = f.contract_id)"
	}
	return sql.Subquery{Query: sql.Command(query)}
}

// rows makes one call for each name, because only a name lets PQS skip the other partitions.
func (r Read) rows() sql.Expr {
	if r.Event == Committed {
		return r.committed()
	}
	switch len(r.Reach.Names) {
	case 0:
		return r.call(sql.Keyword("NULL"))
	case 1:
		return r.call(sql.String(r.Reach.Names[0]))
	}
	var union sql.UnionAll
	for _, name := range r.Reach.Names {
		branch := sql.Select{Columns: []sql.Column{{Value: sql.Keyword("*")}}, From: []sql.Source{{Of: r.call(sql.String(name))}}}
		if r.Known != nil {
			// An unknown name raises even in a branch that is never read, so a known one stands in for it.
			standIn := sql.Fn("cindex_internal.known_or_other", sql.String(name), plannedNames)
			branch.From[0].Of = r.call(standIn)
			branch.Where = sql.Op("=", standIn, sql.String(name))
		}
		union = append(union, branch)
	}
	return sql.Subquery{Query: union}
}
