// Package grammar reads filter files and their expressions. It parses them into
// trees with source positions, validates them, reports problems as diagnostics,
// and evaluates the expressions that have no SQL form.
package grammar

// Limits on a filter. Past any of them it does not load.
const (
	// maxFileBytes is the size of a filter file.
	maxFileBytes = 1 << 20
	// maxColumns is the number of entries in [select].
	maxColumns = 500
)

// OnError says what a failing record does to its index.
type OnError string

// The values of on_error.
const (
	OnErrorHalt OnError = "halt"
	OnErrorSkip OnError = "skip"
)

// Filter is a valid filter file.
type Filter struct {
	// Path is the file as it was named to Load or Parse.
	Path    string
	Name    string
	Source  Source
	Version int
	// RenamedFrom is the name that the index had before, or "".
	RenamedFrom string
	// Where is the literal `true` when the file has none.
	Where Expression
	// Columns are in the order of the file.
	Columns []Column
	OnError OnError
	// StartOffset is nil when the index starts at the oldest offset.
	StartOffset *int64
	// From is where the records come from: [FromPQS] or [FromScan].
	From string
	// Indexes are the declared composite indexes, each a list of columns.
	Indexes   [][]string
	Retention Retention
	// Rollups and Relations are in the order of the file.
	Rollups   []Rollup
	Relations []Relation
	// Parameters are the names that the expressions leave to be bound, sorted.
	Parameters []string
	// Warnings are about things that are valid but probably not meant.
	Warnings Diagnostics

	file *document
}

// Column is one entry of [select].
type Column struct {
	Name       string
	Expression Expression
}
