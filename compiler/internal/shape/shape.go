// Package shape says what is particular to each kind of row, in one file for each: its key, order and reserved
// columns, when it is live, how it is stored, undone, erased and expired, and which events it gives.
package shape

import (
	"github.com/cindex-project/cindex/compiler/internal/read"
	"github.com/cindex-project/cindex/grammar"
	sql "github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Filter is what a shape needs to know of a filter.
type Filter struct {
	// Definition names the table, and is the prefix of every other object.
	Definition string
	Source     grammar.Source
	Where      grammar.Node
	Reach      read.Reach
	Columns    []catalog.Column
	// ColumnFields are the fields of a record that each column reads, and WhereFields those that Where does.
	ColumnFields [][]string
	WhereFields  []string
	// Items is set when the filter has `each`, and ItemFields are the fields that that reads.
	Items      bool
	ItemFields []string
	// Witnesses is set when those who saw a create may read its row too.
	Witnesses bool
}

// Shape is a kind of row, applied to one filter.
type Shape struct {
	Filter
	Traits   catalog.Shape
	Reserved []Reserved
	// Derived are further columns of the table, worked out from the reserved ones.
	Derived []Derived
	// TableKey and TableOrder are the columns of the table that tell rows apart, and that put them in ledger order.
	TableKey, TableOrder []string
	// SkipsArchives is set when the where can keep a contract's create and not its archive.
	SkipsArchives bool

	// Shown holds for the rows that the index shows, and Counted for those in its rollups. Final
	// holds for those to which nothing more can happen, which retention may remove.
	Shown, Counted, Final Condition
	// MayReturn, if set, holds for those of the last that an assignment can make live again. Retention leaves them.
	MayReturn func(row Row) sql.Expr
	// Redacted holds when a redaction, which has a contract_id and perhaps an offset and a node_id, is about a row.
	Redacted func(row, redaction Row) sql.Expr

	Store Store
	// Undo restores the rows that had another state at the offset Point. The others after it are deleted.
	Undo []sql.Step
	// End ends the live rows that Endings names, whose archives no window read. It is nil if no row is ever live.
	End []sql.Step
	// AsOf gives the rows as they stood at an earlier offset.
	AsOf func(row Row, offset sql.Expr) Version
	// Events says how each kind of event left a row. A nil Version is the row as the index shows it.
	Events map[catalog.Event]func(row Row) Version
	// EventIndexes are the database indexes that put those events in order, if ledger order does not.
	EventIndexes []catalog.DatabaseIndex
}

// A Row gives the value of each of a row's columns.
type Row func(column string) sql.Expr

// Alias is the row that a query knows under a name.
func Alias(name string) Row {
	return func(column string) sql.Expr { return sql.Name{name, column} }
}

// Bare is the row of a query's only table.
func Bare(column string) sql.Expr { return sql.Name{column} }

// A Condition tests a row. A nil one holds for all.
type Condition func(row Row) sql.Expr

// Of returns the test, or nil if all rows pass.
func (c Condition) Of(row Row) sql.Expr {
	if c == nil {
		return nil
	}
	return c(row)
}

// Version is the rows as they were at another moment.
type Version struct {
	Where sql.Expr
	// Values replaces the columns that it names, and Extra follows them all.
	Values map[string]sql.Expr
	Extra  []sql.Column
}

// Store says how a window's records become rows.
type Store struct {
	// Evaluated are the records that pass through `where` and the columns.
	Evaluated []read.Event
	// Keep, if set, leaves out some of them first. Carry gives further values that each takes along.
	Keep  func(event read.Event) sql.Expr
	Carry []sql.Column
	// AlsoFailed, if set, turns the query for the records that failed into one for those that failed with them.
	AlsoFailed func(failed sql.Select) sql.Select
	// Insert stores the documents for which good holds. For each row it returns
	// is_new, _effective_at, and incomplete, which is its key if Then must return to it.
	Insert func(good sql.Expr) sql.Insert
	// Then runs after that.
	Then []sql.Step
}

// shapes has the function that makes the shape of each source. Each file adds its own.
var shapes = map[grammar.Source]func(*Shape){}

// Of returns the shape of a filter's rows.
func Of(filter Filter) *Shape {
	s := &Shape{Filter: filter}
	shapes[filter.Source](s)
	if s.Items {
		s.splitIntoItems()
	}
	s.Traits.Name = string(filter.Source)
	for _, column := range s.Reserved {
		if value := s.fromTable(column); value != nil {
			column.Stored = sql.PrintExpr(value)
		}
		s.Traits.Columns = append(s.Traits.Columns, column.Column)
	}
	s.Traits.ChoosesRecord = !s.Reach.OnePerContract
	return s
}

// Table is the name of the table.
func (s *Shape) Table() sql.Name { return sql.Name{catalog.Schema, s.Definition} }

// Read returns the reading of one kind of record in a window.
func (s *Shape) Read(event read.Event) read.Read {
	return read.Read{Source: s.Source, Event: event, Where: s.Where, Reach: s.Reach, From: FromOffset, To: ToOffset, Known: KnownNames}
}

// Readers returns who may see a record, perhaps with repeats.
func (s *Shape) Readers(event read.Event) sql.Expr {
	if s.Witnesses {
		return sql.Op("||", event.Readers(), read.Column("witnesses"))
	}
	return event.Readers()
}
