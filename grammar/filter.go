// Package grammar reads filter files and their expressions. It parses them into
// trees with source positions, validates them, reports problems as diagnostics,
// and evaluates the expressions that have no SQL form.
package grammar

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
	// Where is the literal `true` when the file has none.
	Where Expression
	// Columns are in the order of the file.
	Columns []Column
	OnError OnError
	// StartOffset is nil when the index starts at the oldest offset.
	StartOffset *int64
}

// Column is one entry of [select].
type Column struct {
	Name       string
	Expression Expression
}

// Expression is a valid expression: its text as written, and its tree.
type Expression struct {
	Text string
	Tree Node
}
