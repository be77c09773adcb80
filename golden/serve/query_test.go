package serve_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestFilters(t *testing.T) {
	_, server := notes(t)
	for _, c := range [][2]string{
		{`{}`, "a b c d e"},
		{`{"owner": "alice", "units": 0}`, "d"},
		{`{"owner": {"$lt": "alice"}}`, "b"},
		{`{"$or": [{"mine": true}, {"$and": [{"owner": "eve"}, {"amount": 0}]}]}`, "a d e"},
		{`{"amount": {"$gt": "9.5"}}`, "b c"},
		{`{"amount": {"$gte": 9.5, "$lte": "1e1"}}`, "a b"},
		{`{"amount": 1234567890123456789012345678.0000000001}`, "c"},
		{`{"amount": "1234567890123456789012345678.0000000002"}`, ""},
		{`{"units": 9007199254740993}`, "a"},
		{`{"units": 9007199254740992}`, ""},
		{`{"units": {"$gt": 1.5, "$lt": 1e30}}`, "a b"},
		{`{"units": {"$in": ["2", -3, 0.5]}}`, "b c"},
		{`{"owner": {"$in": []}}`, ""},
		{`{"owner": {"$in": ["NULL", "a\"\\,{", "eve"]}}`, "e"},
		{`{"at": "2026-03-01T15:00:00+05:00"}`, "b"},
		{`{"at": {"$lt": "0001-01-01T00:00:00Z"}}`, "c"},
		{`{"at": {"$in": ["0000-02-29T00:00:00Z", "2026-03-01T07:00:00Z"]}}`, "c d"},
		{`{"_archived_at_offset": {"$ne": 30}}`, "a c d e"},
		{`{"_archived_at_offset": {"$ne": null}}`, "b"},
		{`{"_readers": "olive"}`, "a"},
		{`{"_readers": {"$ne": "alice"}}`, "e"},
		{`{"_readers": {"$in": ["olive", "eve"]}}`, "a e"},
		{`{"_observers": ["olive"]}`, "a"},
		{`{"body": null}`, "e"},
		{`{"body.n": {"$gt": "9.6"}}`, "b"},
		{`{"body.n": {"$lt": 10}}`, "a"},
		{`{"body.n": "9.5"}`, "a"},
		{`{"body.n": {"$gte": "m"}}`, "c"},
		{`{"body.n": {"$ne": 10}}`, "a c d e"},
		{`{"body.n": {"$in": [null, "many", "10.0"]}}`, "b c d e"},
		{`{"body.n": {"$exists": false}}`, "d e"},
		{`{"body.id": "007"}`, "b"},
		{`{"body.id": "7"}`, "c"},
		{`{"body.t": {"$gt": "2026-03-01T11:00:00+01:00"}}`, "a"},
		{`{"body.t": {"$lte": "2026-03-01T10:00:00.000Z"}}`, "b c"},
		{`{"body.a\\.b.1": "<é>"}`, "a"},
		{`{"body.a\\.b": [1.0, "<é>"]}`, "a"},
		{`{"body.shadowed": "inner"}`, ""},
		{`{"body.shadowed": "2"}`, "b"},
		{`{"x\"; --": "carol", "xmin": -3}`, "c"},
	} {
		page := server.Query("notes", `{"sort": ["_contract_id"], "count": true, "filter": `+c[0]+`}`)
		if ids(page) != c[1] || int(*page.Count) != len(page.Documents) {
			t.Errorf("%s: got %q and count %d, want %q", c[0], ids(page), *page.Count, c[1])
		}
	}
	for _, c := range [][2]string{
		{``, "a c d e b"},
		{"\uFEFF{\"after\": null}\r\n", "a c d e b"},
		{`{"live": true}`, "a c d"},
		{`{"sort": {"owner": 1, "amount": 1}}`, "b d a c e"},
		{`{"sort": ["owner", {"field": "amount", "order": "desc"}]}`, "b a d c e"},
		{`{"sort": [{"at": -1}], "limit": 2}`, "e a"},
		{`{"sort": ["-body.n"]}`, "b a c e d"},
	} {
		if got := ids(server.Query("notes", c[0])); got != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
}

func TestSpelling(t *testing.T) {
	_, server := notes(t)
	whole := server.Post("/query/notes", `{"filter": {"_contract_id": "a"}}`).Body
	columns := `,"owner":"alice","amount":"9.5000000000","units":"9007199254740993","at":"2026-03-01T10:00:00.500000Z","mine":true,` +
		`"body":{"n":"9.50","t":"2026-03-01T10:00:00.5Z","a.b":[1,"<é>"],"shadowed":"inner"},"body.shadowed":"9007199254740993",` +
		`"x\"; --":"alice","xmin":"9007199254740993"}],"next":null,"offset":30,"history_from":null,"state":"live","time":"2026-01-01T00:00:30.000000Z","rejected":0}` + "\n"
	if !strings.HasPrefix(whole, `{"documents":[{"_`) || !strings.HasSuffix(whole, columns) {
		t.Errorf("got %s\nwant reserved columns, then %s", whole, columns)
	}
	got := server.Post("/query/notes", `{"filter": {"_contract_id": "c"}, "fields": ["at", "amount", "body.n", "_archived_at_offset", "_readers", "_observers"]}`).Body
	want := `{"documents":[{"at":"0000-02-29T00:00:00.000000Z","amount":"1234567890123456789012345678.0000000001","body.n":"many",` +
		`"_archived_at_offset":null,"_readers":["alice"],"_observers":[]}],"next":null,"offset":30,"history_from":null,"state":"live","time":"2026-01-01T00:00:30.000000Z","rejected":0}` + "\n"
	if got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	_, server := notes(t)
	byOwner := *server.Query("notes", `{"sort": ["owner"], "limit": 1}`).Next
	for _, c := range [][3]string{
		{`{"filter": `, "invalid_request", "not valid JSON"},
		{`{} {}`, "invalid_request", "goes on"},
		{`[]`, "invalid_request", "an array"},
		{"{\"filter\": {\"owner\": \"\xff\"}}", "invalid_request", "UTF-8"},
		{`{"filtre": {}}`, "invalid_request", "filtre"},
		{`{"filter": {"owner": "a", "owner": "b"}}`, "invalid_request", `"owner" appears twice`},
		{`{"filter": {"owner": "a\u0000"}}`, "invalid_request", "NUL"},
		{`{"filter": {"$or": []}}`, "invalid_request", "$or"},
		{`{"filter": {"onwer": 1}}`, "unknown_field", "onwer"},
		{`{"filter": {"owner.name": 1}}`, "unknown_field", "only a jsonb column"},
		{`{"sort": {"size": 1}}`, "unknown_field", "size"},
		{`{"fields": ["_generation"]}`, "unknown_field", "_generation"},
		{`{"filter": {"owner": {"$regex": "a"}}}`, "unknown_operator", "$regex"},
		{`{"filter": {"$nor": []}}`, "unknown_operator", "$nor"},
		{`{"filter": {"amount": "NaN"}}`, "invalid_operand", "NaN"},
		{`{"filter": {"amount": {"$gt": 1e999999999999999999999}}}`, "invalid_operand", "exponent"},
		{`{"filter": {"body": [1e999999]}}`, "invalid_operand", "exponent"},
		{`{"filter": {"amount": {"$gt": null}}}`, "invalid_operand", "$gt"},
		{`{"filter": {"at": {"$gt": "yesterday"}}}`, "invalid_operand", "yesterday"},
		{`{"filter": {"owner": 1}}`, "invalid_operand", "owner"},
		{`{"filter": {"owner": {"$in": "a"}}}`, "invalid_operand", "$in"},
		{`{"filter": {"owner": {"$exists": 1}}}`, "invalid_operand", "$exists"},
		{`{"filter": {"_readers": {"$gt": "a"}}}`, "invalid_operand", "_readers"},
		{`{"sort": {"owner": 2}}`, "invalid_request", "owner"},
		{`{"sort": ["owner", "-owner"]}`, "invalid_request", "twice"},
		{`{"min_offset": -1}`, "invalid_request", "min_offset"},
		{`{"limit": 0}`, "limit_exceeded", "limit"},
		{`{"limit": 1001}`, "limit_exceeded", "1000"},
		{`{"filter": {"units": {"$in": [` + strings.Repeat("1,", 1000) + `1]}}}`, "limit_exceeded", "$in"},
		{`{"filter": {"$or": [` + strings.Repeat(`{"units": 1},`, 256) + `{}]}}`, "limit_exceeded", "conditions"},
		{`{"filter": ` + strings.Repeat(`{"$or": [`, 17) + `{"units": 1}` + strings.Repeat(`]}`, 17) + `}`, "limit_exceeded", "16 deep"},
		{strings.Repeat("[", 100_000), "limit_exceeded", "64 deep"},
		{`{"as_of": -1}`, "invalid_request", "as_of"},
		{`{"include": ["x"]}`, "unknown_relation", "has none"},
		{`{"after": "nonsense"}`, "invalid_cursor", "not a cursor"},
		{`{"after": "` + byOwner + `", "sort": ["-owner"]}`, "invalid_cursor", "another sort"},
	} {
		expectProblem(t, server.Post("/query/notes", c[0]), http.StatusBadRequest, c[1], c[2])
	}
	expectProblem(t, server.Post("/query/reads", `{"live": true}`), 400, "invalid_request", "live")
	expectProblem(t, server.Post("/query/reads", `{"after": "`+byOwner+`"}`), 400, "invalid_cursor", "notes")
	expectProblem(t, server.Post("/query/notes?limit=1", `{}`), 400, "invalid_request", "URL")
	expectProblem(t, server.Post("/query/nots", `{}`), 404, "unknown_index", "nots")
	expectProblem(t, server.Post("/query/a%00", `{}`), 404, "unknown_index", `a\x00`)
	expectProblem(t, server.Get("/v2"), 404, "not_found", "/v2")
	expectProblem(t, server.Do("PUT", "/query/notes", "", nil), 405, "method_not_allowed", "POST")
	expectProblem(t, server.Post("/query/notes", strings.Repeat(" ", 1<<20+1)), 413, "limit_exceeded", "body")
}
