package authoring_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestValidateReportsEveryFile(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.WriteFilters(ious)
	expectOutcome(t, p.TryRun("validate", "filters"), 0, "ious: ok", "")
	for _, name := range []string{"one", "two"} {
		p.WriteFile("filters/"+name+".toml", strings.NewReplacer("ious", name, "decimal", "decimel").Replace(ious))
	}
	for _, command := range []string{"validate", "compile", "explain"} {
		got := p.TryRun(command, "filters")
		expectOutcome(t, got, 1, "", "filters/one.toml:7:")
		expectOutcome(t, got, 1, "", "filters/two.toml:7:")
	}
}

func TestExplain(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.WriteFilters(ious)
	var filters []struct {
		Name    string
		Columns []struct{ Name, Type, Engine string }
	}
	out := p.Run("explain", "filters", "--json").Stdout
	if err := json.Unmarshal([]byte(out), &filters); err != nil || len(filters) != 1 {
		t.Fatalf("%v in %s", err, out)
	}
	column := filters[0].Columns[len(filters[0].Columns)-1]
	if filters[0].Name != "ious" || column.Name != "amount" || column.Type != "numeric" || column.Engine != "sql" {
		t.Errorf("got %s", out)
	}
	expectOutcome(t, p.TryRun("explain", "filters", "--sql"), 0, "INSERT INTO", "")
	if out := p.Run("explain", "filters").Stdout; strings.Contains(out, "INSERT INTO") || !strings.Contains(out, "app:Main:Iou") {
		t.Errorf("without --sql: %s", out)
	}
}

func TestCheckWritesNothingAndFailsOnDrift(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.WriteFilters(ious)
	expectOutcome(t, p.TryRun("compile", "filters", "out", "--check"), 1, "", "out of date")
	if _, err := os.Stat(filepath.Join(p.Dir, "out")); !os.IsNotExist(err) {
		t.Errorf("--check made the folder: %v", err)
	}
	expectOutcome(t, p.TryRun("compile", "filters", "out"), 0, "001_", "")
	expectOutcome(t, p.TryRun("compile", "filters", "out"), 0, "nothing changed", "")
	expectOutcome(t, p.TryRun("--check", "compile", "filters", "out"), 0, "nothing changed", "")
	p.WriteFilters(strings.Replace(ious, "ious", "more", 1))
	expectOutcome(t, p.TryRun("compile", "filters", "--check", "out"), 1, "", "003_more")
}
