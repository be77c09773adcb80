package value

import "fmt"

// Raised is an error that `try` catches.
type Raised struct{ Payload Value }

// Value returns what `catch` receives.
func (r *Raised) Value() Value { return r.Payload }

// Error is the payload if that is a string, and otherwise names its type.
func (r *Raised) Error() string {
	if text, ok := r.Payload.(string); ok {
		return text
	}
	return "raised a value of type " + Type(r.Payload)
}

// raise fills each %s of format with a value as compact JSON.
func (b *Budget) raise(format string, values ...Value) error {
	texts := make([]any, len(values))
	for i, v := range values {
		texts[i] = b.JSON(v)
	}
	b.Spend(4 * valueSteps)
	return &Raised{fmt.Sprintf(format, texts...)}
}

// CannotUse is jaq's error for a value of the wrong kind.
func (b *Budget) CannotUse(v Value, kind string) error {
	return b.raise("cannot use %s as "+kind, v)
}

func (b *Budget) cannotCalculate(x Value, operator string, y Value) error {
	message := "cannot calculate " + b.JSON(x) + " " + operator + " " + b.JSON(y)
	if isDecimal(x) || isDecimal(y) {
		message += ": a decimal takes only decimals, integers and number literals"
	}
	return &Raised{message}
}

// as returns v as a T, which jaq calls kind.
func as[T any](b *Budget, v Value, kind string) (T, error) {
	converted, ok := v.(T)
	if !ok {
		return converted, b.CannotUse(v, kind)
	}
	return converted, nil
}

const (
	iterable  = "iterable (array or object)"
	rangeable = "rangeable (array or string)"
)
