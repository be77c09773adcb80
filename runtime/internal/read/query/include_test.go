package query

import (
	"strings"
	"testing"
)

func TestScopeBoundsIncludedDocuments(t *testing.T) {
	reader := notes(t)
	request := parsed(t, `{"fields": ["_offset"], "limit": 1, "include": {
		"alike": {"fields": ["_offset"], "limit": 2}, "tally": {"fields": ["even"], "limit": 1}}}`)
	for want, scope := range map[string]Scope{
		`{"_offset":1,"alike":[{"_offset":1}],"tally":[]}`:                                                            Parties("alice"),
		`{"_offset":1,"alike":[{"_offset":1},{"_offset":3}],"tally":[{"even":false}],"_truncated":["alike","tally"]}`: Everything(),
	} {
		page, err := reader.Read(t.Context(), scope, "notes", request)
		check(t, err)
		if got := string(page.Documents[0]); got != want {
			t.Errorf("scope %+v: got %s, want %s", scope, got, want)
		}
	}
}

func TestIncludeFollowsItsTarget(t *testing.T) {
	reader := notes(t)
	request := parsed(t, `{"limit": 1, "include": {"tally": {"fields": ["n"], "sort": ["n"], "limit": 1}}}`)
	_, err := reader.Read(t.Context(), Everything(), "notes", request)
	check(t, err)
	// A generation with no cursor gives way to the next at once.
	execute(t, reader, `UPDATE cindex_internal.generations SET "offset" = NULL WHERE index_name = 'tags'; SELECT cindex_internal.rebuild('tags');
		INSERT INTO `+internalName(indexOf(t, reader, "tags").Objects.All)+` (_generation, _offset, _node_id, _contract_id, _template_fqn, _readers, _observers, even, weight)
		SELECT generation, 1, 0, 'c', 'app:Main:Note', '{}', '{}', false, -1 FROM cindex_internal.served WHERE name = 'tags';
		SELECT cindex_internal.move(generation, 'live') FROM cindex_internal.served WHERE name = 'tags'`)
	page, err := reader.Read(t.Context(), Everything(), "notes", request)
	check(t, err)
	if got := string(page.Documents[0]); !strings.Contains(got, `"tally":[{"n":"-1"}]`) {
		t.Errorf("got %s", got)
	}
}

func TestRollupPagesHoldEachGroupOnce(t *testing.T) {
	reader := notes(t)
	for _, sort := range []string{`[]`, `["tag"]`, `["-tag"]`, `["-even"]`, `["even", "-tag"]`} {
		request, seen := parsed(t, `{"limit": 2, "sort": `+sort+`}`), map[string]bool{}
		for more := true; more; more = request.After != "" {
			page, err := reader.Read(t.Context(), Everything(), "tallies", request)
			check(t, err)
			for _, document := range page.Documents {
				if seen[string(document)] {
					t.Fatalf("sort %s: %s came twice", sort, document)
				}
				seen[string(document)] = true
			}
			request.After = page.Next
		}
		if len(seen) != 63 {
			t.Errorf("sort %s: got %d of 63 groups", sort, len(seen))
		}
	}
}
