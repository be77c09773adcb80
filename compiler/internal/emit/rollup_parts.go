package emit

import (
	"fmt"
	"strconv"

	sql "github.com/cindex-project/cindex/sqlgen"
)

const epoch = sql.Keyword("timestamptz '1970-01-01 00:00:00+00'")

// A row gives the columns of a stored row: under an alias, or bare as an index needs them.
type row func(column string) sql.Expr

func bare(column string) sql.Expr { return sql.Name{column} }

// counted is the condition for a row to be in the rollup, or nil if all are.
func (u rollup) counted(of row) sql.Expr {
	if !u.x.HoldsContracts() {
		return nil
	}
	return sql.Op("AND", sql.IsNull(of("_archived_at_offset")), sql.Not(of("_divulged_only")))
}

func (u rollup) groups(of row) []sql.Expr {
	groups := make([]sql.Expr, len(u.Groups))
	for i, group := range u.Groups {
		groups[i] = of(group.Held())
	}
	if last := len(groups) - 1; u.Bucket != nil {
		groups[last] = sql.Fn("date_bin", sql.Keyword(fmt.Sprintf("interval '%d seconds'", u.Bucket.Seconds)), groups[last], epoch)
	}
	return groups
}

func (u rollup) visible(of row) sql.Expr {
	if u.VisibleTo == "" {
		return sql.Cast{Value: sql.Keyword("false"), Type: "boolean"}
	}
	return sql.Fn("coalesce", sql.Op("=", of(u.Viewer.Held()), sql.Fn("ANY", of("_readers"))), sql.Keyword("false"))
}

// key hashes a row's group, so that one with nulls or long text can be looked up.
// Equal values must give equal text here, whatever the session's settings.
func (u rollup) key(of row) sql.Expr {
	texts := []sql.Expr{sql.Cast{Value: u.visible(of), Type: "text"}}
	for i, group := range u.groups(of) {
		switch u.Groups[i].Type {
		case "numeric":
			group = sql.Fn("trim_scale", group)
		case "timestamptz":
			group = sql.Fn("extract", sql.Prefix{Op: "epoch FROM", Operand: sql.Op("-", group, epoch)})
		}
		texts = append(texts, sql.Cast{Value: group, Type: "text"})
	}
	return sql.Fn(internal+".group_key", texts...)
}

// parts returns the statement that inserts the parts of some rows, negated if they are leaving.
func (u rollup) parts(rows sql.Name, base, also sql.Expr, negated bool) sql.Insert {
	query := sql.Select{
		Columns: []sql.Column{
			{Value: ofStored("_generation"), As: "_generation"}, {Value: u.key(ofStored), As: "_key"},
			{Value: base, As: "_base"}, {Value: u.visible(ofStored), As: "_visible"},
		},
		From:    []sql.Source{{Of: rows, As: storedRow}},
		Where:   sql.Op("AND", u.counted(ofStored), also),
		GroupBy: []sql.Expr{one, sql.Keyword("4")},
	}
	for i, group := range u.groups(ofStored) {
		query.Columns = append(query.Columns, sql.Column{Value: group, As: u.Groups[i].Held()})
		query.GroupBy = append(query.GroupBy, sql.Keyword(strconv.Itoa(len(query.Columns))))
		if u.Groups[i].Type == "jsonb" {
			// 1.0 and 1.00 are equal as jsonb, and have different keys.
			query.GroupBy = append(query.GroupBy, sql.Cast{Value: group, Type: "text"})
		}
	}
	for _, t := range u.totals() {
		if negated && t.merge == "+" {
			t.of = sql.Prefix{Op: "-", Operand: t.of}
		}
		query.Columns = append(query.Columns, sql.Column{Value: t.of, As: t.Name})
	}
	return sql.Insert{Into: u.object(""), As: part, Query: query}
}

// fill adds up the rows that were stored before the rollup was declared.
func (u rollup) fill() sql.Insert {
	empty := sql.Prefix{Op: "NOT EXISTS", Operand: sql.Subquery{Query: sql.Select{From: []sql.Source{{Of: u.object("")}}}}}
	return u.parts(object(u.x, ""), sql.Keyword("false"), empty, false)
}

// extremeIndexes let a group find its next min or max when the row that held it leaves.
func (u rollup) extremeIndexes() (statements []sql.Statement) {
	indexed := map[string]bool{}
	for _, t := range u.totals() {
		if t.merge != "+" && !indexed[t.input] {
			indexed[t.input] = true
			statements = append(statements, sql.TableIndex{
				Comment: "Finds a group's next min or max when the row that held it leaves.",
				Name:    u.ID + t.Name, Table: object(u.x, ""), Keys: []sql.Expr{u.key(bare), bare(t.input)}, Where: u.counted(bare),
			})
		}
	}
	return statements
}
