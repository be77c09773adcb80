package lower_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A sum is a random expression on decimals, and what math/big makes of it for the payload's numbers. Nil is a failure.
type sum struct {
	text  string
	value func(numbers []*big.Rat) *big.Rat
}

const sumInputs = "abc"

// randomDecimal has up to 38 digits, of which up to 37 follow the point.
func randomDecimal(random *rand.Rand) string {
	if random.IntN(6) == 0 {
		return anyOf(random, "0¦0.0000000000¦1¦-1¦2¦0.5¦-2.5¦0.00000000005¦0.00000000015¦-0.00000000025¦1.0¦99999999999999999999999999999999999999")
	}
	digits := make([]byte, max(38-random.IntN(2)*random.IntN(38), 1))
	for i := range digits {
		digits[i] = byte('0' + random.IntN(10))
	}
	point := 1 + random.IntN(len(digits))
	return anyOf(random, "¦-") + strings.TrimSuffix(string(digits[:point])+"."+string(digits[point:]), ".")
}

func rat(text string) *big.Rat {
	n, _ := new(big.Rat).SetString(text)
	return n
}

// toPlaces rounds half to even, or else cuts.
func toPlaces(n *big.Rat, places int, cut bool) *big.Rat {
	unit := rat(fmt.Sprint("1e", -places))
	units := new(big.Rat).Quo(n, unit)
	whole, rest := new(big.Int).QuoRem(units.Num(), units.Denom(), new(big.Int))
	if half := rest.Lsh(rest.Abs(rest), 1).Cmp(units.Denom()); !cut && (half > 0 || half == 0 && whole.Bit(0) == 1) {
		whole.Add(whole, big.NewInt(int64(n.Sign())))
	}
	return units.Mul(units.SetInt(whole), unit)
}

func combine(text string, parts []sum, f func(values []*big.Rat) *big.Rat) sum {
	texts := make([]any, len(parts))
	for i, part := range parts {
		texts[i] = part.text
	}
	return sum{"(" + fmt.Sprintf(text, texts...) + ")", func(numbers []*big.Rat) *big.Rat {
		values := make([]*big.Rat, len(parts))
		for i, part := range parts {
			if values[i] = part.value(numbers); values[i] == nil {
				return nil
			}
		}
		return f(values)
	}}
}

// detours take a value through something else and back.
const detours = `[%s] | .[0]¦{k: %s, n: .name} | .k¦[.name, %s] | last¦[%s] | map(.) | first¦null // %s¦if .name then %s else null end¦` +
	`%s as $v | [.list[] | $v] | .[1]¦{k: %s} | to_entries | .[0].value¦[[%s]] | flatten | .[]¦{k: {n: %s}} | getpath(["k", "n"])¦` +
	`%s as $v | try error($v) catch .¦one_of(null, %s)¦{k: %s} | with_entries(.) | [..] | last¦decimal(%s | tostring)`

func randomSum(random *rand.Rand, depth int) sum {
	if depth == 0 {
		i := random.IntN(len(sumInputs))
		return sum{fmt.Sprintf(anyOf(random, "decimal(.%c)¦decimal(.%c)¦decimal_or_null(.%c)"), sumInputs[i]), func(numbers []*big.Rat) *big.Rat { return numbers[i] }}
	}
	a, b, places := randomSum(random, depth-1), randomSum(random, random.IntN(depth)), random.IntN(15)-2
	plain := b
	if literal := anyOf(random, "3¦-7¦0¦0.1¦0.025¦12345678901234567890123¦1e-3"); random.IntN(3) == 0 {
		plain = sum{literal, func([]*big.Rat) *big.Rat { return rat(literal) }}
	}
	one, two := []sum{a}, []sum{a, b}
	if !strings.Contains(a.text, "error") && !strings.Contains(a.text, "..") && !strings.Contains(a.text, "getpath") && !strings.Contains(a.text, ".name") {
		two[1] = plain // A literal needs to be certain that it stands beside a decimal.
	}
	if random.IntN(2) == 0 {
		slices.Reverse(two)
	}
	truth := func(holds bool) *big.Rat { return rat(map[bool]string{true: "1", false: "0"}[holds]) }
	choices := []sum{
		combine(anyOf(random, "%s + %s¦[%s, null, %s] | add"), two, func(v []*big.Rat) *big.Rat { return new(big.Rat).Add(v[0], v[1]) }),
		combine("%s - %s", two, func(v []*big.Rat) *big.Rat { return new(big.Rat).Sub(v[0], v[1]) }),
		combine("%s * %s", two, func(v []*big.Rat) *big.Rat { return new(big.Rat).Mul(v[0], v[1]) }),
		combine("%s / %s", two, func(v []*big.Rat) *big.Rat {
			if v[1].Sign() == 0 {
				return nil
			}
			return toPlaces(new(big.Rat).Quo(v[0], v[1]), 10, false)
		}),
		combine("-%s", one, func(v []*big.Rat) *big.Rat { return new(big.Rat).Neg(v[0]) }),
		combine("%s | abs", one, func(v []*big.Rat) *big.Rat { return new(big.Rat).Abs(v[0]) }),
		combine("%s | round("+strconv.Itoa(places)+anyOf(random, ")¦ + 0)"), one, func(v []*big.Rat) *big.Rat { return toPlaces(v[0], places, false) }),
		combine("%s | trunc("+strconv.Itoa(places)+anyOf(random, ")¦ + 0)"), one, func(v []*big.Rat) *big.Rat { return toPlaces(v[0], places, true) }),
		combine(anyOf(random, "[%s, %s] | min¦[%s, %s] | sort | .[0]¦[%s, %s] | unique | first¦[{k: %s}, {k: %s}] | min_by(.k) | .k"), []sum{a, b},
			func(v []*big.Rat) *big.Rat { return slices.MinFunc(v, (*big.Rat).Cmp) }),
		combine(anyOf(random, "[%s, %s] | max¦[[%s], [%s]] | sort | last | first¦[%s, %s] | sort_by(-.) | .[0]"), []sum{a, b},
			func(v []*big.Rat) *big.Rat { return slices.MaxFunc(v, (*big.Rat).Cmp) }),
		combine(`if %s < %s then decimal("1") else decimal("0") end`, two, func(v []*big.Rat) *big.Rat { return truth(v[0].Cmp(v[1]) < 0) }),
		combine(`if [%s] == [%s] then decimal("1") else decimal("0") end`, []sum{a, b}, func(v []*big.Rat) *big.Rat { return truth(v[0].Cmp(v[1]) == 0) }),
	}
	if random.IntN(4) == 0 {
		return combine(anyOf(random, detours), one, func(v []*big.Rat) *big.Rat { return v[0] })
	}
	return choices[random.IntN(len(choices))]
}

func version2Engine(t testing.TB) engine {
	e := newEngine(t)
	e.version = 2
	return e
}

func TestEnginesAgreeWithBigOnRandomDecimals(t *testing.T) {
	t.Parallel()
	e, random := version2Engine(t), rand.New(rand.NewPCG(16, 1))
	for round := range 400 {
		expression := randomSum(random, 1+round%3)
		var inputs []string
		var wanted []*big.Rat
		for range 8 {
			texts := []string{randomDecimal(random), randomDecimal(random), randomDecimal(random)}
			inputs = append(inputs, fmt.Sprintf(`{"a": %q, "b": %q, "c": %q, "name": "n", "list": [1, 2]}`, texts[0], texts[1], texts[2]))
			wanted = append(wanted, expression.value([]*big.Rat{rat(texts[0]), rat(texts[1]), rat(texts[2])}))
		}
		for i, got := range e.agree(t, expression.text, inputs...) {
			var digits string
			_ = json.Unmarshal([]byte(got.value), &digits) // Anything but a string fails below.
			value := rat(digits)
			if wanted[i] == nil && !strings.HasSuffix(got.message, "by zero") || wanted[i] != nil && (value == nil || value.Cmp(wanted[i]) != 0) {
				t.Fatalf("%s\n  on   %s\n  got  %+v\n  want %v", expression.text, inputs[i], got, wanted[i])
			}
		}
	}
}
