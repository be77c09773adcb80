// Package coerce holds the coercions of the filter format. Each returns its
// result, or false if it refuses its input.
package coerce

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/cindex-project/cindex/grammar/internal/numeral"
	"github.com/cindex-project/cindex/grammar/internal/value"
)

var decimalPattern = regexp.MustCompile(`^[+-]?(?:[0-9][0-9_]*(?:\.[0-9_]*)?|\.[0-9][0-9_]*)(?:[eE][+-]?[0-9]+)?$`)

// Decimal gives a decimal string or an integer as a string in plain notation.
func Decimal(v value.Value) (value.Value, bool) {
	switch v := v.(type) {
	case int64:
		return strconv.FormatInt(v, 10), true
	case *big.Int:
		return numeral.Plain(v.String(), value.DecimalDigits)
	case string:
		if decimalPattern.MatchString(v) {
			return numeral.Plain(strings.ReplaceAll(v, "_", ""), value.DecimalDigits)
		}
	}
	return nil, false
}

// Exact is Decimal, as a value that calculates.
func Exact(v value.Value) (value.Value, bool) {
	plain, ok := Decimal(v)
	if !ok {
		return nil, false
	}
	return value.ParseDecimal(plain.(string)), true
}

// Int gives an integer string or an integer within Int64 as a number.
func Int(v value.Value) (value.Value, bool) {
	if text, ok := v.(string); ok {
		n, err := strconv.ParseInt(text, 10, 64)
		return n, err == nil
	}
	_, ok := v.(int64)
	return v, ok
}

// Party gives any string unchanged.
func Party(v value.Value) (value.Value, bool) {
	_, ok := v.(string)
	return v, ok
}
