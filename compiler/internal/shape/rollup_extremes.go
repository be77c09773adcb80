package shape

import (
	"slices"
	"strings"

	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// The totals here are those of one row of a group: min, max, first and last.

// ends says how first and last pick among places.
var ends = map[string]struct{ aggregate, merge string }{"first": {"min", "least"}, "last": {"max", "greatest"}}

// placed is the pair of a row's place, as text that sorts in ledger order, and its value in a column.
func (u Rollup) placed(input catalog.Column) sql.Expr {
	var place []sql.Expr
	for _, name := range u.Of.Traits.Order {
		part := u.row(name)
		if name != "_contract_id" {
			part = Fixed("sortable", part)
		}
		place = append(place, part)
	}
	value := sql.Expr(sql.Cast{Value: u.row(input.Held()), Type: "text"})
	if input.Type == "timestamptz" {
		// Unlike a cast, this does not depend on DateStyle.
		value = sql.Op("#>>", sql.Fn("to_jsonb", u.row(input.Held())), sql.String("{}"))
	}
	return sql.Array{bytewise(sql.Fn("concat_ws", append([]sql.Expr{sql.String(" ")}, place...)...)), value}
}

func valueAtPlace(pair sql.Expr, columnType string) sql.Expr {
	value := sql.Subscript{Array: pair, Index: sql.Keyword("2")}
	if columnType == "text" {
		return value
	}
	return sql.Cast{Value: value, Type: columnType}
}

// extremeIndexes let a group find its next such total when the row that held it leaves.
func (u Rollup) extremeIndexes() (statements []sql.TableIndex) {
	indexed := map[string]bool{}
	for _, t := range u.totals() {
		columns, comment := []string{t.input}, "Finds a group's next min or max when the row that held it leaves."
		if t.byPlace {
			columns, comment = u.Of.TableOrder, "Finds a group's next first or last when the row that held it leaves."
		}
		if which := strings.Join(columns, " "); t.merge != "+" && !indexed[which] {
			indexed[which] = true
			row := u.Of.Unpack(Bare)
			statements = append(statements, sql.TableIndex{
				Comment: comment, Name: u.ID + t.Name, Table: u.Of.Table(), Keys: append([]sql.Expr{u.key(row, hidden)}, Row(Bare).All(columns...)...), Where: u.Of.Counted.Of(Bare),
			})
		}
	}
	return statements
}

// nextExtreme keeps such a total unless a leaving row held it, and then looks up the next.
func (u Rollup) nextExtreme(t total, held, leaving sql.Expr) sql.Expr {
	remaining := sql.Select{
		Columns: []sql.Column{{Value: t.of}},
		From:    []sql.Source{{Of: u.Of.Table(), As: TableAlias}},
		Where: sql.Op("AND", sql.Op("=", Stored("_generation"), ofPart("_generation")),
			sql.Op("=", u.key(u.row, hidden), u.key(ofPart, hidden)), sql.Op("=", u.visible(), ofPart("_visible")),
			sql.Op("IS NOT DISTINCT FROM", u.unknownValues(), ofPart(unknown)), u.Of.Counted.Of(Stored)),
	}
	if !t.byPlace {
		return sql.If(sql.Op("=", leaving, held), sql.Subquery{Query: remaining}, held)
	}
	pick := t.of.(sql.Call)
	remaining.Columns, remaining.Where, remaining.Limit = []sql.Column{{Value: pick.Args[0]}}, sql.Op("AND", remaining.Where, pick.Filter), one
	var ordered []string
	for _, name := range slices.Concat(slices.DeleteFunc(slices.Clone(u.Of.TableOrder), func(name string) bool { return name == catalog.ItemColumn }), u.Of.Traits.Order) {
		if !slices.Contains(ordered, name) {
			ordered = append(ordered, name)
			remaining.OrderBy = append(remaining.OrderBy, sql.Postfix{Operand: u.row(name), Op: map[string]string{"least": "ASC", "greatest": "DESC"}[t.merge]})
		}
	}
	return sql.If(sql.Op("=", sql.Subscript{Array: leaving, Index: one}, sql.Subscript{Array: held, Index: one}), sql.Subquery{Query: remaining}, held)
}
