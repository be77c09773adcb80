// Package numeral rewrites decimal numbers in the plain notation that
// PostgreSQL's numeric prints, without losing a digit.
package numeral

import (
	"strconv"
	"strings"
)

// MaxDigits is how many digits a number may have on each side of its point. It
// is the most that PostgreSQL's numeric holds after the point.
const MaxDigits = 16383

// Plain rewrites a well-formed number (sign, digits, point and exponent) with no
// exponent, plus sign, leading zeros or sign on zero, and keeps its scale. It
// reports false if either side of the point would exceed limit digits.
func Plain(text string, limit int) (string, bool) {
	mantissa, shift, ok := cutExponent(text)
	if !ok {
		return "", false
	}
	whole, fraction, _ := strings.Cut(strings.TrimLeft(mantissa, "+-"), ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	scale := int64(len(fraction)) - shift
	if scale > int64(limit) || (digits != "" && int64(len(digits))-scale > int64(limit)) {
		return "", false
	}
	plain := placePoint(digits, int(scale))
	if digits != "" && text[0] == '-' {
		plain = "-" + plain
	}
	return plain, true
}

// JSON is Plain for a JSON number: one written with a point or an exponent is a
// float, and shows it by at least one fraction digit.
func JSON(text string, limit int) (string, bool) {
	plain, ok := Plain(text, limit)
	if ok && strings.ContainsAny(text, ".eE") && !strings.Contains(plain, ".") {
		plain += ".0"
	}
	return plain, ok
}

func cutExponent(text string) (mantissa string, shift int64, ok bool) {
	at := strings.IndexAny(text, "eE")
	if at < 0 {
		return text, 0, true
	}
	shift, err := strconv.ParseInt(text[at+1:], 10, 64)
	return text[:at], shift, err == nil && -1e18 < shift && shift < 1e18
}

func placePoint(digits string, scale int) string {
	switch {
	case scale > 0:
		digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
		return digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	case digits == "":
		return "0"
	default:
		return digits + strings.Repeat("0", -scale)
	}
}
