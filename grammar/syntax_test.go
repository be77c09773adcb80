package grammar_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/grammar/internal/condition"
	"github.com/cindex-project/cindex/grammar/internal/syntax"
)

func parse(t *testing.T, text string) grammar.Node {
	t.Helper()
	expression, err := grammar.ParseSelect("", 1, text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return expression.Tree
}

// Stored indexes are identified by these texts: an expectation here must never change.
func TestCanonicalTextIsFixed(t *testing.T) {
	for text, want := range map[string]string{
		"( (.a) . \"b\" ) # note\n [\"c\"]":    `.a.b.c`,
		`.["a b"].[0]?[1:][:-1][]??`:           `.["a b"][0]?[1:][:-1][]?`,
		`(.[])[0,1]`:                           `(.[])[0, 1]`,
		`((.a|.b)|.c),(1,(2,3))`:               `(.a | .b | .c), 1, 2, 3`,
		`.a or (.b or (.c and .d))//(1//2)`:    `.a or .b or .c and .d // 1 // 2`,
		`(2*(5%3))+((2*5)%3)-(1-2)`:            `2 * 5 % 3 + (2 * 5) % 3 - (1 - 2)`,
		`(1<2)==(1==2)`:                        `1 < 2 == (1 == 2)`,
		`[007,1E3,1.10,- 1,..,[],{}]`:          `[7, 1000.0, 1.10, -1, recurse, [], {}]`,
		`{a,"b c":1|2,("d"):3,(.e):4,"\(1)",}`: `{a: .a, "b c": (1 | 2), d: 3, (.e): 4, "\(1)"}`,
		`if 1 then 2 else if 3 then 4 end end`: `if 1 then 2 elif 3 then 4 else . end`,
		`try (.a)? catch -1`:                   `try (try .a) catch (-1)`,
		`"\u00e9\n\"\/\( 1+1 )"[0:1]`:          `("é\u000a\"/\(1 + 1)")[0:1]`,
		`range( 1;2 )`:                         `range(1; 2)`,
	} {
		if got := grammar.Canonical(parse(t, text)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

// erasePositions zeroes every Pos below v.
func erasePositions(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		erasePositions(v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			erasePositions(field)
		}
	case reflect.Slice:
		for i := range v.Len() {
			erasePositions(v.Index(i))
		}
	case reflect.Int:
		if v.Type() == reflect.TypeFor[grammar.Pos]() {
			v.SetInt(0)
		}
	default:
	}
}

func checkRoundTrip(t *testing.T, tree grammar.Node) {
	t.Helper()
	text := grammar.Canonical(tree)
	again := parse(t, text)
	erasePositions(reflect.ValueOf(tree))
	erasePositions(reflect.ValueOf(again))
	if !reflect.DeepEqual(tree, again) {
		t.Fatalf("%s parses to another tree: %s", text, grammar.Canonical(again))
	}
}

var (
	leaves = strings.Fields(`. .. .a .b? ."x-y" .[0] .[] 0 1.50 2e2 null true "" "é\n" [] {} {a} length not empty`)
	// Each @ is a term, and each ~ is any expression.
	forms = []string{
		"@ | @", "@, @", "@ // @", "@ or @", "@ and @", "@ == @", "@ < @", "@ + @", "@ - @", "@ * @", "@ / @", "@ % @",
		"@ + @ * @ % @", "-@", "@?", "@.a", "@[]?", "@[~]", "@[~:]", "@[:~]?", ".[~:~]", "[~]", "{a: @, (~): @}", `{"\(~)"}`,
		`"a\(~)b\(~)"`, "try @", "try @ catch @", "if ~ then ~ end", "if ~ then ~ elif ~ then ~ else ~ end", "map(~)", "limit(~; ~)",
	}
)

func randomExpression(random *rand.Rand, depth int) string {
	if depth == 0 || random.IntN(6) == 0 {
		return leaves[random.IntN(len(leaves))]
	}
	var text strings.Builder
	for _, r := range forms[random.IntN(len(forms))] {
		switch r {
		case '@':
			text.WriteString("(" + randomExpression(random, depth-1) + ")")
		case '~':
			text.WriteString(randomExpression(random, depth-1))
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}

func TestCanonicalTextParsesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := randomExpression(random, 4)
		checkRoundTrip(t, parse(t, text))
		compile(t, text)
	}
}

func TestLargeExpressionsWork(t *testing.T) {
	for text, want := range map[string]string{
		"0" + strings.Repeat(" | . + 1", 500):                            "500",
		"0" + strings.Repeat(" + 1", 900):                                "900",
		strings.Repeat("false or ", 900) + "true":                        "true",
		strings.Repeat("[", 99) + strings.Repeat("]", 99) + " | length":  "1",
		"{" + strings.Repeat("a: .a, ", 2000) + "}":                      `{"a":null}`,
		strings.Repeat("if false then 0 el", 300) + "if true then 1 end": "1",
	} {
		if got, err := evaluate(t, text, "null"); got != want {
			t.Errorf("%.40s… = %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestOversizedExpressionsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat(" ", syntax.MaxLength) + "1": "longer than",
		strings.Repeat("1e9999,", 10) + "1":         "longer than",
		strings.Repeat("(", 30000):                  "nests more than",
		strings.Repeat("-", 30000):                  "nests more than",
		strings.Repeat(`"\(`, 20000):                "nests more than",
		strings.Repeat(".|", 30000) + ".":           "chains more than",
		strings.Repeat(".a", 30000):                 "chains more than",
		"1e99999":                                   "digits",
	} {
		if _, err := grammar.ParseSelect("", 1, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s…: got %v, want %q", text, err, want)
		}
	}
}

func TestWhereTreesAreEasyToRead(t *testing.T) {
	where, err := grammar.ParseWhere(grammar.SourceLifecycle, `(-1e1 == .payload["a/b"].c | not) | not | not`)
	if err != nil {
		t.Fatal(err)
	}
	rest, negated := condition.Negated(where.Tree)
	operands := grammar.Children(rest)
	literal, _ := grammar.Constant(operands[0])
	field, keys, _ := grammar.FieldPath(operands[1])
	if !negated || literal.Value != "-10.0" || field != "payload" || !slices.Equal(keys, []string{"a/b", "c"}) {
		t.Error(negated, literal, field, keys)
	}
	if _, err := grammar.ParseWhere("exercise", "true"); err == nil || !strings.Contains(err.Error(), "`exercises`") {
		t.Errorf("an unknown source gave %v", err)
	}
}

func FuzzParseSelect(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		f.Add(randomExpression(random, 3))
	}
	f.Add(`.a[1] as $n | [decimal($n), 0.5] | (add / 3 | round(2)), (.[0] | tostring | trim | test("^2") | IN(true, "{{LIST}}"))`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = grammar.ParseWhere(grammar.SourceLifecycle, text)
		if expression, err := grammar.ParseSelect("", 2, text); err == nil {
			if _, err := grammar.ParseSelect("", 2, grammar.Canonical(expression.Tree)); err != nil {
				t.Errorf("%q is printed as %q: %v", text, grammar.Canonical(expression.Tree), err)
			}
		}
		expression, err := grammar.ParseSelect("", 1, text)
		if err != nil {
			return
		}
		checkRoundTrip(t, expression.Tree)
		_, _ = evaluate(t, text, `{"a": [1, "2", {"b": null}]}`)
	})
}
