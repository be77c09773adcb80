package query

import (
	"encoding/json"
	"errors"
	"testing"
)

func TestScopeBoundsDocumentsAndCount(t *testing.T) {
	reader := notes(t)
	request := parsed(t, `{"fields": ["_offset"], "count": true, "filter": {"$or": [{"_offset": {"$lt": 3}}, {"_offset": 3}]}}`)
	for _, c := range []struct {
		scope     Scope
		documents string
		count     string
	}{
		{Scope{}, ``, "0"},
		{Parties(), ``, "0"},
		{Parties("nobody"), ``, "0"},
		{Parties("alice"), `{"_offset":1},{"_offset":2}`, "2"},
		{Parties("nobody", `b"o,b`), `{"_offset":2}`, "1"},
		{Everything(), `{"_offset":1},{"_offset":2},{"_offset":3}`, "3"},
	} {
		page, err := reader.Read(t.Context(), c.scope, "notes", request)
		check(t, err)
		want := `{"documents":[` + c.documents + `],"next":null,"offset":20000,"history_from":null,"state":"live","time":null,"rejected":0,"count":` + c.count + "}\n"
		if got := string(page.JSON()); got != want {
			t.Errorf("scope %+v: got %s, want %s", c.scope, got, want)
		}
	}
}

func TestLatePagesSeek(t *testing.T) {
	reader := notes(t)
	for _, sort := range []string{`[]`, `["-_offset"]`, `["amount"]`, `["-amount"]`, `["-amount", "owner"]`} {
		request := parsed(t, `{"limit": 1000, "fields": ["owner"], "sort": `+sort+`}`)
		for range 10 {
			page, err := reader.Read(t.Context(), Everything(), "notes", request)
			check(t, err)
			request.After = page.Next
		}
		request.Limit = 10
		if read := explained(t, reader, Everything(), "notes", request).of("notes").rows; read < 11 || read > 100 {
			t.Errorf("sort %s: a page of 10 from the middle read %v rows", sort, read)
		}
	}
}

func TestLargePagesEndEarly(t *testing.T) {
	reader := notes(t)
	execute(t, reader, "UPDATE "+internalName(indexOf(t, reader, "notes").Objects.Table)+" SET owner = repeat('x', 9 << 20) WHERE _offset <= 3")
	request := parsed(t, `{"filter": {"_offset": {"$lte": 5}}}`)
	for _, want := range []int{2, 3} {
		page, err := reader.Read(t.Context(), Everything(), "notes", request)
		check(t, err)
		if request.After = page.Next; len(page.Documents) != want {
			t.Fatalf("got %d documents, want %d", len(page.Documents), want)
		}
	}
}

// FuzzRequest holds that any body gets a page or a refusal, and never an error from PostgreSQL.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{
		``, `[]`, `{"limit":1e3}`, `{"after":"e30"}`, `{"a":1,"a":2}`, `{"filter":{"owner":"\u0000"}}`,
		`{"filter":{"$or":[{"amount":{"$gt":"1.5e2","$ne":null}},{"even":{"$in":[true,null]}}]},"count":true}`,
		`{"filter":{"body.n":{"$in":[1,"2","x",{"a":[1e5]},"0000-02-29T00:00:00+23:00"]},"_readers":["a"]}}`,
		`{"filter":{"at":{"$lte":"9999-12-31T23:59:59.999999999-23:59"},"_node_id":{"$in":[1,1.5,"+2"]}}}`,
		`{"sort":["-body.n",{"field":"at","order":"desc"},{"amount":1}],"fields":["body.n\\.x","_readers"],"filter":{"_offset":7}}`,
		`{"include":{"alike":{"filter":{"body.n":{"$gt":1}},"sort":["-at"],"limit":1},"tally":{"fields":["tag.a"]}},"as_of":null}`,
	} {
		f.Add([]byte(seed))
	}
	reader := notes(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		request, err := Parse(body)
		var page *Page
		if err == nil {
			request.MinOffset = nil // It would only wait.
			page, err = reader.Read(t.Context(), Parties("alice"), "notes", request)
		}
		if _, refused := errors.AsType[*Refusal](err); refused {
			return
		}
		check(t, err)
		if !json.Valid(page.JSON()) || len(page.Documents) > 2 {
			t.Fatalf("alice, who reads two documents, got %s", page.JSON())
		}
	})
}
