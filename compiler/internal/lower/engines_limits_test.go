package lower_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func pipeOf(step string, steps int) string { return "." + strings.Repeat(" | "+step, steps) }

// size is the length of a filter's SQL without indentation, and the number of nodes in its plan.
func (e engine) size(t *testing.T, expressions ...string) [2]int {
	t.Helper()
	query := sqlOf(t, filterOf(t, e.version, expressions...))
	var plan string
	must(t, e.conn.QueryRow(t.Context(), "EXPLAIN (COSTS OFF, FORMAT JSON) "+payloadRecords+query, "[]").Scan(&plan))
	return [2]int{len(strings.Join(strings.Fields(query), " ")), strings.Count(plan, "Node Type")}
}

func TestSQLGrowsLinearly(t *testing.T) {
	t.Parallel()
	e := newEngine(t)
	check := func(what string, half, whole [2]int) {
		if whole[0]*10 > half[0]*25 || whole[1]*10 > half[1]*25 {
			t.Errorf("%s: doubling took the SQL and the plan from %v to %v", what, half, whole)
		}
	}
	for _, step := range []string{"(.a // .b // .)", "if .a then .b else . + 1 end", "(try (.a + .b) catch .)", "map(.a?)", "(.a, .[])", `{"\(.a)"}`} {
		check(step, e.size(t, onPayload(pipeOf(step, 25))), e.size(t, onPayload(pipeOf(step, 50))))
	}
	check("columns", e.size(t, manyColumns(100)...), e.size(t, manyColumns(200)...))
}

func manyColumns(count int) []string {
	columns := make([]string, count)
	for i := range columns {
		columns[i] = fmt.Sprintf(`decimal(one_of(.payload.a%d.b, .payload.c[%d], "0"))`, i, i)
	}
	return columns
}

func TestLongExpressionsStayInSQL(t *testing.T) {
	t.Parallel()
	e := newEngine(t)
	var entries []string
	for i := range 120 {
		entries = append(entries, fmt.Sprintf("k%d: (. + %d)", i, i))
	}
	for _, expression := range []string{
		pipeOf("(.a? // . + 1)", 50), "{" + strings.Join(entries, ", ") + "}",
		"[" + strings.Join(slices.Repeat([]string{"."}, 120), ", ") + "]", "null | " + strings.Repeat(".a", 120),
	} {
		if got := e.agree(t, expression, "1")[0]; got.value == "" {
			t.Errorf("%.60s gave %+v", expression, got)
		}
	}
}

// Were any of these evaluated, it would exhaust memory or meet the statement timeout.
func TestHugeWorkIsDeferred(t *testing.T) {
	t.Parallel()
	e := newEngine(t)
	deep := strings.Repeat("[", 2000) + strings.Repeat("]", 2000)
	for _, c := range [][2]string{
		{"[range(1e9)]", "0"}, {"[range(1000000000)]", "0"}, {"[range(0; 1; 0)]", "0"}, {`[range("a")]`, "0"},
		{"[range(1e17; 1e17 + 100; 0.5)]", "0"},
		{". * 1000000000000", `"x"`}, {"try (. * 1000000000) catch 0", `"x"`},
		{"[range(.) + range(.) + range(.)]", "9000"},
		{"[range(.) | [range(. + 9000) | [range(. + 1)] | length] | length]", "900"},
		{"[range(.) | tostring * 200000 | length]", "9000"},
		{`"x" * 900000 | [{a: range(9000), b: .}]`, "0"},
		{`[range(9000)] | join("x" * 900000)`, "0"},
		{"[range(9000)] | . - ., contains(.), .[.]", "0"},
		{"[" + pipeOf("(., .)", 50) + "]", "0"}, {"[" + pipeOf("(1, 2, 3)", 30) + "]", "0"},
		{"[" + pipeOf("[., 1, 2, 3, 4, 5, 6, 7, 8, 9][]", 20) + "]", "0"},
		{pipeOf("[., .]", 50), "0"}, {pipeOf("{a: ., b: .}", 50), "0"}, {pipeOf(". + .", 50), `"x"`}, {pipeOf(". + .", 50), "[0]"},
		{pipeOf(`"\(.)\(.)"`, 50), "0"}, {pipeOf("tojson", 50), `"x"`}, {pipeOf(". * .", 50), "7"}, {pipeOf("[..]", 50), "[0]"},
		{pipeOf("(try (. - 1) catch .)", 50), `"x"`}, {pipeOf("map(., .)", 50), "[0]"},
		{"tonumber", `"1e999999"`}, {"fromjson", `"` + deep + `"`},
		{"[..]", deep}, {"[paths]", deep}, {"flatten", deep}, {"flatten(5000)", deep}, {"contains(.)", deep}, {"[., .] | sort", deep}, {". < [.]", deep},
	} {
		if got := e.onPayloads(t, c[0], c[1])[0]; !got.deferred {
			t.Errorf("%.70s gave %.200v, want a deferral", c[0], got)
		}
	}
}

func TestHugeSpellingsAreRefused(t *testing.T) {
	t.Parallel()
	e, digits := newEngine(t), strings.Repeat("9", 140000)
	for _, coercion := range []string{"decimal", "int", "time"} {
		for _, text := range []string{`"1e999999"`, `"1e-999999"`, `"1e99999999999"`, `"` + digits + `"`, `"0.` + digits + `"`} {
			if got := e.agree(t, coercion+"(.)", text)[0]; got.message == "" {
				t.Errorf("%s(%.20s) gave %.100v", coercion, text, got)
			}
		}
		// A constant is evaluated while planning, where no CASE protects it.
		e.agree(t, coercion+`("1e999999"), `+coercion+`("2026-02-30T00:00:00Z")`, "null")
	}
}
