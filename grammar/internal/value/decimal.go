package value

import (
	"fmt"
	"strings"

	"github.com/shopspring/decimal"
)

const (
	// DecimalDigits is how many digits a decimal may have on each side of its point.
	DecimalDigits = 1000
	// quotientPlaces is where `/` rounds, as Daml's Decimal does.
	quotientPlaces = 10
)

// Decimal is an exact number with a scale. It calculates and orders as a number, and is spelt as a string.
type Decimal struct {
	exact decimal.Decimal
	scale int32
}

var decimalLimit = decimal.New(1, DecimalDigits)

// ParseDecimal reads a well-formed number in plain notation.
func ParseDecimal(plain string) Decimal {
	_, fraction, _ := strings.Cut(plain, ".")
	return Decimal{decimal.RequireFromString(plain), int32(len(fraction))}
}

// String has as many fraction digits as the scale says.
func (d Decimal) String() string { return d.exact.StringFixed(d.scale) }

func (d Decimal) digits() int { return d.exact.NumDigits() + int(d.scale) }

func (d Decimal) fits() bool {
	return d.scale <= DecimalDigits && (d.exact.NumDigits()+int(d.exact.Exponent()) < DecimalDigits || d.exact.Abs().LessThan(decimalLimit))
}

func isDecimal(v Value) bool {
	_, ok := v.(Decimal)
	return ok
}

// toDecimal takes a decimal or an integer.
func toDecimal(v Value) (Decimal, bool) {
	if whole, ok := toInteger(v); ok {
		return Decimal{exact: decimal.NewFromBigInt(whole, 0)}, true
	}
	d, ok := v.(Decimal)
	return d, ok
}

var errTooLong = &Raised{fmt.Sprintf("a decimal has more than %d digits before or after its point", DecimalDigits)}

func (b *Budget) decimal(d Decimal) (Value, error) {
	if b.Spend(valueSteps + d.digits()); !d.fits() {
		return nil, errTooLong
	}
	return d, nil
}

// calculateDecimals is arithmetic in which at least one operand is a decimal.
func (b *Budget) calculateDecimals(x Value, symbol string, y Value) (Value, error) {
	left, leftOK := toDecimal(x)
	right, rightOK := toDecimal(y)
	switch {
	case !leftOK || !rightOK:
		return nil, b.cannotCalculate(x, symbol, y)
	case !left.fits() || !right.fits():
		return nil, errTooLong
	case right.exact.IsZero() && (symbol == "/" || symbol == "%"):
		return nil, &Raised{"cannot divide " + left.String() + " by zero"}
	}
	out := Decimal{scale: max(left.scale, right.scale)}
	switch symbol {
	case "+":
		out.exact = left.exact.Add(right.exact)
	case "-":
		out.exact = left.exact.Sub(right.exact)
	case "*":
		out = Decimal{left.exact.Mul(right.exact), left.scale + right.scale}
	case "/":
		out = Decimal{quotient(left.exact, right.exact), quotientPlaces}
	default:
		out.exact = left.exact.Mod(right.exact)
	}
	return b.decimal(out)
}

// quotient rounds half to even. Whatever is left after one more digit only says that the quotient lies beyond that digit.
func quotient(x, y decimal.Decimal) decimal.Decimal {
	cut, rest := x.QuoRem(y, quotientPlaces+1)
	if !rest.IsZero() {
		cut = cut.Add(decimal.New(int64(x.Sign()*y.Sign()), -quotientPlaces-2))
	}
	return cut.RoundBank(quotientPlaces)
}

// Rounding takes a decimal to some places.
type Rounding func(d decimal.Decimal, places int32) decimal.Decimal

// The ways to round.
var (
	HalfToEven Rounding = decimal.Decimal.RoundBank
	TowardZero Rounding = decimal.Decimal.RoundDown
	Down       Rounding = decimal.Decimal.RoundFloor
	Up         Rounding = decimal.Decimal.RoundCeil
)

// To is `round(places)` or `trunc(places)`.
func (round Rounding) To(b *Budget, v, places Value) (Value, error) {
	d, ok := toDecimal(v)
	n, isInteger := clamped(places)
	switch {
	case !ok:
		return nil, b.CannotUse(v, "decimal")
	case !isInteger || n < -DecimalDigits || n > DecimalDigits:
		return nil, b.CannotUse(places, "a number of places")
	case !d.fits():
		return nil, errTooLong
	}
	return b.decimal(Decimal{round(d.exact, int32(n)), int32(max(n, 0))})
}

// Promote makes a decimal of an integer, or of a number that a filter spells out, and leaves other values alone.
func (b *Budget) Promote(v Value) (Value, error) {
	if f, ok := v.(Float); ok && f.finite() {
		return b.decimal(ParseDecimal(f.String()))
	}
	if d, ok := toDecimal(v); ok {
		return b.decimal(d)
	}
	return v, nil
}

// Digits gives a decimal as a string, and any other value as it is.
func Digits(v Value) Value {
	if d, ok := v.(Decimal); ok {
		return d.String()
	}
	return v
}

// Plain is Digits for a value and all that is inside it.
func (b *Budget) Plain(v Value) Value {
	switch v := v.(type) {
	case *Array:
		items := make([]Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = b.Plain(item)
		}
		return b.Array(items)
	case *Object:
		members := make([]Member, len(v.Members))
		for i, member := range v.Members {
			members[i] = Member{member.Key, b.Plain(member.Value)}
		}
		return b.Object(members)
	}
	return Digits(v)
}
