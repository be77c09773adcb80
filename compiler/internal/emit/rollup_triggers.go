package emit

import (
	sql "github.com/cindex-project/cindex/sqlgen"
)

// changed is the name under which a trigger reads the rows of its statement.
var changed = sql.Name{"changed"}

const triggerEnd = sql.Command("RETURN NULL")

// triggers take the old rows of each statement out of the totals, and put the new
// ones in. Either order gives the same result.
func (u rollup) triggers() []sql.Statement {
	trigger := func(suffix, event, rows, function string) sql.Trigger {
		return sql.Trigger{Name: u.ID + suffix, Event: event, Table: object(u.x, ""), Rows: rows, As: changed[0], Function: u.object(function)}
	}
	triggers := []sql.Statement{
		trigger("_insert", "INSERT", "NEW", "_add"),
		trigger("_update_new", "UPDATE", "NEW", "_add"),
		trigger("_update_old", "UPDATE", "OLD", "_subtract"),
		trigger("_delete", "DELETE", "OLD", "_subtract"),
	}
	if u.x.HoldsContracts() {
		return triggers // Retention removes no row that counts.
	}
	fold := trigger("_fold", "DELETE", "OLD", "_add")
	fold.When = sql.Fn(internal + ".folding")
	return append(triggers, fold)
}

// merging makes parts that exist take in the new ones. extreme gives the value of a min or max.
func (u rollup) merging(insert sql.Insert, extreme func(t total, held, given sql.Expr) sql.Expr) sql.Insert {
	insert.Conflict = []sql.Expr{sql.Name{"_key"}, sql.Name{"_generation"}, sql.Name{"_base"}}
	for _, t := range u.totals() {
		held, given := ofPart(t.Name), sql.Name{"excluded", t.Name}
		value := sql.Op("+", held, given)
		if t.merge != "+" {
			value = extreme(t, held, given)
		}
		insert.Update = append(insert.Update, sql.Column{Value: value, As: t.Name})
	}
	return insert
}

func (u rollup) addFunction() sql.Function {
	insert := u.merging(u.parts(changed, sql.Keyword("TG_OP = 'DELETE'"), nil, false),
		func(t total, held, given sql.Expr) sql.Expr { return sql.Fn(t.merge, held, given) })
	return sql.Function{
		Comment: "Adds rows to " + u.Name + ". Those that retention is removing go into its base.",
		Name:    u.object("_add"), Returns: "trigger",
		Body: []sql.Step{{Statement: insert}, {Statement: triggerEnd}},
	}
}

func (u rollup) subtractFunction() sql.Function {
	emptied := sql.Name{"emptied_keys"}
	insert := u.merging(u.parts(changed, sql.Keyword("false"), nil, true), u.nextExtreme)
	insert.Returning = []sql.Column{{Value: ofPart("_key")}, {Value: ofPart("_rows")}}
	isEmpty := sql.Op("=", ofPart("_rows"), sql.Keyword("0"))
	return sql.Function{
		Comment: "Takes rows out of " + u.Name + ". A part goes with its last row.",
		Name:    u.object("_subtract"), Returns: "trigger",
		// A plan that was made while the tables were small must not scan them once they are large.
		Settings:  []string{"enable_seqscan = off", "jit = off"},
		Variables: []sql.Definition{{Name: emptied[0], Type: "bytea[]"}},
		Body: []sql.Step{
			{Into: emptied, Statement: sql.Select{
				With:    []sql.CTE{{Name: "merged", Query: insert}},
				Columns: []sql.Column{{Value: sql.Fn("array_agg", ofPart("_key"))}},
				From:    []sql.Source{{Of: sql.Name{"merged"}, As: part}}, Where: isEmpty,
			}},
			{Statement: sql.Delete{Table: u.object(""), As: part, Where: sql.Op("AND", sql.Op("=", ofPart("_key"), sql.Fn("ANY", emptied)), isEmpty)}},
			{Statement: triggerEnd},
		},
	}
}

// nextExtreme keeps a min or max unless a leaving row held it, and then looks up the next.
func (u rollup) nextExtreme(t total, held, leaving sql.Expr) sql.Expr {
	remaining := sql.Select{
		Columns: []sql.Column{{Value: t.of}},
		From:    []sql.Source{{Of: object(u.x, ""), As: storedRow}},
		Where: sql.Op("AND", sql.Op("=", ofStored("_generation"), ofPart("_generation")),
			sql.Op("=", u.key(ofStored), ofPart("_key")), u.counted(ofStored)),
	}
	return sql.If(sql.Op("=", leaving, held), sql.Subquery{Query: remaining}, held)
}
