package trial

import (
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/grammar"
)

func read(t *testing.T, name, text string) []Object {
	t.Helper()
	objects, err := ReadObjects(strings.NewReader(text), name)
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func TestReadObjectsKnowsItsLines(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "",
		"\uFEFF{}\n\n{\n}{}":    "f:1 f:3 f:4",
		"[\n{},\n\n{}]":         "f:2 f:4",
		"{}\n7":                 "f:2: expected a JSON object",
		"{}\n{\"a\":\n}":        "f:2: what starts on this line is not valid JSON",
		"[{}]\n{}":              "f:2: unexpected text",
		"{}\n{\"a\": \"\xff\"}": "f:2: the text is not UTF-8",
	} {
		objects, err := ReadObjects(strings.NewReader(text), "f")
		var places []string
		for _, object := range objects {
			places = append(places, object.Place)
		}
		if got := strings.Join(places, " "); err == nil && got != want || err != nil && (want == "" || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%q: %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestDifferences(t *testing.T) {
	const one, two, three = `{"_offset":1}`, `{"_offset":2}`, `{"_offset":3}`
	for _, c := range []struct{ want, got, found string }{
		{`{"a":1.50,"b":{"x":1,"y":[1e2]}}`, `{"b":{"y":[100],"x":1},"a":1.5}`, ""},
		{`{"a":9007199254740993}`, `{"a":9007199254740992}`, "w:1: the document of g:1 differs\n  - \"a\": 9007199254740993\n  + \"a\": 9007199254740992"},
		{`{"a":null}`, `{}`, "w:1: the document of g:1 differs\n  - \"a\": null"},
		{one + two + three, one + three, "w:1: no record gave this document\n  - " + two},
		{two + three, one + two + three, "g:1: this record gave a document that is not expected\n  + " + one},
	} {
		if found := strings.Join(Result{Documents: read(t, "g", c.got)}.Differences(read(t, "w", c.want)), "\n"); found != c.found {
			t.Errorf("%s against %s:\n%s", c.want, c.got, found)
		}
	}
}

func TestEachSourceTakesItsOwnRecords(t *testing.T) {
	records := read(t, "r", `{"contract_id":"ended","event_type":"created"}
		{"contract_id":"ended","event_type":"archived"}
		{"contract_id":"open","event_type":"created"}
		{"contract_id":"divulged","event_type":"created","divulged_only":true}`)
	for source, want := range map[grammar.Source][]string{
		grammar.SourceLifecycle: {"r:1", "r:2", "r:3", "r:4"},
		grammar.SourceCreates:   {"r:1", "r:3", "r:4"},
		grammar.SourceArchives:  {"r:2"},
		grammar.SourceActive:    {"r:3"},
	} {
		var got []string
		p := newPreselector(&grammar.Filter{Source: source}, records)
		for _, record := range records {
			if p.inSource(record.Members) {
				got = append(got, record.Place)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", source, got, want)
		}
	}
}
