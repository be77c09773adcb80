package verify

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/grammar"
)

func TestFieldsRead(t *testing.T) {
	const all = "every field"
	for text, want := range map[string]string{
		`"constant"`:                                  "",
		`decimal(.payload.offset)`:                    "payload",
		`.payload | .offset | tostring`:               "payload",
		`.payload[.contract_id]`:                      "contract_id payload",
		`"\(.offset)" + (.metadata // .package_id)`:   "offset package_id metadata",
		`if .divulged_only then {node_id} else 1 end`: "node_id divulged_only",
		`.`:                     all,
		`tojson`:                all,
		`has("payload")`:        all,
		`[.[]] | length`:        all,
		`.[.payload.key]`:       all,
		`(.) | .offset`:         "offset",
		`one_of(.payload.a, 0)`: "payload",
	} {
		expression, err := grammar.ParseSelect(grammar.SourceLifecycle, 1, text)
		if err != nil {
			t.Fatal(err)
		}
		fields := names(fieldsRead(&grammar.Filter{Source: grammar.SourceLifecycle, Columns: []grammar.Column{{Expression: expression}}}), func(grammar.Field) bool { return true })
		got := strings.Join(fields, " ")
		if len(fields) == len(grammar.Fields(grammar.SourceLifecycle)) {
			got = all
		}
		if got != want {
			t.Errorf("%s reads %q, want %q", text, got, want)
		}
	}
}
