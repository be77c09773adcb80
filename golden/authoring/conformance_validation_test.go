package authoring_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/golden/corpus"
	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/grammar"
)

func TestValidationCases(t *testing.T) {
	t.Parallel()
	cases, passed := corpus.Validations(t), 0
	var valid []string
	for i, c := range cases {
		f := filterFile{fmt.Sprint("case_", i+1), c.Source, "skip", c.Where, []string{".contract_id"}}
		if c.Select != nil {
			f.columns[0] = *c.Select
		}
		text := f.text(t)
		parsed, err := grammar.Parse(f.name+".toml", []byte(text))
		if (err == nil) != c.Valid {
			t.Errorf("%s: want valid = %t, got %v\n%s", c.Why, c.Valid, err, text)
			continue
		}
		if c.Valid {
			_, err = compiler.Compile([]*grammar.Filter{parsed})
			must(t, err)
			valid = append(valid, text)
		}
		passed++
	}
	run := sample(valid, 20)
	for batch := range slices.Chunk(run, 50) {
		p := harness.New(t)
		p.Ingest(everyNamedRecord())
		p.Install(batch...)
		p.Refresh()
		p.Expect(`SELECT name, state, message FROM cindex._status WHERE (state, "offset") IS DISTINCT FROM ('live', 1)`)
	}
	t.Logf("validation cases: %d of %d passed; %d are valid and compile, and %d of those were migrated and refreshed",
		passed, len(cases), len(valid), len(run))
}

// everyNamedRecord makes the cases' names known to PQS. An index that waits for its package runs no SQL.
func everyNamedRecord() harness.Transaction {
	const (
		amulet  = "splice-amulet:Splice.Amulet:Amulet"
		rules   = "splice-amulet:Splice.AmuletRules:AmuletRules"
		payload = `{"owner": "alice", "v": [1, 2], "b": false}`
	)
	return harness.Tx(1,
		harness.Create(amulet, "amulet", payload).WithView("splice-api-token-holding-v2:Splice.Api.Token.HoldingV2:Holding", payload),
		harness.Create(rules, "rules", payload),
		harness.Exercise(rules, "AmuletRules_Transfer", "rules", payload, payload),
		harness.Exercise(amulet, "Archive", "amulet", `{}`, `{}`).Consuming())
}
