package compiler_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// An upgrade has only the entry of a retired filter, and must make the same objects from it.
func TestAnEntryCompilesToWhatItsFilterDid(t *testing.T) {
	ledgers, err := filepath.Glob("../golden/cases/*/expected.sql")
	if err != nil || len(ledgers) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	folders := []string{"../examples/filters", "../examples/network", "../examples/ledgerwide"}
	for _, ledger := range ledgers {
		folders = append(folders, filepath.Dir(ledger))
	}
	for _, folder := range folders {
		filters, err := grammar.Load(folder)
		if err != nil {
			t.Fatal(err)
		}
		plan, err := compiler.Compile(filters)
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range plan.Indexes {
			var stored catalog.Entry
			text, err := json.Marshal(want.Entry)
			if err == nil {
				err = json.Unmarshal(text, &stored)
			}
			if err != nil {
				t.Fatal(err)
			}
			got, err := compiler.Recompile(stored)
			if diff := cmp.Diff(want, got) + cmp.Diff(want.Entry, stored); err != nil || diff != "" {
				t.Errorf("%s: %v\n%.2000s", want.Entry.Name, err, diff)
			}
		}
	}
}
