package grammar

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/cindex-project/cindex/grammar/internal/evaluate"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
	"github.com/cindex-project/cindex/grammar/internal/value"
)

// Record is a decoded input. It is immutable, so programs can share it.
type Record struct{ value value.Value }

// DecodeRecord reads one JSON value and keeps every digit of its numbers.
func DecodeRecord(data []byte) (Record, error) {
	decoded, err := value.Decode(data)
	if err != nil {
		return Record{}, fmt.Errorf("decode the record: %w", err)
	}
	return Record{decoded}, nil
}

// EvalError is why an expression fails on a record.
type EvalError struct {
	// Message is the raised string itself, the compact JSON of any other raised
	// value, or a sentence about the result or a limit. It never holds U+0000.
	Message string
}

// Error returns the message.
func (e *EvalError) Error() string { return e.Message }

// Program evaluates an expression as jaq 3 does, except where jsonb could not
// keep the difference: objects are always in jsonb's key order, numbers are in
// plain notation, and zero has no sign. It is safe for concurrent use.
//
// Steps, and the size and depth of built values, are limited. Past a limit the
// record fails, always at the same point, and `try` does not catch it.
type Program struct{ compiled *evaluate.Program }

// CompileProgram prepares an expression for evaluation. For a `where` that is
// its jq stage: see [Preselects]. Parameters must have been bound.
func CompileProgram(expression Expression) (*Program, error) {
	if expression.Tree == nil {
		return nil, errors.New("the expression has no tree: parse it with ParseSelect first")
	}
	if err := checkValues(syntax.Parameters(expression.Tree), nil); err != nil {
		return nil, err
	}
	compiled, err := evaluate.Compile(expression.Runnable())
	if err != nil {
		return nil, err
	}
	return &Program{compiled}, nil
}

// Evaluate returns the expression's single value as compact JSON. Its error is
// always an [*EvalError].
func (p *Program) Evaluate(record Record) (json.RawMessage, error) {
	result, err := p.compiled.Evaluate(record.value)
	if err != nil {
		return nil, &EvalError{Message: err.Error()}
	}
	return result, nil
}
