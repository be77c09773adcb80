package grammar_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/cindex-project/cindex/grammar"
)

func compile(t testing.TB, text string) *grammar.Program {
	t.Helper()
	expression, err := grammar.ParseSelect("", 1, text)
	if err != nil {
		t.Fatal(err)
	}
	program, err := grammar.CompileProgram(expression)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return program
}

func record(t testing.TB, text string) grammar.Record {
	t.Helper()
	decoded, err := grammar.DecodeRecord([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func evaluate(t testing.TB, text, input string) (string, error) {
	t.Helper()
	result, err := compile(t, text).Evaluate(record(t, input))
	if _, ok := errors.AsType[*grammar.EvalError](err); err != nil && !ok {
		t.Fatalf("%s: the error is a %T", text, err)
	}
	return string(result), err
}

func TestResultsAreSpeltAsJSONBHoldsThem(t *testing.T) {
	const input = `{"aa": 1.10, "b": 123456789012345678901234567890, "e": 1.0e1}`
	for text, want := range map[string]string{
		`.`:                                    `{"b":123456789012345678901234567890,"e":10.0,"aa":1.10}`,
		`{zz: 1, y: 2, zz: 3} | [.[]]`:         `[2,3]`,
		`[1e3, 1.50e1, 1e-3, 01, -.aa]`:        `[1000.0,15.0,0.001,1,-1.10]`,
		`[-0, -0.0, 0.0 * -1, -(0.00)]`:        `[0,0.0,0.0,0.00]`,
		`[1e16 + 0, 4 / 2, 1e-7 + 0]`:          `[10000000000000000.0,2.0,0.0000001]`,
		`"+1.5e2 -0" | [tonumber]`:             `[150.0,0]`,
		`9223372036854775807 + 1 | tojson`:     `"9223372036854775808"`,
		`"\u007f\u0001\n<é\u2028"`:             "\"\\u007f\\u0001\\n<é\u2028\"",
		`"a\u0000" | length`:                   `2`,
		`first(range(1e9))`:                    `0`,
		`[limit(2; range(0; 1; 0))]`:           `[0,0]`,
		`[range(1e6)] | length`:                `1000000`,
		`[range(1e5) | "ab"] | add | length`:   `200000`,
		`"x" * 8000000 | . + . | length`:       `16000000`,
		`decimal("1e999") | length`:            `1000`,
		`time("0000-01-01T00:00Z")`:            `"0000-01-01T00:00:00.000000Z"`,
		`time("9999-12-30T22:00:00.9999999Z")`: `"9999-12-30T22:00:00.999999Z"`,
	} {
		if got, err := evaluate(t, text, input); got != want {
			t.Errorf("%s = %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestFailureMessages(t *testing.T) {
	for text, want := range map[string]string{
		`empty`:                       "the expression gave no value",
		`1, 2, error("x")`:            "the expression gave more than one value",
		`range(1e9)`:                  "the expression gave more than one value",
		`1, error("x")`:               "x",
		`(try 1) | error("x")`:        "x",
		`error({bb: null, c: 1})`:     `{"c":1,"bb":null}`,
		`error(null)`:                 "null",
		`error("a\u0000")`:            `a\u0000`,
		`decimal(1.5)`:                "cannot use 1.5 as decimal",
		`decimal("1e1000")`:           `cannot use "1e1000" as decimal`,
		`decimal("1e-1001")`:          `cannot use "1e-1001" as decimal`,
		`decimal("1e999999")`:         `cannot use "1e999999" as decimal`,
		`int("1.0")`:                  `cannot use "1.0" as int`,
		`time("0000-01-01T00:00+01")`: `cannot use "0000-01-01T00:00+01" as time`,
		`party([1, {}])`:              "cannot use [1,{}] as party",
		`one_of(null, .a)`:            "one_of found no value that is not null",
		`[1 / 0]`:                     "the value is not JSON: it holds Infinity or NaN",
		`{(1): 2}`:                    "the value is not JSON: it has an object key that is not a string",
		`{"\u0000": 1}`:               "the value holds U+0000, which PostgreSQL cannot store",
	} {
		if got, err := evaluate(t, text, "null"); err == nil || err.Error() != want {
			t.Errorf("%s = %s, %v; want the error %s", text, got, err, want)
		}
	}
}

func TestLimitsFailTheRecordThroughTry(t *testing.T) {
	for name, c := range map[string]struct{ text, unit string }{
		"long range":       {`[range(1e9)]`, "steps"},
		"endless range":    {`last(range(0; 1; 0))`, "steps"},
		"growing range":    {`[range(""; []; "a")]`, "steps"},
		"doubling stream":  {"[1" + strings.Repeat(" | (., .)", 60) + " | empty]", "steps"},
		"many big strings": {`[range(1e5) | "x" * 10000000]`, "steps"},
		"slow comparisons": {`[range(1e5)] | contains(.)`, "steps"},
		"long array":       {`[range(1000001)]`, "items"},
		"string repeat":    {`"abc" * 99999999999999999999`, "bytes"},
		"doubling string":  {`"x"` + strings.Repeat(" | . + .", 60), "bytes"},
		"doubling array":   {`1` + strings.Repeat(" | [., .]", 60), "bytes"},
		"doubling escapes": {`"\""` + strings.Repeat(" | tojson", 60), "bytes"},
		"squaring":         {`10` + strings.Repeat(" | . * .", 60), "digits"},
		"huge exponent":    {`"1e999999999" | tonumber`, "digits"},
		"nested text":      {`"[" * 20000 | fromjson`, "levels"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := evaluate(t, "try ("+c.text+") catch 0", "null")
			if err == nil || !strings.Contains(err.Error(), "passed the limit") || !strings.Contains(err.Error(), c.unit) {
				t.Errorf("got %v, want the limit on %s", err, c.unit)
			}
		})
	}
}

func TestProgramIsReusableAndConcurrent(t *testing.T) {
	program := compile(t, `"x" * .n | length`)
	var group sync.WaitGroup
	for worker := range 4 {
		size := fmt.Sprint(worker + 1)
		small, huge := record(t, `{"n":`+size+`}`), record(t, `{"n":1000000000}`)
		group.Go(func() {
			for range 200 {
				_, limit := program.Evaluate(huge)
				if got, err := program.Evaluate(small); limit == nil || string(got) != size {
					t.Errorf("got %s, %v after %v; want %s after a limit", got, err, limit, size)
				}
			}
		})
	}
	group.Wait()
}

func TestDecodeRecordRefusesWhatIsNotJSON(t *testing.T) {
	for _, text := range []string{"", "{", "1 2", "NaN", "{1:2}", "\"\xff\"", "1e999999999", strings.Repeat("[", 1e6)} {
		if _, err := grammar.DecodeRecord([]byte(text)); err == nil {
			t.Errorf("%.20q was decoded", text)
		}
	}
}

func BenchmarkEvaluate(b *testing.B) {
	input := record(b, `{"payload": {"owner": "alice", "amount": "82.2093476348", "at": "2026-09-02T22:31:52.194324Z"}}`)
	for _, text := range []string{".payload.owner", "decimal(.payload.amount)", "time(.payload.at)", "[.payload[] | {value: .}]"} {
		program := compile(b, text)
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				if _, err := program.Evaluate(input); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
