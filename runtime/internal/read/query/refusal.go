package query

import "fmt"

// Reason classifies a refusal. Clients match on these texts, so they never change.
type Reason string

// The reasons for which a request is refused.
const (
	InvalidRequest     Reason = "invalid_request"
	UnknownIndex       Reason = "unknown_index"
	UnknownField       Reason = "unknown_field"
	UnknownOperator    Reason = "unknown_operator"
	InvalidOperand     Reason = "invalid_operand"
	LimitExceeded      Reason = "limit_exceeded"
	Unsupported        Reason = "unsupported"
	InvalidCursor      Reason = "invalid_cursor"
	StaleCursor        Reason = "stale_cursor"
	OffsetNotReached   Reason = "offset_not_reached"
	UnknownRelation    Reason = "unknown_relation"
	UnanswerableOffset Reason = "unanswerable_offset"
	IndexNotCurrent    Reason = "index_not_current"
	ViewFailed         Reason = "view_failed"
	TimedOut           Reason = "timed_out"
)

// Refusal is an error that is safe to show to the caller.
type Refusal struct {
	Reason Reason
	Detail string
}

// Error returns the detail.
func (r *Refusal) Error() string { return r.Detail }

func refuse(reason Reason, format string, args ...any) error {
	return &Refusal{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// shown quotes the caller's text for a message, cut to a readable length.
func shown(text string) string { return fmt.Sprintf("%.100q", text) }

func unknownOperator(name string) error {
	return refuse(UnknownOperator, "unknown operator %s: a field takes $eq, $ne, $gt, $gte, $lt, $lte, $in, $nin, $prefix, $exists, $not and $any, and filters are joined by $and, $or and $not", shown(name))
}
