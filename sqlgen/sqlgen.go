// Package sqlgen owns SQL: statements as trees, their printing and quoting, the
// check of printed text, and the base schema that generated SQL relies on. It
// knows nothing of jq syntax or of filters.
//
// Text from users is safe in a String, a Name, an alias or a comment. Every
// other string in a node is printed as it stands.
package sqlgen

import "github.com/cindex-project/cindex/sqlgen/internal/tree"

// Expressions.
type (
	// Expr is a SQL value expression.
	Expr = tree.Expr
	// Keyword is a fixed word or number.
	Keyword = tree.Keyword
	// String is a string constant.
	String = tree.String
	// Name is an identifier with its qualifiers.
	Name = tree.Name
	// Field selects a field of a composite value.
	Field = tree.Field
	// Cast is value::type.
	Cast = tree.Cast
	// Call is a call of a function or an aggregate.
	Call = tree.Call
	// Infix joins operands with one operator.
	Infix = tree.Infix
	// Prefix is an operator before its operand.
	Prefix = tree.Prefix
	// Postfix is an operator after its operand.
	Postfix = tree.Postfix
	// Case is a CASE expression.
	Case = tree.Case
	// When is one arm of a Case.
	When = tree.When
	// Array is an array constructor.
	Array = tree.Array
	// List is a parenthesised list.
	List = tree.List
	// Subscript is an element or a slice of an array.
	Subscript = tree.Subscript
	// Subquery is a query used as a value or a source.
	Subquery = tree.Subquery
)

// Queries.
type (
	// Statement is a SQL statement or query.
	Statement = tree.Statement
	// Select is a query.
	Select = tree.Select
	// Column is an output of a query.
	Column = tree.Column
	// Source is an item of a FROM clause.
	Source = tree.Source
	// CTE is one query of a WITH clause.
	CTE = tree.CTE
	// UnionAll gives the rows of all its queries.
	UnionAll = tree.UnionAll
	// Insert is INSERT … SELECT.
	Insert = tree.Insert
	// Update is UPDATE … FROM.
	Update = tree.Update
	// Delete is DELETE FROM.
	Delete = tree.Delete
)

// Definitions of database objects.
type (
	// Definition declares a column, a parameter or a variable.
	Definition = tree.Definition
	// Table creates a table.
	Table = tree.Table
	// View creates a view.
	View = tree.View
	// Function creates a PL/pgSQL function.
	Function = tree.Function
	// QueryFunction creates a function that is one query.
	QueryFunction = tree.QueryFunction
	// Trigger creates a statement-level trigger.
	Trigger = tree.Trigger
	// TableIndex creates an index.
	TableIndex = tree.TableIndex
	// Step is a statement of a Function.
	Step = tree.Step
	// Command is a fixed statement.
	Command = tree.Command
)

// Script returns statements as the text of a file.
func Script(statements ...Statement) string { return tree.Script(statements...) }

// Print returns a statement's text, without a closing semicolon.
func Print(s Statement) string { return tree.Print(s) }

// PrintExpr returns an expression's text.
func PrintExpr(e Expr) string { return tree.PrintExpr(e) }

// Fn returns the call of a function.
func Fn(name string, args ...Expr) Expr { return Call{Func: name, Args: args} }

// Op joins operands with an operator. Nil operands are left out; a single
// operand is returned as it is, and none gives nil.
func Op(op string, operands ...Expr) Expr {
	var present []Expr
	for _, operand := range operands {
		if operand != nil {
			present = append(present, operand)
		}
	}
	switch len(present) {
	case 0:
		return nil
	case 1:
		return present[0]
	}
	return Infix{Op: op, Operands: present}
}

// If returns CASE WHEN condition THEN then ELSE otherwise END. Otherwise may be nil.
func If(condition, then, otherwise Expr) Expr {
	return Case{Whens: []When{{If: condition, Then: then}}, Else: otherwise}
}

// IsNull returns value IS NULL.
func IsNull(value Expr) Expr { return Postfix{Operand: value, Op: "IS NULL"} }

// NotNull returns value IS NOT NULL.
func NotNull(value Expr) Expr { return Postfix{Operand: value, Op: "IS NOT NULL"} }

// Not returns NOT value.
func Not(value Expr) Expr { return Prefix{Op: "NOT", Operand: value} }

// Comment returns any text as lines of SQL comment that are safe in a migration.
func Comment(text string) string { return tree.Comment(text) }
