package graphql

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

var types = gqlparser.MustLoadSchema(&ast.Source{Input: `
	scalar JSON
	type Query { node(where: JSON, first: Int! = 10): Node }
	type Node { id: String, next: Node }`})

func TestRefusalsHaveCodes(t *testing.T) {
	nested := func(depth int) string {
		return "{ node(where: " + strings.Repeat("[", depth) + strings.Repeat("]", depth) + ") { id } }"
	}
	for name, c := range map[string]struct {
		text string
		code query.Reason
		says string
	}{
		"syntax":                 {"{ node {", invalidQuery, "Expected"},
		"a limit's words":        {`{ node { "exceeded token limit" } }`, invalidQuery, "Expected"},
		"unknown field":          {"{ node { name } }", invalidQuery, "name"},
		"fragment cycle":         {"{ node { ...f } } fragment f on Node { ...f }", invalidQuery, "spreads itself"},
		"NUL":                    {`{ node(where: "\u0000") { id } }`, query.InvalidOperand, "NUL"},
		"tokens":                 {"{ node(where: [" + strings.Repeat("1 ", maxTokens) + "]) { id } }", query.LimitExceeded, "tokens"},
		"deeper than the parser": {nested(parser.MaxNestingDepth), query.LimitExceeded, "nested too deep"},
		"nested value":           {nested(maxNesting + 1), query.LimitExceeded, "value is nested"},
		"nested fields":          {"{ node " + strings.Repeat("{ next ", maxDepth) + "{ id " + strings.Repeat("}", maxDepth+2), query.LimitExceeded, "fields deep"},
		"selections":             {"{ node { " + strings.Repeat("id ", maxSelections) + "} }", query.LimitExceeded, "selections"},
		"page size":              {"{ node(first: 0) { id } }", query.LimitExceeded, "first of node"},
	} {
		_, refusals := plan(types, Request{Query: c.text})
		if len(refusals) != 1 || refusals[0].Extensions["code"] != c.code || !strings.Contains(refusals[0].Message, c.says) {
			t.Errorf("%s: %v", name, refusals)
		}
	}
}

func TestArgumentsKeepEveryDigit(t *testing.T) {
	huge := "1" + strings.Repeat("0", 400)
	roots, refusals := plan(types, Request{Query: `query($d: JSON = 0.10000000000000000001, $absent: JSON) {
		node(where: {default: $d, absent: $absent, long: 9223372036854775808, huge: ` + huge + `}) { id } }`})
	if refusals != nil {
		t.Fatal(refusals)
	}
	got, err := json.Marshal(roots[0].args)
	if want := `{"first":10,"where":{"default":0.10000000000000000001,"huge":` + huge + `,"long":9223372036854775808}}`; err != nil || string(got) != want {
		t.Errorf("%s, %v", got, err)
	}
}
