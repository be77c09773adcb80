package lower_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/grammar"
)

var (
	seed        = flag.Uint64("seed", 1, "seed of the generated expressions")
	expressions = flag.Int("expressions", 800, "how many expressions to generate")
)

// The vocabulary of generated expressions. In a form, E stands for an
// expression, V for a constant and K for a key.
var (
	scalars = strings.Fields(`null true false 0 1 2 -1 3 7 0.5 1.0 -2.50 0.0 0.1 0.10000000000000000001 100000000000000000000000.0
		9007199254740993 -9223372036854775808 123456789012345678901234567890
		"" "a" "b" "B" "aa" "a,b" "," "é" "😀x" "0" "12" "-7" "1.50" "1e3" "1_0" ".5" "1\u00202" "[1,{\"a\":null}]" "q\"\\\n\u007f"
		"key" "2026-09-02T12:58:45.798Z" "2024-02-29T23:59:60,5+02" "0000-01-01T00Z"`)
	keys   = strings.Fields(`"a" "a" "b" "aa" "B" "0" "key" "value" "start" "end"`)
	leaves = append(strings.Fields(`. . . .a .a .b .a.b .a? .a.b? .a?.b .[] .[] .[]? .[0] .[-1] .[1:] .[:1]? .[K] .. V V V V V V
		tostring tojson fromjson tonumber floor ceil round length keys keys_unsorted values any all add first last min max sort
		unique reverse flatten to_entries from_entries paths recurse type not empty error ascii_downcase ascii_upcase
		decimal(.) int(.) time(.) party(.) range(3) {a} [] {}`), "(.a, .b)")
	forms = strings.Split(`E | E¦E | E¦E | E¦E | E¦V | E¦V | E¦E, E¦E, E, E¦E // E¦E // E¦E and E¦E or E¦E == E¦E != E¦E < E¦E <= E¦E > E¦E >= E¦`+
		`E + E¦E + E¦E - E¦E * E¦E / E¦E % E¦-E¦[E]¦[E]¦[E, E]¦{a: E}¦{a: E, b: E}¦{E: E}¦{"\(E)"}¦"x\(E)"¦"\(E)-\(E)"¦`+
		`if E then E else E end¦if E then E end¦if E then E elif E then E else E end¦try E¦E?¦E?¦try E catch E¦try E catch .¦try E catch V¦`+
		`E[E]¦.[E]¦.[E]?¦.[E:E]¦.[][E]¦E[]¦E.a¦E.a.b?¦split(E)¦join(E)¦startswith(E)¦endswith(E)¦ltrimstr(E)¦rtrimstr(E)¦has(E)¦in(E)¦`+
		`contains(E)¦map(E)¦map(E)¦map_values(E)¦select(E)¦select(E) | E¦any(E)¦all(E)¦any(E; E)¦all(E; E)¦first(E)¦last(E)¦min_by(E)¦max_by(E)¦`+
		`sort_by(E)¦unique_by(E)¦flatten(E)¦range(length % 4)¦limit(4; range(E; 3))¦limit(4; range(V; V; V))¦limit(E; E)¦with_entries(E)¦getpath(E)¦`+
		`getpath([V, K])¦paths(E)¦error(E)¦decimal(E)¦int(E)¦time(E)¦party(E)¦one_of(E)¦one_of(E, E)`, "¦")
	// version2Forms are drawn as often as all of those together.
	version2Forms = strings.Split(`decimal(V)¦decimal("1.50")¦decimal("-7")¦decimal_or_null(E)¦decimal(E)¦[decimal("12", "1.50", "1.5")]¦{a: decimal("2")}¦text(E)¦`+
		`time_or_null(E)¦int_or_null(E)¦E | abs¦E | trim¦E | round(E)¦E | trunc(1)¦E | test("^[a1]")¦E | IN(E, V)¦E as $v | E | [$v, .]¦E as $v | $v + E¦`+
		`E as $v | map($v)¦E + decimal("0.25")¦decimal("3") * E¦E / decimal("8")¦E < decimal("2")¦E | add¦E | sort¦E | max¦[E, E]¦E | E`, "¦")
	placeholder = regexp.MustCompile(`[EVK]`)
	fraction    = regexp.MustCompile(`\.\d+`)
)

type generator struct {
	*rand.Rand
	version int
}

func (g generator) one(of []string) string { return of[g.IntN(len(of))] }

func (g generator) expression(depth int) string {
	form := g.one(forms)
	if g.version > 1 && g.IntN(2) == 0 {
		form = g.one(version2Forms)
	}
	if depth == 0 || g.IntN(6) == 0 {
		form = g.one(leaves)
	}
	return placeholder.ReplaceAllStringFunc(form, func(hole string) string {
		switch hole {
		case "K":
			return g.one(keys)
		case "V":
			return "(" + g.value(1) + ")"
		}
		return "(" + g.expression(depth-1) + ")"
	})
}

// value gives JSON that is also an expression.
func (g generator) value(depth int) string {
	if depth == 0 || g.IntN(depth+1) == 0 {
		return g.one(scalars)
	}
	parts := make([]string, g.IntN(4))
	isObject := g.IntN(2) == 0
	for i := range parts {
		if parts[i] = g.value(depth - 1); isObject {
			parts[i] = g.one(keys) + ":" + parts[i]
		}
	}
	if isObject {
		return "{" + strings.Join(parts, ",") + "}"
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func TestEnginesAgreeOnGeneratedExpressions(t *testing.T) {
	t.Parallel()
	for version := 1; version <= 2; version++ {
		t.Run(fmt.Sprint("version ", version), func(t *testing.T) {
			t.Parallel()
			compareGenerated(t, version)
		})
	}
}

func compareGenerated(t *testing.T, version int) {
	e, g := newEngine(t), generator{rand.New(rand.NewPCG(*seed, 0)), version}
	e.version = version
	var values, errors, deferred, refused int
	for i := range *expressions {
		expression := g.expression(1 + i%4)
		if i%3 > 0 {
			// This shows every output, and the error after them.
			expression = "[try (" + expression + ") catch {caught: .}]"
		}
		// Neither engine is given what the compiler refuses, such as a sum of decimals in version 1.
		if _, err := grammar.ParseSelect(grammar.SourceLifecycle, version, onPayload(expression)); err != nil {
			refused++
			continue
		}
		inputs := make([]string, 16)
		for j := range inputs {
			inputs[j] = g.value(j % 4)
		}
		for _, got := range e.agree(t, expression, inputs...) {
			switch {
			case got.deferred:
				deferred++
			case got.value == "":
				errors++
			default:
				values++
			}
		}
	}
	t.Logf("%d values, %d errors, %d deferred; %d expressions refused", values, errors, deferred, refused)
	if deferred*10 > values+errors || refused*10 > *expressions {
		t.Errorf("too few outcomes were compared: %d were deferred, and %d expressions refused", deferred, refused)
	}
}

// Each coercion and reader meets every spelling within two edits of a good one.
func TestEnginesAgreeOnGeneratedSpellings(t *testing.T) {
	t.Parallel()
	e, g := newEngine(t), generator{rand.New(rand.NewPCG(*seed, 1)), 1}
	numbers := []string{"12.50", "-0.001e+3", "1_000", "9223372036854775807", "0", "5e-999"}
	for expression, spellings := range map[string][]string{
		"decimal(.)": numbers, "int(.)": numbers, "[tonumber]": numbers,
		"time(.)": {"2026-02-28T23:59:59.123456Z", "2000-12-31T00:00:00+00:00", "00000101 1030-0230",
			"9999-12-30t22:00:00,5+00:00:00.5[Europe/Paris][u-ca=iso8601]", "-000001-12-31T23:00-02"},
		"[fromjson]": {`{"a":[1,-2.5,"x\u00e9\n"],"b":{}}`, `[true, null, [[]], "\\"]`, `"\ud83d\ude00"`},
	} {
		inputs := make([]string, 2**expressions)
		for i := range inputs {
			inputs[i] = g.misspelt(g.one(spellings))
		}
		wantCompared(t, expression, e.agree(t, expression, inputs...))
	}
}

// wantCompared fails if SQL left most inputs to gojq, since those are not compared.
func wantCompared(t *testing.T, expression string, outcomes []outcome) {
	t.Helper()
	compared, values := 0, 0
	for _, got := range outcomes {
		if !got.deferred {
			compared++
		}
		if got.value != "" {
			values++
		}
	}
	if compared*5 < len(outcomes) || values*10 < len(outcomes) {
		t.Errorf("%s: only %d of %d outcomes were compared, and %d are values", expression, compared, len(outcomes), values)
	}
}

func (g generator) misspelt(text string) string {
	const alphabet = `00112233456789-+.,:_eETZ []{}"\u`
	for range g.IntN(3) {
		at, letter := g.IntN(len(text)+1), g.IntN(len(alphabet))
		text = text[:at] + alphabet[letter:letter+g.IntN(2)] + text[min(at+g.IntN(2), len(text)):]
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

func TestEnginesAgreeOnGeneratedArithmetic(t *testing.T) {
	t.Parallel()
	e, g := newEngine(t), generator{rand.New(rand.NewPCG(*seed, 2)), 1}
	number := func() string {
		digits := func(most int) string {
			return strings.Map(func(rune) rune { return '0' + g.Int32N(10)*g.Int32N(2) }, strings.Repeat("0", 1+g.IntN(most)))
		}
		whole := g.one([]string{"0", "1", "-3", "7" + digits(3), "-9" + digits(16), "1" + digits(26)})
		return whole + g.one([]string{"", ".5", "." + digits(3), "." + digits(20)})
	}
	var inputs []string
	for range *expressions {
		inputs = append(inputs, "["+number()+","+number()+","+number()+"]")
	}
	// SQL leaves the remainder of a fraction to gojq, so whole numbers need a share of their own.
	for _, input := range inputs[:len(inputs)/2] {
		inputs = append(inputs, fraction.ReplaceAllString(input, ""))
	}
	for _, expression := range []string{"[.[0] + .[1], .[0] - .[1], .[0] * .[1], add]", ".[0] / .[1]", ".[0] % .[1]",
		"map(floor, ceil, round)", "map(length, -.)", "[.[0] < .[1], .[0] == .[0] + 0.0]", "[sort, unique, min, max]"} {
		wantCompared(t, expression, e.agree(t, expression, inputs...))
	}
}
