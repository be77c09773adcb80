package evaluate

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/coerce"
	"github.com/cindex-project/cindex/grammar/internal/value"
)

type (
	budget = value.Budget
	// unary and binary are the shapes of the operations on values.
	unary  = func(*budget, value.Value) (value.Value, error)
	binary = func(*budget, value.Value, value.Value) (value.Value, error)
)

// native is a Go function that a gojq program calls. Exactly one of single and
// stream is set. gojq makes its last argument the outermost loop, so operands
// are passed in reverse.
type native struct {
	arity  int
	single func(b *budget, input value.Value, args []value.Value) (value.Value, error)
	stream func(b *budget, input value.Value, args []value.Value) value.Stream
}

// natives are named without the prefix jaq_.
var natives = map[string]native{
	"plus":      operator((*budget).Add),
	"minus":     operator((*budget).Subtract),
	"times":     operator((*budget).Multiply),
	"over":      operator((*budget).Divide),
	"modulo":    operator((*budget).Remainder),
	"equal":     comparison(func(order int) bool { return order == 0 }),
	"unequal":   comparison(func(order int) bool { return order != 0 }),
	"less":      comparison(func(order int) bool { return order < 0 }),
	"at_most":   comparison(func(order int) bool { return order <= 0 }),
	"greater":   comparison(func(order int) bool { return order > 0 }),
	"at_least":  comparison(func(order int) bool { return order >= 0 }),
	"negate":    onInput((*budget).Negate),
	"decrement": withConstant((*budget).Subtract, int64(1)),
	"zero":      constant(int64(0)),
	"one":       constant(int64(1)),

	"index":       withArgument((*budget).Index),
	"has":         withArgument((*budget).Has),
	"in":          withArgument(func(b *budget, key, v value.Value) (value.Value, error) { return b.Has(v, key) }),
	"getpath":     withArgument((*budget).GetPath),
	"first":       withConstant((*budget).Index, int64(0)),
	"last":        withConstant((*budget).Index, int64(-1)),
	"entry_key":   withConstant((*budget).Index, "key"),
	"entry_value": withConstant((*budget).Index, "value"),
	"slice": {arity: 2, single: func(b *budget, v value.Value, args []value.Value) (value.Value, error) {
		return b.Slice(v, args[1], args[0])
	}},

	"iterate":  streamOf((*budget).Iterate),
	"fromjson": streamOf((*budget).FromJSON),
	"count": {arity: 3, stream: func(b *budget, _ value.Value, args []value.Value) value.Stream {
		return b.Range(args[2], args[1], args[0])
	}},

	"array":         total(func(b *budget, list value.Value) *value.Array { return b.Array(list.([]any)) }),
	"object":        total(objectOfPairs),
	"length":        onInput((*budget).Length),
	"keys_unsorted": onInput((*budget).Keys),
	"to_entries":    onInput((*budget).ToEntries),
	"from_entries":  onInput((*budget).FromEntries),
	"add":           onInput((*budget).AddElements),
	"reverse":       onInput((*budget).Reverse),
	"flatten":       onInput((*budget).Flatten),
	"contains":      withArgument(func(b *budget, x, y value.Value) (value.Value, error) { return b.Contains(x, y), nil }),
	"sort_with":     ordering(value.Sorted),
	"unique_with":   ordering(value.Unique),
	"min_with":      ordering(value.Least),
	"max_with":      ordering(value.Greatest),

	"split":          withArgument((*budget).Split),
	"join":           withArgument((*budget).Join),
	"startswith":     withArgument(value.OnStrings(strings.HasPrefix)),
	"endswith":       withArgument(value.OnStrings(strings.HasSuffix)),
	"ltrimstr":       withArgument(value.OnStrings(strings.TrimPrefix)),
	"rtrimstr":       withArgument(value.OnStrings(strings.TrimSuffix)),
	"ascii_downcase": onInput(func(b *budget, v value.Value) (value.Value, error) { return b.ShiftCase(v, 'A', 'a') }),
	"ascii_upcase":   onInput(func(b *budget, v value.Value) (value.Value, error) { return b.ShiftCase(v, 'a', 'A') }),
	"trim":           onInput(trim),
	"tostring":       total((*budget).ToString),
	"tojson":         total((*budget).JSON),

	"floor":    rounding(math.Floor, value.Down),
	"ceil":     rounding(math.Ceil, value.Up),
	"whole":    rounding(math.Round, value.HalfToEven),
	"round_to": withArgument(value.HalfToEven.To),
	"trunc":    withArgument(value.TowardZero.To),
	"abs":      onInput((*budget).Abs),

	"type":        total(func(_ *budget, v value.Value) string { return value.Type(v) }),
	"is_null":     hasType("null"),
	"is_number":   hasType("number"),
	"is_array":    hasType("array"),
	"is_object":   hasType("object"),
	"is_positive": total(func(b *budget, v value.Value) bool { return b.Compare(v, int64(0)) > 0 }),

	"error":    onInput(func(_ *budget, v value.Value) (value.Value, error) { return nil, &value.Raised{Payload: v} }),
	"no_value": failure("one_of found no value that is not null"),
	"decimal":  coercion("decimal", coerce.Decimal),
	"int":      coercion("int", coerce.Int),
	"time":     coercion("time", coerce.EarlyTime),
	"party":    coercion("party", coerce.Party),
	"text":     coercion("text", coerce.Party),

	// Package meaning says what the rest are for.
	"_decimal":   coercion("decimal", coerce.Exact),
	"_time":      coercion("time", coerce.Time),
	"_promote":   onInput((*budget).Promote),
	"_digits":    total(func(_ *budget, v value.Value) value.Value { return value.Digits(v) }),
	"_plain":     total((*budget).Plain),
	"comparable": onInput((*budget).Comparable),
	"order":      operator(func(b *budget, x, y value.Value) (value.Value, error) { return b.Contrast(x, y, true) }),
	"match":      operator(func(b *budget, x, y value.Value) (value.Value, error) { return b.Contrast(x, y, false) }),
	"lists":      operator(func(_ *budget, list, party value.Value) (value.Value, error) { return lists(list, party), nil }),
}

func objectOfPairs(b *budget, list value.Value) *value.Object {
	flat := list.([]any)
	members := make([]value.Member, len(flat)/2)
	for i := range members {
		members[i] = value.Member{Key: flat[2*i], Value: flat[2*i+1]}
	}
	return b.Object(members)
}

func trim(b *budget, v value.Value) (value.Value, error) {
	text, ok := v.(string)
	if !ok {
		return nil, b.CannotUse(v, "string")
	}
	b.Examine(text)
	return strings.TrimSpace(text), nil
}

// matches is `test`, for a pattern that the check has passed.
func matches(pattern string) native {
	compiled := regexp.MustCompile(pattern)
	return onInput(func(b *budget, v value.Value) (value.Value, error) {
		text, ok := v.(string)
		if !ok {
			return nil, b.CannotUse(v, "string")
		}
		b.Examine(text)
		return compiled.MatchString(text), nil
	})
}

func among(texts []string) native {
	set := map[string]bool{}
	for _, text := range texts {
		set[text] = true
	}
	return total(func(_ *budget, v value.Value) bool {
		text, ok := v.(string)
		return ok && set[text]
	})
}

func lists(list, party value.Value) bool {
	array, ok := list.(*value.Array)
	return ok && slices.Contains(array.Items, party)
}
