// Package query is the one read path. A Request says what is wanted, whatever
// protocol it came by, and a Scope says what the caller may see. A Reader turns
// the two into one SQL statement, and its rows into documents.
package query

import (
	"time"
)

// The limits on a request. docs/http-api.md states them.
const (
	DefaultLimit = 100
	MaxLimit     = 1000
	// Timeout bounds a request, waiting included.
	Timeout = 15 * time.Second

	maxIncludes    = 8
	maxWait        = 5 * time.Second
	maxPageBytes   = 16 << 20
	maxFilterDepth = 16
	maxConditions  = 256
	maxInLength    = 1000
	maxSortFields  = 8
	maxFields      = 1000
	maxNesting     = 64
	maxDigits      = 1000
	maxExponent    = 1000
)

// Request asks for one page of an index.
type Request struct {
	// Filter is nil for every document.
	Filter Condition
	Sort   []Order
	// Limit is from 1 to MaxLimit.
	Limit int
	// After is the Next of the page before, or empty.
	After string
	// Fields is nil for every column.
	Fields []string
	Count  bool
	// Live keeps only active contracts.
	Live bool
	// MinOffset is an offset that the index must have reached.
	MinOffset *int64
	// AsOf is the offset at which to read the index, or nil for its cursor. AsOfTime gives that offset by a time.
	AsOf     *int64
	AsOfTime *time.Time
	Include  []Include
	// Totals, if set, makes each document a group of the rows. Sort and Fields then name its columns.
	Totals *Totals
	// AllowStale reads the index, and those that it includes, although they are not current.
	AllowStale bool
	// limited is set when Limit was given.
	limited bool
}

// Include asks for each document's related documents. Its other fields mean what a Request's do.
type Include struct {
	Relation string
	Filter   Condition
	Sort     []Order
	// Limit is for each document of the page.
	Limit  int
	Fields []string
	Live   bool
}

// Order is one field to sort by. Nulls are last in both directions.
type Order struct {
	Field      string
	Descending bool
}

// Condition is All, Any, Not, Some or Test.
type Condition interface{ condition() }

// All holds when each of its conditions does.
type All []Condition

// Any holds when one of its conditions does.
type Any []Condition

// Not holds when its condition does not.
type Not struct{ Of Condition }

// Some holds when a condition does for one item of a list, or for one of a relation's documents.
// In that condition a field is a path into the item, and an empty one is the item itself.
type Some struct {
	Field string
	Where Condition
}

// Test compares a column, or a dotted path into one, with an operand.
type Test struct {
	Field    string
	Operator Operator
	// Operand is nil, a bool, a json.Number, a string, a []any or an Object.
	Operand any
}

func (All) condition()  {}
func (Any) condition()  {}
func (Not) condition()  {}
func (Some) condition() {}
func (Test) condition() {}

// Operator is the comparison that a Test makes.
type Operator string

// The operators.
const (
	Equal          Operator = "$eq"
	NotEqual       Operator = "$ne"
	Greater        Operator = "$gt"
	GreaterOrEqual Operator = "$gte"
	Less           Operator = "$lt"
	LessOrEqual    Operator = "$lte"
	In             Operator = "$in"
	NotIn          Operator = "$nin"
	Prefix         Operator = "$prefix"
	Exists         Operator = "$exists"
)

// operators lists them, with the two that take a condition.
var operators = []Operator{Equal, NotEqual, Greater, GreaterOrEqual, Less, LessOrEqual, In, NotIn, Prefix, Exists, "$not", "$any"}
