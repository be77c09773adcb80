package grammar

import (
	"github.com/cindex-project/cindex/grammar/internal/condition"
	"github.com/cindex-project/cindex/grammar/internal/evaluate"
)

type (
	// Condition is a `where` in normal form: tests under `and` and `or`, with no
	// negation left. A test has an Op, a Left and a Right, and is Late if the
	// first stage must take it to hold. The literal true is a [ConditionAll] with no Parts.
	Condition = condition.Condition
	// ConditionKind says what a Condition does.
	ConditionKind = condition.Kind
)

// The kinds of condition. A text is a string literal, or a [Template] of parameters alone.
const (
	ConditionAll      = condition.All      // every one of Parts, in order
	ConditionAny      = condition.Any      // one of Parts, in order
	ConditionEquality = condition.Equality // a path, and a path, a constant or a text
	ConditionOrder    = condition.Order    // an integer field and a number; null is least
	ConditionMember   = condition.Member   // a party list has (==) or lacks (!=) a text
)

// ConditionOf normalises the tree of a valid `where`.
func ConditionOf(where Node) Condition { return condition.Of(where) }

// Preselects reports whether a record passes the first stage of a `where` that
// has no parameters left, exactly as the database decides it. It cannot fail.
// What passes is then tested by the `where`'s [Program].
func Preselects(where Node, record Record) bool {
	return evaluate.Preselects(condition.Of(where), record.value)
}
