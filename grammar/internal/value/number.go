package value

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Float is a number that is not of integer kind. One that was read, rather than
// computed, keeps its digits in text.
type Float struct {
	double float64
	text   string
}

// Number returns the value of a well-formed number in plain notation.
func Number(plain string) Value {
	if strings.Contains(plain, ".") {
		// Out of range, ParseFloat gives the infinity that arithmetic should see.
		double, _ := strconv.ParseFloat(plain, 64)
		return Float{double: double, text: plain}
	}
	if small, err := strconv.ParseInt(plain, 10, 64); err == nil {
		return small
	}
	large, _ := new(big.Int).SetString(plain, 10)
	return large
}

func (f Float) finite() bool { return !math.IsInf(f.double, 0) && !math.IsNaN(f.double) }

// String is the digits that were read, or else the shortest plain notation that
// reads back as the same double. Zero has no sign, as in jsonb.
func (f Float) String() string {
	switch {
	case f.text != "":
		return f.text
	case f.double == 0:
		return "0.0"
	case math.IsNaN(f.double):
		return "NaN"
	case math.IsInf(f.double, 1):
		return "Infinity"
	case math.IsInf(f.double, -1):
		return "-Infinity"
	}
	text := strconv.FormatFloat(f.double, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func (f Float) negated() Float {
	text, wasNegative := strings.CutPrefix(f.text, "-")
	if !wasNegative && strings.Trim(text, "0.") != "" {
		text = "-" + text
	}
	return Float{double: -f.double, text: text}
}

// digitsOf is the number of decimal digits of n, or one fewer.
func digitsOf(n *big.Int) int { return int(float64(n.BitLen()) * math.Ln2 / math.Ln10) }

func toInteger(v Value) (*big.Int, bool) {
	if small, ok := v.(int64); ok {
		return big.NewInt(small), true
	}
	large, ok := v.(*big.Int)
	return large, ok
}

func (b *Budget) integer(n *big.Int) Value {
	b.Spend(valueSteps + digitsOf(n))
	if n.IsInt64() {
		return n.Int64()
	}
	if digitsOf(n) > b.digits {
		b.exceedDigits()
	}
	return n
}

func (b *Budget) toDouble(v Value) (float64, bool) {
	switch v := v.(type) {
	case int64:
		return float64(v), true
	case *big.Int:
		b.read(digitsOf(v))
		double, _ := v.Float64()
		return double, true
	case Decimal:
		return v.exact.InexactFloat64(), true
	case Float:
		return v.double, true
	}
	return 0, false
}

// Negate is unary minus.
func (b *Budget) Negate(v Value) (Value, error) {
	if f, ok := v.(Float); ok {
		b.write(len(f.text))
		return f.negated(), nil
	}
	if d, ok := v.(Decimal); ok {
		return b.decimal(Decimal{d.exact.Neg(), d.scale})
	}
	if n, ok := toInteger(v); ok {
		return b.integer(new(big.Int).Neg(n)), nil
	}
	return nil, b.CannotUse(v, "number")
}

// Abs is `abs`.
func (b *Budget) Abs(v Value) (Value, error) {
	if f, isFloat := v.(Float); isFloat && !strings.HasPrefix(f.String(), "-") || !isFloat && Type(v) == "number" && b.Compare(v, int64(0)) >= 0 {
		return v, nil
	}
	return b.Negate(v)
}

// Round makes an integer of a finite float with round, takes a decimal to no places with exactly, and leaves other numbers alone.
func (b *Budget) Round(v Value, round func(float64) float64, exactly Rounding) (Value, error) {
	if isDecimal(v) {
		return exactly.To(b, v, int64(0))
	}
	if Type(v) != "number" {
		return nil, b.CannotUse(v, "number")
	}
	f, ok := v.(Float)
	if !ok {
		return v, nil
	}
	if !f.finite() {
		return Float{double: f.double}, nil
	}
	rounded, _ := big.NewFloat(round(f.double)).Int(nil)
	return b.integer(rounded), nil
}

// Spelling spells a number that was read from a record or a filter, in plain notation and with nothing rounded.
func Spelling(number Value) string {
	if float, ok := number.(Float); ok {
		return float.text
	}
	return fmt.Sprint(number)
}
