package shape

import (
	"slices"

	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// A group gives events twice if the rollup has visible_to: with its totals for those who read everything, and with
// the party's own for that party. The two keys begin alike, and differ in their last byte.

// groupName is what those keys begin with.
func (u Rollup) groupName(of Row) sql.Expr {
	return sql.Fn("substr", u.key(of, hidden), one, sql.Keyword("18"))
}

// eventStatements make what the base needs to log the groups that have changed.
func (u Rollup) eventStatements() []sql.Statement {
	statements := []sql.Statement{u.documentsView(), u.touchFunction()}
	for _, t := range [][3]string{{"_insert", "INSERT", "NEW"}, {"_update", "UPDATE", "NEW"}, {"_delete", "DELETE", "OLD"}} {
		statements = append(statements, sql.Trigger{Name: u.ID + t[0], Event: t[1], Table: u.object(""), Rows: t[2], As: changed[0], Function: u.object("_touch")})
	}
	if len(u.Groups) == 0 {
		return statements
	}
	return append(statements, sql.TableIndex{Comment: "Finds the parts of a group.", Name: u.ID + "_group", Table: u.object(""), Keys: []sql.Expr{u.groupName(Bare)}})
}

func (u Rollup) documentsView() sql.View {
	lane := func(view, last string, whole sql.Keyword, viewer sql.Expr) sql.Select {
		return sql.Select{From: []sql.Source{{Of: u.object(view), As: part}}, Columns: []sql.Column{
			{Value: ofPart(catalog.GenerationColumn)}, {Value: u.groupName(ofPart), As: "_group"},
			{Value: sql.Op("||", u.groupName(ofPart), sql.Fn("decode", sql.String(last), sql.String("hex"))), As: "key"},
			{Value: whole, As: "whole"}, {Value: viewer, As: "viewer"}, {Value: document(u.Columns, ofPart), As: "document"},
		}}
	}
	lanes := sql.UnionAll{lane("_rows", "00", "true", bytewise(sql.Keyword("NULL::text")))}
	if u.VisibleTo != "" {
		lanes = slices.Concat(lanes, sql.UnionAll{lane("_visible", "01", "false", ofPart(u.Viewer.Held()))})
	}
	return sql.View{Comment: "The groups of " + u.Name + " as its events give them.", Name: u.object("_documents"), Query: lanes}
}

func (u Rollup) touchFunction() sql.Function {
	logged := sql.Name{"logged_generation"}
	names := sql.Select{
		Columns: []sql.Column{{Value: sql.Prefix{Op: "DISTINCT", Operand: u.groupName(ofPart)}}},
		From:    []sql.Source{{Of: changed, As: part}}, Where: sql.Op("=", ofPart(catalog.GenerationColumn), logged),
	}
	return sql.Function{
		Comment: "Notes the groups of " + u.Name + " that a statement has changed, if its log is up to date.", Name: u.object("_touch"), Returns: "trigger",
		Variables: []sql.Definition{{Name: logged[0], Type: "integer"}},
		Body: []sql.Step{
			{Into: logged, Statement: sql.Select{Columns: []sql.Column{{Value: Fixed("logged_generation", sql.String(u.ID))}}}},
			{If: sql.NotNull(logged), Into: logged, Statement: sql.Select{Columns: []sql.Column{
				{Value: Fixed("note_totals", logged, sql.String(u.ID), sql.Prefix{Op: "ARRAY", Operand: sql.Subquery{Query: names}})},
			}}},
			{Statement: triggerEnd},
		},
	}
}
