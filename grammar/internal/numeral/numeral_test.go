package numeral

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"+007.50": "7.50", "-0.00": "0.00", ".5": "0.5", "5.": "5", "1.50e1": "15.0", "-12E-4": "-0.0012", "0e99": "0",
		"9999e0": "9999", "1e4": "", "1e-5": "", "0e-5": "", "1e99999999999999999999": "",
	} {
		if got, ok := Plain(text, 4); got != want || ok != (want != "") {
			t.Errorf("%s: %q, %t; want %q", text, got, ok, want)
		}
	}
}

func TestPlainKeepsTheValueAndJSONKeepsAFloatAFloat(t *testing.T) {
	random, plain := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`^-?(0|[1-9]\d*)\.\d+$`)
	for range 2000 {
		text := fmt.Sprintf("%d.%03de%d", random.IntN(200)-100, random.IntN(1000), random.IntN(60)-30)
		got, _ := JSON(text, MaxDigits)
		before, _ := new(big.Rat).SetString(text)
		if after, ok := new(big.Rat).SetString(got); !ok || after.Cmp(before) != 0 || !plain.MatchString(got) {
			t.Fatalf("%s became %q", text, got)
		}
	}
}
