package lower_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/compiler/internal/lower"
	"github.com/cindex-project/cindex/grammar"
)

const version2Payload = `{"a": "50", "b": "25.50", "n": 3, "f": 0.5, "round": "0", "memo": "\u00a0 INV-17\n", "none": null,
	"legs": [{"id": "x", "amount": "9.0"}, {"id": "y", "amount": "10"}, {"id": "z", "amount": "9.00"}]}`

// Each line has an expression and its value, or after ! the start of its error.
const version2Cases = `
[decimal("50"), decimal("25")] | add → "75"
decimal(.a) + decimal(.b) → "75.50"
decimal(.a) * 0.1 + .n → "8.0"
0.025 as $rate | decimal(.a) * $rate → "1.250"
(if .n > 2 then 0.1 else 1 end) * decimal(.a) → "5.0"
decimal(decimal(.b) + "e2") + 1 → "2551"
decimal(.a) / 3 → "16.6666666667"
decimal("0.00000000005") / 1, decimal("-0.00000000015") / 1 | select(. < 0) → "-0.0000000002"
decimal(.b) % 2 → "1.50"
[decimal("2.5", "3.5", "-2.5") | round] → ["2","4","-2"]
[decimal("-2.5") | floor, ceil, abs, round(2), trunc(0), round(-1)] → ["-3","-2","2.5","-2.50","-2","0"]
[.legs[] | {id, amount: decimal(.amount)}] | max_by(.amount) → {"id":"y","amount":"10"}
[.legs[] | {id, amount: decimal(.amount)}] | sort_by(.amount, .id) | map(.id) → ["x","z","y"]
.legs | map(decimal(.amount)) | unique → ["9.0","10"]
.legs | map(decimal(.amount)) - [decimal("9")] → ["10"]
[decimal("10")] | contains([decimal("1")]) → false
.legs | map(. + {amount: decimal(.amount)}) | map(.amount * 2) | add → "56.00"
[.legs[] | select(.id == "none") | decimal(.amount)] | add // 0 → "0"
decimal_or_null(.none) // 0 → "0"
(decimal_or_null(.none) // 1) / 3 → "0.3333333333"
decimal_or_null(.none) > 5 → false
decimal(.a) * 2 | "\(.) CC", tojson, type, length, split("0")[0], .[0:1] | select(. == "100 CC") → "100 CC"
{total: (decimal(.a) + 1)} | tojson → "{\"total\":\"51\"}"
{(decimal(.a) + 1): 1} → {"51":1}
[{key: (decimal(.a) + 1), value: 1}] | from_entries → {"51":1}
decimal(.a) | IN(1, 50.0) → true
[decimal("9"), decimal("0.10000000000000000001")] | contains([9]), contains([0.1]) | select(.) → true
[decimal("0.10000000000000000001"), decimal("0.5")] - [0.1, 0.5] → ["0.10000000000000000001"]
[int(.a) == "50", (int_or_null(.none) // 0) == "0", (int(.a) | IN("50")), (int(.a) as $n | $n < "100")] → [true,true,true,true]
{t: "2026-01-01T02:00:00+02:00"} | [time("2026-01-01T00:00:00Z") == .t, time("2026-01-01T01:00:00Z") > .t] → [true,true]
decimal(.a) + .b → !cannot calculate "50" + "25.50": a decimal takes only
decimal(.a) * .f → !cannot calculate "50" * 0.5: a decimal takes only
[decimal(.a), .b] | add → !cannot calculate
[decimal(.a), .b] | max → !cannot order decimals
decimal(.a) == .a → !cannot compare "50" with "50"
[decimal(.a)] < [.f] → !cannot compare
decimal(.a) / decimal(.round) → !cannot divide 50 by zero
[decimal(.a)][0] % 0 → !cannot divide 50 by zero
decimal("1e999") * 10 → !a decimal has more than 1000 digits
[decimal("1e-600")] | .[0] * .[0] → !a decimal has more than 1000 digits
.a as $a | decimal(.a) | round($a) → !cannot use "50" as a number of places
decimal(.a) + 1 | .key → !cannot index "51" with "key"
error({sum: (decimal(.a) + 1)}) → !{"sum":"51"}
.round > 100 → !cannot compare "0" with 100
[.round] >= [100] → !cannot compare
int(.round) > 100 → false
.none < 100 and .a < "6" and .n > 2.5 → true
time("9999-12-31T23:59:59.999999Z") → "9999-12-31T23:59:59.999999Z"
time("9999-12-31T23:59:59-01:00") → !cannot use
time("2026-01-01T00:00:00Z") < "2026-01-01T00:00:00Z" → false
[decimal_or_null(.none), int_or_null(.no), time_or_null(.none), party_or_null(.none), text_or_null(.none), int_or_null(.a)] → [null,null,null,null,null,50]
decimal_or_null(.memo) → !cannot use
text(.n) → !cannot use 3 as text
text(.none) → !cannot use null as text
text(decimal(.b)) → "25.50"
.memo | trim → "INV-17"
.n | trim → !cannot use 3 as string
[.memo | trim | test("^INV-\\d+$"), test("(?i)inv"), test("^inv")] → [true,true,false]
.a as $a | .legs | map({$a, id}) | first → {"a":"50","id":"x"}
.n as $x | [(.f as $x | $x), $x] → [0.5,3]
[(1, 2) as $x | (10, 20) as $y | $x + $y] → [11,21,12,22]
1 + 2 as $x | -$x → -3
[.legs[].id | IN("x", "z")] → [true,false,true]
.legs as $legs | "y" | IN($legs[].id) → true
[-1, 1.50, -0.5 | abs] → [1,1.50,0.5]
.a | abs → !cannot use "50" as number`

func TestVersion2GivesTheRightValuesInSQLAndInGojq(t *testing.T) {
	t.Parallel()
	e := version2Engine(t)
	for line := range strings.Lines(version2Cases[1:]) {
		expression, want, _ := strings.Cut(strings.TrimSpace(line), " → ")
		got := e.agree(t, expression, version2Payload)[0]
		if start, fails := strings.CutPrefix(want, "!"); fails && (got.message == "" || !strings.HasPrefix(got.message, start)) || !fails && !same(got, outcome{value: want}) {
			t.Errorf("%s gives %+v, want %s", expression, got, want)
		}
	}
}

func TestVersion2ColumnTypes(t *testing.T) {
	for want, expressions := range map[string][]string{
		"numeric": {
			"decimal(.payload.a) * 2", "[.payload.legs[] | decimal(.amount)] | add", "decimal_or_null(.payload.a) // 0", "decimal_or_null(.payload.a)",
			"if .divulged_only then -decimal(.payload.a) else 0 end", "decimal(.payload.a) as $a | $a", "{a: decimal(.payload.a)} | .a | round(2)",
			"decimal(.payload.a) / (.payload.legs | length)", ".payload.legs | map({a: decimal(.a)}) | max_by(.a) | .a",
		},
		"text":        {"text(.payload.a)", "text_or_null(.payload.a)", ".payload.a | trim", ".transaction_id", ".payload as $p | party_or_null($p.a)"},
		"boolean":     {`.payload.a | test("a")`, `.payload.a | IN("a")`},
		"bigint":      {"int_or_null(.payload.a)"},
		"timestamptz": {"time_or_null(.payload.a)"},
		"jsonb":       {"[decimal(.payload.a)] | first", "try decimal(.payload.a) catch 0", "[decimal(.payload.a) + 1]", ".offset + 1"},
	} {
		for _, expression := range expressions {
			if got := lower.ColumnType(filterOf(t, 2, expression).Columns[0].Expression); got != want {
				t.Errorf("%s is %s, want %s", expression, got, want)
			}
		}
	}
}

func randomPattern(random *rand.Rand, depth int) string {
	if depth == 0 {
		return anyOf(random, `a¦b¦A¦é¦名¦😀¦.¦\.¦\d¦\D¦\w¦\W¦\s¦\S¦[a-c]¦[^a]¦[[:upper:]]¦[\d-]¦^¦$¦\n¦\\¦(?i:k)¦(?s:.)¦\x{10FFFF}¦()¦-¦'`)
	}
	return fmt.Sprintf(anyOf(random, "%s%s¦%s%s¦(%s|%s)¦(?:%s)*%s¦(%s)+?%s¦%s(%s)?¦(%s){2}%s¦(%s){0,3}%s¦(%s){2,}%s"), randomPattern(random, depth-1), randomPattern(random, random.IntN(depth)))
}

func TestEnginesAgreeOnRandomPatterns(t *testing.T) {
	t.Parallel()
	e, random := version2Engine(t), rand.New(rand.NewPCG(16, 2))
	matched, tried := 0, 0
	for round := range 250 {
		inputs := make([]string, 30)
		for i := range inputs {
			for range random.IntN(6) {
				inputs[i] += anyOf(random, `a¦a¦b¦A¦é¦É¦名¦😀¦.¦7¦٣¦_¦ ¦\n¦\u00a0¦\\¦K¦\u212a¦-¦'`)
			}
			inputs[i] = `"` + inputs[i] + `"`
		}
		pattern := &grammar.Literal{Kind: grammar.LiteralString, Value: randomPattern(random, round%4)}
		for _, got := range e.agree(t, "test("+grammar.Canonical(pattern)+")", inputs...) {
			if tried++; got.value == "true" {
				matched++
			}
		}
	}
	if matched < tried/10 || matched > tried*9/10 {
		t.Errorf("%d of %d strings match, which tells little", matched, tried)
	}
}
