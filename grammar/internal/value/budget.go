package value

import (
	"fmt"
	"math"

	"github.com/cindex-project/cindex/grammar/internal/numeral"
)

// Limits on one evaluation.
const (
	// MaxSteps bounds time and memory together. An instruction is one step, and
	// so are four bytes written.
	MaxSteps = 40_000_000
	// MaxBytes bounds a built value, as roughly the length of its JSON.
	MaxBytes = 16 << 20
	// MaxItems bounds the length of a built array or object.
	MaxItems = 1_000_000
	// MaxDepth bounds the nesting of a built value.
	MaxDepth = 1000
)

const (
	// valueSteps is the price of a new value, or of one more in a stream.
	valueSteps = 8
	// storedDigits is the most that PostgreSQL holds before a number's point.
	storedDigits = 131072
)

// Budget meters one evaluation. Passing a limit unwinds the stack to Run, so
// that neither an operation nor a `try` can carry on after it.
type Budget struct {
	steps, bytes, items, depth, digits int
}

// Exceeded is the error for a limit that was passed.
type Exceeded string

func (e Exceeded) Error() string { return string(e) }

// Run renews the budget and calls work, which must be where all of its other
// methods are used. It returns work's error, or an Exceeded.
func (b *Budget) Run(work func() error) error {
	*b = Budget{steps: MaxSteps, bytes: MaxBytes, items: MaxItems, depth: MaxDepth, digits: numeral.MaxDigits}
	return guard(work)
}

// storedBudget admits any value that PostgreSQL has stored.
func storedBudget() *Budget {
	return &Budget{steps: math.MaxInt, bytes: math.MaxInt, items: math.MaxInt, depth: math.MaxInt, digits: storedDigits}
}

func guard(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case Exceeded:
			err = cause
		default:
			panic(cause)
		}
	}()
	return work()
}

func exceed(limit int, unit string) {
	panic(Exceeded(fmt.Sprintf("the expression passed the limit of %d %s", limit, unit)))
}

// Spend uses up steps.
func (b *Budget) Spend(steps int) {
	if b.steps -= steps; b.steps < 0 {
		exceed(MaxSteps, "steps on one record")
	}
}

// Examine pays for reading all of v.
func (b *Budget) Examine(v Value) { b.Spend(measureOf(v).bytes) }

// read pays for bytes that are only compared or searched.
func (b *Budget) read(bytes int) { b.Spend(1 + bytes/16) }

// write pays for a string before it is built.
func (b *Budget) write(bytes int) {
	b.admit(measure{bytes: bytes}, 0)
	b.Spend(1 + bytes/4)
}

func (b *Budget) admit(size measure, items int) {
	switch {
	case size.bytes > b.bytes:
		exceed(b.bytes, "bytes in one value")
	case size.depth > b.depth:
		exceed(b.depth, "levels of nesting in one value")
	case items > b.items:
		exceed(b.items, "items in one array or object")
	}
}

func (b *Budget) exceedDigits() { exceed(b.digits, "digits in one number") }
