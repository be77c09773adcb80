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
	if value == nil {
		return nil
	}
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

// total adds up those values that are there, and keeps the widest scale.
func total(values ...any) decimal {
	sum, scale := new(big.Rat), 0
	for _, value := range values {
		number, _ := new(big.Rat).SetString(plain(first(value, "0")))
		_, fraction, _ := strings.Cut(plain(first(value, "0")), ".")
		sum, scale = sum.Add(sum, number), max(scale, len(fraction))
	}
	return decimal(sum.FloatString(scale))
}
