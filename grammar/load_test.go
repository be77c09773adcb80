package grammar_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/grammar"
)

const (
	header    = "name = 'a'\nsource = 'lifecycle'\nversion = 1\n"
	oneColumn = "[select]\nid = '.contract_id'\n"
)

func problems(t *testing.T, text string) grammar.Diagnostics {
	t.Helper()
	_, err := grammar.Parse("a.toml", []byte(text))
	found, ok := errors.AsType[grammar.Diagnostics](err)
	if !ok {
		t.Fatalf("got %v, want diagnostics for\n%.200s", err, text)
	}
	return found
}

func TestParseReadsEveryKeyHoweverTheFileWasSaved(t *testing.T) {
	clean := header + "on_error = 'skip'\nstart_offset = 7\n[select]\nz = '''\n\"a\nb\"'''\n\"名 前\" = '.offset'\na = '1'\n"
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")} {
		f, err := grammar.Parse("a.toml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprintf("%s %s %d %s %d %s", f.Name, f.Source, f.Version, f.OnError, *f.StartOffset, f.Where.Text)
		for _, column := range f.Columns {
			got += fmt.Sprintf(" %s=%s", column.Name, column.Expression.Text)
		}
		if want := "a lifecycle 1 skip 7 true z=\"a\nb\" 名 前=.offset a=1"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDiagnosticsPrint(t *testing.T) {
	got := problems(t, header+"where = '.offset > 1122'\n\"\\u001b[2J\" = 1\n[select]\n\"名\" = '\"日本\" + .paylod'\n").Error()
	want := `a.toml:4:18: ‵where‵ cannot order values
  where = '.offset > 1122'
                   ^
  To limit offsets, use start_offset, or --from on ‵cindex run‵. With version = 2 this is allowed.

a.toml:5:1: unknown key ‵\x1b[2J‵
  "\u001b[2J" = 1
  ^
  Use one of: version, name, renamed_from, source, each, where, select, on_error, start_offset, from, indexes, retention, rollups, relations, readers, allow.

a.toml:7:15: warning: ‵.paylod‵ is not a field of lifecycle records
  "名" = '"日本" + .paylod'
                   ^
  Did you mean ‵.payload‵?`
	if got != strings.ReplaceAll(want, "‵", "`") {
		t.Errorf("got\n%s", got)
	}
}

func TestOnlyPathsFromTheRecordAreWarnedOf(t *testing.T) {
	f, err := grammar.Parse("a.toml", []byte(header+"[select]\na = '[.payload | .x, map(.y)], (try .z catch .w), any(.payload[]; .v)'"))
	if err != nil || len(f.Warnings) != 1 || !strings.Contains(f.Warnings[0].Message, "`.z`") {
		t.Errorf("got %v and %v, want one warning, about .z", f, err)
	}
}

func TestCallersCanPlaceDiagnostics(t *testing.T) {
	f, err := grammar.Parse("a.toml", []byte(header+"[select]\n  sum = '1 + 2'"))
	if err != nil {
		t.Fatal(err)
	}
	sum := f.Columns[0].Expression
	for want, got := range map[string]grammar.Diagnostic{
		"a.toml:5:12: at 1":        sum.ErrorAt(sum.Tree, "at %d", 1),
		"a.toml:5:3: warning: odd": f.ErrorAtColumn("sum", "odd").AsWarning(),
		"a.toml:2:1: bad":          f.ErrorAtKey("source", "bad"),
		"a.toml: absent":           f.Where.ErrorAt(f.Where.Tree, "absent"),
	} {
		if first, _, _ := strings.Cut(got.String(), "\n"); first != want {
			t.Errorf("got %q, want %q", first, want)
		}
	}
}

func columns(count int) string {
	text := header + "[select]\n"
	for i := range count {
		text += fmt.Sprintf("c%d = '.payload.k%d'\n", i, i)
	}
	return text
}

func TestFileLimits(t *testing.T) {
	if f, err := grammar.Parse("a.toml", []byte(columns(500))); err != nil || f.Columns[10].Name != "c10" {
		t.Errorf("the most columns allowed: %v", err)
	}
	for text, want := range map[string]string{
		columns(501):                           "the limit is",
		strings.Repeat("#", 1<<20+1):           "larger than",
		"a = " + strings.Repeat("[", 500000):   "nests more than",
		"a = " + strings.Repeat("{a=", 300000): "nests more than",
		strings.Repeat("a.", 500000) + "a = 1": "nests more than",
		"\xff\xfen\x00":                        "not UTF-8",
	} {
		if got := problems(t, text).Error(); !strings.Contains(got, want) || len(got) > 1000 {
			t.Errorf("%.20q: got %.1000s, want %q", text, got, want)
		}
	}
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	path := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(path, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return path
}

func TestLoad(t *testing.T) {
	valid := header + oneColumn
	path := folder(t, map[string]string{"2.toml": valid, "1.toml": strings.Replace(valid, "'a'", "'z'", 1), "notes.md": "?", "._1.toml": "?"})
	if filters, err := grammar.Load(path); err != nil || len(filters) != 2 || filters[0].Name != "z" {
		t.Errorf("a folder gave %v, %v", filters, err)
	}
	if filters, err := grammar.Load(filepath.Join(path, "2.toml")); err != nil || len(filters) != 1 {
		t.Errorf("a file gave %v, %v", filters, err)
	}
	if filters, err := grammar.Load(t.TempDir()); err != nil || len(filters) != 0 {
		t.Errorf("an empty folder gave %v, %v", filters, err)
	}
	if _, err := grammar.Load(filepath.Join(path, "absent")); err == nil || !strings.Contains(err.Error(), "no such file") {
		t.Errorf("a missing path gave %v", err)
	}
}

func TestLoadReadsSubfolders(t *testing.T) {
	named := func(name string) string { return strings.Replace(header+oneColumn, "'a'", "'"+name+"'", 1) }
	top, elsewhere := folder(t, map[string]string{"top.toml": named("top")}), folder(t, map[string]string{"1.toml": named("linked")})
	deep, hidden := filepath.Join(top, "a", "b.toml"), filepath.Join(top, ".git")
	if err := errors.Join(
		os.MkdirAll(deep, 0o750), os.WriteFile(filepath.Join(deep, "1.toml"), []byte(named("deep")), 0o600),
		os.Mkdir(hidden, 0o750), os.WriteFile(filepath.Join(hidden, "1.toml"), []byte("?"), 0o600),
		os.Symlink(top, filepath.Join(deep, "loop")), os.Symlink(elsewhere, filepath.Join(top, "link")),
	); err != nil {
		t.Fatal(err)
	}
	filters, err := grammar.Load(top)
	var names []string
	for _, filter := range filters {
		names = append(names, filter.Name)
	}
	if got := strings.Join(names, " "); err != nil || got != "deep linked top" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLoadReportsEveryFile(t *testing.T) {
	_, err := grammar.Load(folder(t, map[string]string{"1.toml": header + "[select]\nx = 'env, now'", "2.toml": header + oneColumn, "3.toml": "="}))
	found, _ := errors.AsType[grammar.Diagnostics](err)
	if len(found) != 4 || !strings.Contains(found[2].Message, "already used by") {
		t.Errorf("want two calls, a duplicate name and invalid TOML, got\n%v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(header + "where = '.offset == 1'\n" + oneColumn)
	f.Add(header + "select = { a = \"\\u00e9 \\\"\", 'b' = '''\n1 +''' }")
	f.Add(header + "[[select]]\na.b = [{c = \"\"\"x\\\n y\"\"\"\"}]")
	f.Add(everyKey)
	for _, where := range version2Wheres {
		f.Add(header2 + "where = '" + where + "'\n" + oneColumn)
	}
	f.Fuzz(func(t *testing.T, text string) {
		filter, err := grammar.Parse("a.toml", []byte(text))
		if err == nil {
			checkStoredWhere(t, filter)
		}
		if err == nil && (filter.Name == "" || len(filter.Columns) == 0) {
			t.Errorf("an incomplete filter loaded: %+v", filter)
		}
		if err != nil && strings.ContainsAny(err.Error(), "\x00\x1b\r") {
			t.Errorf("a control character is in %q", err)
		}
	})
}

func TestLoadTellsAConfigurationFromAFilter(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "cinder.toml"), []byte("pqs_url = 'postgres://u:secret@db/pqs'"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := grammar.Load(folder)
	if err == nil || !strings.Contains(err.Error(), "is not a filter") || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func TestCarriageReturnsAloneAreNamed(t *testing.T) {
	for _, first := range []string{"", "# mine\n"} {
		if found := problems(t, strings.ReplaceAll(first+header+oneColumn, "\n", "\r")); !strings.Contains(found.Error(), "CR alone") {
			t.Error(found)
		}
	}
}
