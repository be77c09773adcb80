package tomlmap

import (
	"strings"
	"testing"
)

func TestPlaces(t *testing.T) {
	const text = `name = 'a = b' # where = 1
note = """
[fake]
"""
[select]
"a.b" = { expr = '.x', list = [{ deep = 1 }, 2], type = "text" }
c.d = true
`
	places, _, ok := Scan(text)
	if !ok {
		t.Fatal("stopped")
	}
	for path, want := range map[string][2]string{
		"name": {"name", "'a = b'"}, "select": {"select]", "select]"}, "select/a.b": {`"a.b"`, "{ expr"},
		"select/a.b/list/deep": {"deep", "1 }"}, "select/a.b/type": {"type", `"text"`}, "select/c/d": {"d = true", "true"},
	} {
		place, found := places.Find(strings.Split(path, "/")...)
		if !found || !strings.HasPrefix(text[place.Key:], want[0]) || !strings.HasPrefix(text[place.Value:], want[1]) {
			t.Errorf("%s: %+v, %t", path, place, found)
		}
	}
	for _, key := range []string{"where", "fake", "a"} {
		if _, found := places.Find(key); found {
			t.Errorf("%s, in a string or a comment, is taken for a key", key)
		}
	}
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]bool{
		"a = " + strings.Repeat("[", MaxDepth): true, "a = " + strings.Repeat("[", MaxDepth+1): false,
		strings.Repeat("a.", MaxDepth) + "a = 1": false, strings.Repeat("a", MaxPathBytes+1) + " = 1": false,
	} {
		if _, _, ok := Scan(text); ok != want {
			t.Errorf("%.50s: %t", text, ok)
		}
	}
}
