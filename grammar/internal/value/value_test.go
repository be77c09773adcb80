package value

import (
	"cmp"
	"math/big"
	"testing"
)

// ascending is in jq's order of values, and spelt as Encode spells them.
var ascending = []string{
	`null`, `false`, `true`, `-18446744073709551617`, `-1`, `0.10`, `1`, `9007199254740992`, `9007199254740993`, `18446744073709551617`,
	`""`, `"\n"`, `"Z"`, `"a"`, `"é"`, `[]`, `[1]`, `[1,null]`, `[2]`, `{}`, `{"a":2}`, `{"a":3}`, `{"b":1}`,
}

func decoded(t *testing.T, text string) Value {
	t.Helper()
	v, err := Decode([]byte(text))
	if err != nil {
		t.Fatal(text, err)
	}
	return v
}

func TestValuesKeepTheirSpellingAndOrder(t *testing.T) {
	var b Budget
	err := b.Run(func() error {
		for i, x := range ascending {
			if text, err := b.Encode(decoded(t, x)); err != nil || string(text) != x {
				t.Errorf("%s became %s: %v", x, text, err)
			}
			for j, y := range ascending {
				if got := b.Compare(decoded(t, x), decoded(t, y)); cmp.Compare(got, 0) != cmp.Compare(i, j) {
					t.Errorf("%s against %s: %d", x, y, got)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestIntegerArithmeticIsExactAtTheEdgesOfInt64(t *testing.T) {
	edges := []string{"0", "-1", "2", "3037000500", "9223372036854775807", "-9223372036854775808", "9223372036854775808"}
	var b Budget
	for name, operation := range map[string]struct {
		ours  func(x, y Value) (Value, error)
		exact func(z, x, y *big.Int) *big.Int
	}{"+": {b.Add, (*big.Int).Add}, "-": {b.Subtract, (*big.Int).Sub}, "*": {b.Multiply, (*big.Int).Mul}} {
		for n := range len(edges) * len(edges) {
			left, right := edges[n/len(edges)], edges[n%len(edges)]
			x, _ := new(big.Int).SetString(left, 10)
			y, _ := new(big.Int).SetString(right, 10)
			var got string
			err := b.Run(func() error {
				result, err := operation.ours(decoded(t, left), decoded(t, right))
				got = b.JSON(result)
				return err
			})
			if want := operation.exact(new(big.Int), x, y).String(); err != nil || got != want {
				t.Errorf("%s %s %s: %s, %v; want %s", left, name, right, got, err, want)
			}
		}
	}
}

func TestDecodeTakesOnlyStrictJSON(t *testing.T) {
	for _, text := range []string{``, `01`, `1.`, `+1`, `NaN`, `[1,]`, `{a:1}`, `"open`, `1 2`} {
		if v, err := Decode([]byte(text)); err == nil {
			t.Errorf("%q gave %v", text, v)
		}
	}
}
