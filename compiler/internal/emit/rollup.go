package emit

import (
	"fmt"
	"strconv"

	"github.com/cindex-project/cindex/compiler/internal/plan"
	sql "github.com/cindex-project/cindex/sqlgen"
)

// A rollup's table holds parts. A group has up to four: for the rows that are
// stored and those that retention removed (_base), and among each for the rows
// that the party in visible_to may and may not read (_visible). Its views add them up.
type rollup struct {
	x *plan.Index
	plan.Rollup
}

// A total is a column of a part. Its merge is "+", "least" or "greatest".
type total struct {
	sql.Definition
	merge string
	// of is its value for the rows of a GROUP BY, and input the column that it reads.
	of    sql.Expr
	input string
}

const (
	one = sql.Keyword("1")
	// part is the alias of a row of a rollup's table.
	part = "p"
)

func ofPart(name string) sql.Expr { return sql.Name{part, name} }

func (u rollup) object(suffix string) sql.Name { return sql.Name{internal, u.ID + suffix} }

func (u rollup) statements() []sql.Statement {
	statements := []sql.Statement{u.table()}
	statements = append(statements, u.extremeIndexes()...)
	statements = append(statements, u.addFunction(), u.subtractFunction())
	statements = append(statements, u.triggers()...)
	return append(statements, u.fill(),
		u.view("_rows", nil, "The view cindex."+u.Name+" shows one generation of this."),
		u.view("_visible", ofPart("_visible"), "The same, of the rows that the party in visible_to may read."))
}

func countName(i int) string { return "_count_" + strconv.Itoa(i+1) }
func valueName(i int) string { return "_value_" + strconv.Itoa(i+1) }

func (u rollup) totals() []total {
	totals := []total{{Definition: sql.Definition{Name: "_rows", Type: "bigint NOT NULL"}, merge: "+", of: sql.Fn("count", sql.Keyword("*"))}}
	for i, value := range u.Values {
		if value.Column == "" {
			continue
		}
		input, comment := u.Inputs[i].Held(), fmt.Sprintf("For %s = %s(%s).", value.Name, value.Function, value.Column)
		if merge := map[string]string{"min": "least", "max": "greatest"}[value.Function]; merge != "" {
			totals = append(totals, total{
				sql.Definition{Name: valueName(i), Type: u.Inputs[i].Type, Comment: comment}, merge, sql.Fn(value.Function, ofStored(input)), input,
			})
			continue
		}
		totals = append(totals, total{
			sql.Definition{Name: countName(i), Type: "bigint NOT NULL", Comment: comment}, "+", sql.Fn("count", ofStored(input)), input,
		})
		if value.Function != "count" {
			totals = append(totals, total{
				sql.Definition{Name: valueName(i), Type: "numeric NOT NULL"}, "+", sql.Fn("coalesce", sql.Fn("sum", ofStored(input)), sql.Keyword("0")), input,
			})
		}
	}
	return totals
}

func (u rollup) table() sql.Table {
	columns := []sql.Definition{
		{Name: "_generation", Type: "integer NOT NULL"},
		{Name: "_key", Type: "bytea NOT NULL", Comment: "A hash of the group and _visible."},
		{Name: "_base", Type: "boolean NOT NULL", Comment: "True for the rows that retention has removed."},
		{Name: "_visible", Type: "boolean NOT NULL", Comment: "True for the rows that the party in visible_to may read."},
	}
	for _, group := range u.Groups {
		columns = append(columns, sql.Definition{Name: group.Held(), Type: stored(group.Type)})
	}
	for _, t := range u.totals() {
		columns = append(columns, t.Definition)
	}
	return sql.Table{
		Comment: fmt.Sprintf("The totals of rollup %s, in parts that its views add up.", u.Name),
		Name:    u.object(""), Columns: columns, Unique: []string{"_key", "_generation", "_base"},
	}
}

func (u rollup) view(suffix string, where sql.Expr, comment string) sql.View {
	query := sql.Select{From: []sql.Source{{Of: u.object(""), As: part}}, Where: where}
	for _, group := range u.Groups {
		query.Columns, query.GroupBy = append(query.Columns, sql.Column{Value: ofPart(group.Held())}), append(query.GroupBy, ofPart(group.Held()))
	}
	for i := range u.Values {
		query.Columns = append(query.Columns, sql.Column{Value: u.shown(i), As: u.Columns[len(u.Groups)+i].Held()})
	}
	query.Columns, query.GroupBy = append(query.Columns, sql.Column{Value: ofPart("_generation")}), append(query.GroupBy, ofPart("_generation"))
	return sql.View{Comment: comment, Name: u.object(suffix), Query: query}
}

// shown returns a value of the rollup from the parts of a group. As in SQL, one of no values is null, except a count.
func (u rollup) shown(i int) sql.Expr {
	count, sum := sql.Fn("sum", ofPart(countName(i))), sql.Fn("sum", ofPart(valueName(i)))
	switch value := u.Values[i]; value.Function {
	case "count":
		if value.Column == "" {
			count = sql.Fn("sum", ofPart("_rows"))
		}
		return sql.Cast{Value: count, Type: "bigint"}
	case "sum":
		return sql.If(sql.Op(">", count, sql.Keyword("0")), sum, nil)
	case "avg":
		return sql.Op("/", sum, sql.Fn("nullif", count, sql.Keyword("0")))
	default:
		return sql.Fn(value.Function, ofPart(valueName(i)))
	}
}
