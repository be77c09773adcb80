package refresh_test

import (
	"math/big"
	"strconv"
	"strings"
	"time"
)

// The readers below give nil for nil, and panic on a value of any other shape
// than the ledger's own, which fails the test.

// decimal is a number in plain notation, with the scale that the ledger gave it.
type decimal string

func get(value any, keys ...string) any {
	for _, key := range keys {
		if value == nil {
			return nil
		}
		value = value.(map[string]any)[key]
	}
	return value
}

func first(values ...any) any {
	for _, value := range values {
		if value != nil {
			return value
		}
	}
	return nil
}

func toDecimal(value any) any {
	if value == nil {
		return nil
	}
	return decimal(plain(value))
}

// plain spells a decimal without an exponent, so that 0E-10 has ten places.
func plain(value any) string {
	mantissa, exponent, hasExponent := strings.Cut(value.(string), "E")
	if !hasExponent {
		return mantissa
	}
	_, fraction, _ := strings.Cut(mantissa, ".")
	number, _ := new(big.Rat).SetString(value.(string))
	return number.FloatString(len(fraction) - int(toInt(exponent).(int64)))
}

func toInt(value any) any {
	number, err := strconv.ParseInt(value.(string), 10, 64)
	if err != nil {
		panic(err)
	}
	return number
}

func toTime(value any) any {
	if value == nil {
		return nil
	}
	at, err := time.Parse(time.RFC3339Nano, value.(string))
	if err != nil {
		panic(err)
	}
	return at
}

func each(list any, convert func(any) any) []any {
	converted := []any{}
	for _, element := range list.([]any) {
		converted = append(converted, convert(element))
	}
	return converted
}
