package diff

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/grammar"
	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/migrate/internal/script"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

func filter(name, column, rollup string) string {
	text := "name = '" + name + "'\nsource = 'creates'\nversion = 2\n[select]\n" + column + " = '.contract_id'\n"
	if rollup != "" {
		text += "[rollups." + rollup + "]\nvalues = { n = 'count()' }\n"
	}
	return text
}

func compile(t *testing.T, texts ...string) []catalog.Compiled {
	t.Helper()
	var filters []*grammar.Filter
	for _, text := range texts {
		parsed, err := grammar.Parse("test.toml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		filters = append(filters, parsed)
	}
	plan, err := compiler.Compile(filters)
	if err != nil {
		t.Fatal(err)
	}
	return plan.Indexes
}

// appended returns the files with those that Next drafts, read back from their text, and the names of the new ones.
func appended(t *testing.T, files []folder.File, indexes []catalog.Compiled, remove ...string) (all []folder.File, names []string) {
	t.Helper()
	drafts, err := Next(files, indexes, compiler.Recompile, remove...)
	if err != nil {
		t.Fatal(err)
	}
	all = slices.Clone(files)
	for _, draft := range drafts {
		migration, err := script.Read(draft.Text)
		if diff := cmp.Diff(draft.Migration, migration); err != nil || diff != "" {
			t.Fatalf("%s does not read back: %v\n%s", draft.Name, err, diff)
		}
		all, names = append(all, folder.File{Name: draft.Name, Migration: migration}), append(names, draft.Name)
	}
	return all, names
}

func TestAnUpgradeRemakesEveryDefinitionOnce(t *testing.T) {
	files, first := appended(t, nil, compile(t, filter("a", "id", "counted"), filter("b", "id", "")))
	files, second := appended(t, files, compile(t, filter("a", "id", "renamed"), filter("c", "id", "")), "b")
	current := compile(t, filter("a", "id", "renamed"), filter("c", "other", ""))
	files, third := appended(t, files, current)
	want := []string{"001_cindex.sql", "002_a.sql", "003_b.sql", "004_remove_b.sql", "005_a.sql", "006_c.sql", "007_c.sql"}
	if diff := cmp.Diff(want, slices.Concat(first, second, third)); diff != "" {
		t.Fatal(diff)
	}
	for i := range files {
		files[i].Plan.Routines = "an earlier base"
	}

	upgraded, names := appended(t, files, current)
	// The removed filter and the retired version come before the two that are declared.
	want = []string{"008_upgrade_cindex.sql", "009_upgrade_b.sql", "010_upgrade_c.sql", "011_upgrade_a.sql", "012_upgrade_c.sql"}
	if diff := cmp.Diff(want, names); diff != "" {
		t.Fatal(diff)
	}
	if step := upgraded[10].Plan.Upgrade[0]; len(step.EarlierRollups) != 1 || !strings.HasPrefix(step.EarlierRollups[0].Objects.Table, "counted_") {
		t.Errorf("the upgrade of a has the earlier rollups %v", step.EarlierRollups)
	}
	// A compile that was interrupted after any file writes the same rest.
	for written := len(files); written <= len(upgraded); written++ {
		if resumed, _ := appended(t, upgraded[:written], current); !cmp.Equal(resumed, upgraded) {
			t.Errorf("after %d files: %s", written, cmp.Diff(upgraded, resumed))
		}
	}
}
