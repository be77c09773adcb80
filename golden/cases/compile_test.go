package cases_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/compiler"
	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/grammar"
)

var update = flag.Bool("update", false, "rewrite errors.txt, warnings.txt and each expected.sql that exists; never rows.txt")

// output is what compiling a folder gives.
type output struct{ sql, warnings, errors string }

func compile(folder string) (out output) {
	filters, err := grammar.Load(folder)
	if err != nil {
		return output{errors: err.Error() + "\n"}
	}
	plan, err := compiler.Compile(filters)
	if err != nil {
		return output{errors: err.Error() + "\n"}
	}
	for _, index := range plan.Indexes {
		out.sql += index.SQL
	}
	for _, warning := range plan.Warnings {
		out.warnings += warning.String() + "\n"
	}
	return out
}

func checkCompiling(t *testing.T, folder string, hasRows bool) {
	got := compile(folder)
	switch {
	case hasRows && got.errors != "":
		t.Fatalf("a case with rows.txt must compile:\n%s", got.errors)
	case !hasRows && got.errors == "" && got.warnings == "":
		t.Fatal("the case compiles with no warning, so it needs rows.txt")
	}
	if _, pinned := read(t, folder, "expected.sql"); pinned {
		compareFile(t, folder, "expected.sql", got.sql)
	}
	compareFile(t, folder, "warnings.txt", got.warnings)
	compareFile(t, folder, "errors.txt", got.errors)
	if !hasRows {
		checkSavedOnWindows(t, folder, got)
	}
}

// checkSavedOnWindows wants the same messages, at the same places, from files with a byte-order mark and CRLF.
func checkSavedOnWindows(t *testing.T, folder string, want output) {
	saved := t.TempDir()
	for _, path := range filterFiles(t, folder) {
		text := strings.ReplaceAll(strings.TrimPrefix(harness.ReadFile(t, path), "\ufeff"), "\n", "\r\n")
		must(t, os.WriteFile(filepath.Join(saved, filepath.Base(path)), []byte("\ufeff"+text), 0o600))
	}
	got := compile(saved)
	if diff := cmp.Diff(want.errors+want.warnings, strings.ReplaceAll(got.errors+got.warnings, saved, folder)); diff != "" {
		t.Errorf("a byte-order mark and CRLF change the messages (-without +with):\n%s", diff)
	}
}

// compareFile holds a text against its golden file. Empty text has no file.
func compareFile(t *testing.T, folder, name, got string) {
	t.Helper()
	path := filepath.Join(folder, name)
	switch want, _ := read(t, folder, name); {
	case want == got:
	case !*update:
		t.Errorf("%s differs; if that is intended, run `go test ./golden/cases -update` (-want +got):\n%s", path, cmp.Diff(want, got))
	case got == "":
		must(t, os.Remove(path))
	default:
		must(t, os.WriteFile(path, []byte(got), 0o600))
	}
}
