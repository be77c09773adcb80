package grammar_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/grammar"
)

const (
	header2  = "name = 'a'\nsource = 'active'\nversion = 2\n"
	everyKey = header2 + `from = "pqs"
where = '.payload.owner == "{{OWNER}}"'
indexes = [["owner", "amount"], ["at"]]
retention = { max_age = "90d" }
[select]
label = '"{{NET}}/{{OWNER}}"'
[rollups.hourly]
group_by = ["owner"]
bucket = { column = "at", every = "1h" }
values = { total = "sum( amount )", n = "count()" }
visible_to = "owner"
[rollups.all]
values.most = "max(amount)"
[relations.sent]
to = "transfers"
on = { owner = "sender", at = "at" }
`
)

var version2Wheres = []string{
	`decimal(.payload.a) > 100`, `"1.5" <= int(.payload.a)`, `decimal(.payload.a) == int(.payload.b)`, `.offset > 5`,
	`time(.created_effective_at) < "2026-01-01T00:00:00Z"`, `.signatories | contains(["a", "b"])`, `.observers | any(. == "a") | not`,
	`any(.witnesses[]; . == "a")`, `.observers[] == "a"`,
}

func mustParse(t *testing.T, text string) *grammar.Filter {
	t.Helper()
	filter, err := grammar.Parse("a.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return filter
}

func TestVersion2ReadsEveryKey(t *testing.T) {
	want := []any{
		grammar.SourceActive, "pqs", []string{"NET", "OWNER"}, [][]string{{"owner", "amount"}, {"at"}}, grammar.Retention{MaxAge: 90 * 24 * time.Hour},
		[]grammar.Rollup{
			{
				Name: "hourly", GroupBy: []string{"owner"}, Bucket: &grammar.Bucket{Column: "at", Every: time.Hour}, VisibleTo: "owner",
				Values: []grammar.RollupValue{{Name: "total", Function: "sum", Column: "amount"}, {Name: "n", Function: "count"}},
			},
			{Name: "all", Values: []grammar.RollupValue{{Name: "most", Function: "max", Column: "amount"}}},
		},
		[]grammar.Relation{{Name: "sent", To: "transfers", On: []grammar.RelationKey{{Column: "owner", Target: "sender"}, {Column: "at", Target: "at"}}}},
	}
	for _, text := range []string{everyKey, "\ufeff" + strings.ReplaceAll(everyKey, "\n", "\r\n")} {
		f := mustParse(t, text)
		if got := []any{f.Source, f.From, f.Parameters, f.Indexes, f.Retention, f.Rollups, f.Relations}; !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
	}
	if got := mustParse(t, header2+"retention.max_offsets = 7\n"+oneColumn).Retention; got != (grammar.Retention{MaxOffsets: 7}) {
		t.Errorf("got %+v", got)
	}
}

func expectRefusal(t *testing.T, text, message, hint string) {
	t.Helper()
	found := problems(t, text)
	if first := found[0]; !strings.Contains(first.Message, message) || !strings.Contains(first.Suggestion, hint) || first.Line == 0 {
		t.Errorf("%s\nwant %q and %q, got\n%v", text, message, hint, found)
	}
}

func TestVersion1PointsToVersion2(t *testing.T) {
	const hint = "With version = 2"
	for _, line := range []string{`from = "pqs"`, `indexes = [["id"]]`, `retention.max_age = "1d"`, `rollups.r.values.n = "count()"`, `relations.r.to = "b"`} {
		expectRefusal(t, header+line+"\n"+oneColumn, "is not in version 1", hint)
	}
	for _, source := range []string{"active", "creates", "archives"} {
		expectRefusal(t, strings.Replace(header, "lifecycle", source, 1)+oneColumn, "is not in version 1", hint)
		mustParse(t, strings.Replace(header2, "active", source, 1)+oneColumn)
	}
	for _, where := range version2Wheres {
		expectRefusal(t, header+"where = '"+where+"'\n"+oneColumn, "", hint)
		mustParse(t, header2+"where = '"+where+"'\n"+oneColumn)
	}
}

func evaluated(t *testing.T, expression grammar.Expression, input string) string {
	t.Helper()
	program, err := grammar.CompileProgram(expression)
	if err != nil {
		t.Fatal(err)
	}
	record, err := grammar.DecodeRecord([]byte(input))
	if err != nil {
		t.Fatal(err)
	}
	value, err := program.Evaluate(record)
	if err != nil {
		return "error"
	}
	return string(value)
}

func TestParametersAreTextAndOnlyInVersion2(t *testing.T) {
	const column = "[select]\na = '\"{{X}}:\\(1):{{ X }}\"'"
	values := map[string]string{"X": `\(2){{X}}`}
	for _, c := range []struct{ header, want string }{
		{header, `[] 0 "{{X}}:1:{{ X }}"`},
		{header2, `[X] 1 "\\(2){{X}}:1:{{ X }}"`},
	} {
		filter := mustParse(t, c.header+column)
		bound, err := filter.Bind(values)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%v %d %s", filter.Parameters, len(filter.Warnings), evaluated(t, bound.Columns[0].Expression, "{}")); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
	filter := mustParse(t, header2+column)
	for want, values := range map[string]map[string]string{"CINDEX_PARAM_X": nil, "without NUL": {"X": "\x00"}, "UTF-8": {"X": "\xff"}} {
		if _, err := filter.Bind(values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", values, err, want)
		}
	}
	if _, err := grammar.CompileProgram(filter.Columns[0].Expression); err == nil {
		t.Error("an expression compiled with its parameter unbound")
	}
}

func TestVersion2WhereStages(t *testing.T) {
	const input = `{"offset": 7, "archived_at_offset": null, "template_fqn": "p:M:T", "observers": ["a", "b"],
		"payload": {"n": "9.0", "big": "9007199254740993", "at": "2026-01-01T01:00:00+02:00", "word": "x"}}`
	record, err := grammar.DecodeRecord([]byte(input))
	if err != nil {
		t.Fatal(err)
	}
	for where, want := range map[string]string{
		`decimal(.payload.n) < 10`:                                "true true",
		`decimal(.payload.n) == 9`:                                "true true",
		`10 < decimal(.payload.n)`:                                "true false",
		`int(.payload.big) > 9007199254740992`:                    "true true",
		`time(.payload.at) < "2026-01-01T00:00:00Z"`:              "true true",
		`.archived_at_offset < 0`:                                 "true true",
		`.offset >= 7.5`:                                          "false false",
		`.observers | contains(["b", "a"])`:                       "true true",
		`.observers | contains([""])`:                             "false false",
		`.observers[] == "b" | not`:                               "false false",
		`.offset == 1 and decimal(.payload.word) > 0`:             "false false",
		`decimal(.payload.word) > 0 and .offset == 1`:             "true error",
		`decimal(.payload.word) > 0 and .template_fqn == "p:M:U"`: "false error",
	} {
		expression := mustParse(t, header2+"where = '"+where+"'\n"+oneColumn).Where
		if got := fmt.Sprint(grammar.Preselects(expression.Tree, record), " ", evaluated(t, expression, input)); got != want {
			t.Errorf("%s: the stages give %s, want %s", where, got, want)
		}
	}
}

// checkStoredWhere checks that the text which the catalog keeps reads back as the filter's own `where`, and runs.
func checkStoredWhere(t *testing.T, filter *grammar.Filter) {
	t.Helper()
	values := map[string]string{}
	for _, name := range filter.Parameters {
		values[name] = "1"
	}
	bound, err := filter.Bind(values)
	if err != nil {
		t.Fatal(err)
	}
	text := grammar.Stored{Source: filter.Source, Version: filter.Version, Where: grammar.Canonical(filter.Where.Tree)}
	if filter.Each != nil {
		text.Each = grammar.Canonical(filter.Each.Tree)
	}
	again, err := text.Bind(values)
	if err != nil {
		t.Fatal(err)
	}
	stored := again.Where
	const input = `{"offset": 1, "observers": ["a"], "payload": {"a": "1"}}`
	if grammar.Canonical(stored.Tree) != grammar.Canonical(bound.Where.Tree) || evaluated(t, stored, input) != evaluated(t, bound.Where, input) {
		t.Errorf("%s reads back as %s", filter.Where.Text, grammar.Canonical(stored.Tree))
	}
}
