package evaluate

import "github.com/cindex-project/cindex/grammar/internal/value"

// onInput calls an operation on the input.
func onInput(operation unary) native {
	return native{single: func(b *budget, input value.Value, _ []value.Value) (value.Value, error) {
		return operation(b, input)
	}}
}

// total calls an operation that cannot raise on the input.
func total[T any](operation func(*budget, value.Value) T) native {
	return onInput(func(b *budget, input value.Value) (value.Value, error) { return operation(b, input), nil })
}

func streamOf(operation func(*budget, value.Value) value.Stream) native {
	return native{stream: func(b *budget, input value.Value, _ []value.Value) value.Stream { return operation(b, input) }}
}

// withArgument calls an operation on the input and one argument.
func withArgument(operation binary) native {
	return native{arity: 1, single: func(b *budget, input value.Value, args []value.Value) (value.Value, error) {
		return operation(b, input, args[0])
	}}
}

func withConstant(operation binary, operand value.Value) native {
	return onInput(func(b *budget, input value.Value) (value.Value, error) { return operation(b, input, operand) })
}

// operator takes its right operand first, which makes the left one the outer loop.
func operator(operation binary) native {
	return native{arity: 2, single: func(b *budget, _ value.Value, args []value.Value) (value.Value, error) {
		return operation(b, args[1], args[0])
	}}
}

func comparison(holds func(order int) bool) native {
	return operator(func(b *budget, x, y value.Value) (value.Value, error) { return holds(b.Compare(x, y)), nil })
}

func constant(v value.Value) native {
	return total(func(*budget, value.Value) value.Value { return v })
}

func failure(message string) native {
	return onInput(func(*budget, value.Value) (value.Value, error) { return nil, &value.Raised{Payload: message} })
}

func hasType(name string) native {
	return total(func(_ *budget, v value.Value) bool { return value.Type(v) == name })
}

func rounding(round func(float64) float64, exactly value.Rounding) native {
	return onInput(func(b *budget, v value.Value) (value.Value, error) { return b.Round(v, round, exactly) })
}

func ordering(arrange value.Ordering) native {
	return withArgument(func(b *budget, v, keys value.Value) (value.Value, error) { return b.Order(arrange, v, keys) })
}

// coercion converts each value of its argument.
func coercion(name string, convert func(value.Value) (value.Value, bool)) native {
	return withArgument(func(b *budget, _, v value.Value) (value.Value, error) {
		b.Examine(v)
		converted, ok := convert(v)
		if !ok {
			return nil, b.CannotUse(v, name)
		}
		b.Examine(converted)
		return converted, nil
	})
}
