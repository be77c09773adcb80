package serve_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// face is one way for a viewer to read. Its methods answer as the model's do, but the rows in any order.
type face interface {
	answer(t *testing.T, q question) []string
	totals(t *testing.T, q question) []string
	used(t *testing.T, least int) []string
	related(t *testing.T) []string
	rejects(t *testing.T) []string
}

func facesOf(p *harness.Project, server *harness.Server, v viewer) map[string]face {
	client := server.As(v.parties...)
	if v.auditor {
		client = server.AsAuditor(v.parties...)
	}
	return map[string]face{"SQL": sqlFace{p.PartyRole(v.auditor, v.parties...)}, "HTTP": httpFace{client}, "GraphQL": graphFace{httpFace{client}}, "export": exportFace{httpFace{client}}}
}

type sqlFace struct{ *harness.Session }

func (q question) sql() string {
	from := q.index
	if q.byTime {
		from = fmt.Sprintf("%s_as_of(offset_at('%s'))", q.index, q.time())
	} else if q.asOf != 0 {
		from = fmt.Sprintf("%s_as_of(%d)", q.index, q.asOf)
	}
	return fmt.Sprintf("FROM %s WHERE amount >= %d", from, q.least)
}

func (f sqlFace) answer(_ *testing.T, q question) []string {
	return f.Rows("SELECT " + q.key() + ", amount " + q.sql())
}

func (f sqlFace) totals(_ *testing.T, q question) []string {
	return f.Rows("SELECT amount, count(*) " + q.sql() + " GROUP BY 1")
}

func (f sqlFace) used(_ *testing.T, least int) []string {
	return f.Rows("SELECT id FROM notes WHERE id IN (SELECT target FROM uses WHERE amount >= $1)", least)
}

func (f sqlFace) related(*testing.T) []string {
	return f.Rows("SELECT n.id, coalesce(min(u.id), ''), (count(u.id) > 1)::text FROM notes AS n LEFT JOIN uses AS u ON u.target = n.id GROUP BY 1")
}

func (f sqlFace) rejects(*testing.T) []string { return f.Rows(`SELECT "offset" FROM _rejects`) }

type httpFace struct{ *harness.Server }

func (q question) request() map[string]any {
	request := map[string]any{"sort": []string{"amount"}, "filter": map[string]any{"amount": map[string]int{"$gte": q.least}}}
	if q.descending {
		request["sort"] = []string{"-amount"}
	}
	if q.byTime {
		request["as_of"] = q.time()
	} else if q.asOf != 0 {
		request["as_of"] = q.asOf
	}
	return request
}

func (q question) totalsRequest() map[string]any {
	request := q.request()
	request["group_by"], request["values"] = []string{"amount"}, map[string]string{"rows": "count()"}
	return request
}

func (f httpFace) totals(t *testing.T, q question) (rows []string) {
	for _, group := range f.Query(q.index, encode(t, q.totalsRequest())).Documents {
		rows = append(rows, fmt.Sprintf("%s|%s", group["amount"], group["rows"]))
	}
	return rows
}

const usedNotes = `{"fields": ["id"], "filter": {"uses": {"$any": {"amount": {"$gte": %d}}}}}`

func (f httpFace) used(_ *testing.T, least int) (ids []string) {
	for _, note := range f.Query("notes", fmt.Sprintf(usedNotes, least)).Documents {
		ids = append(ids, fmt.Sprint(note["id"]))
	}
	return ids
}

// answer counts on the first page only, since pages without a count are planned in another way.
func (f httpFace) answer(t *testing.T, q question) (rows []string) {
	request := q.request()
	request["limit"], request["count"] = 4, true
	var count int64
	for {
		body, _ := json.Marshal(request)
		page := f.Query(q.index, string(body))
		for _, document := range page.Documents {
			rows = append(rows, fmt.Sprintf("%s|%s", document[q.key()], document["amount"]))
		}
		if page.Count != nil {
			count = *page.Count
		}
		if page.Next == nil {
			break
		}
		request["after"], request["count"] = *page.Next, false
	}
	if count != int64(len(rows)) {
		t.Errorf("%+v: the count is %d, and the pages hold %d", q, count, len(rows))
	}
	return rows
}

func (f httpFace) related(*testing.T) (rows []string) {
	for _, note := range f.Query("notes", `{"include": {"uses": {"limit": 1}}}`).Documents {
		var first any = ""
		for _, use := range note["uses"].([]any) {
			first = use.(map[string]any)["id"]
		}
		rows = append(rows, fmt.Sprintf("%s|%s|%t", note["id"], first, note["_truncated"] != nil))
	}
	return rows
}

func (f httpFace) rejects(t *testing.T) (offsets []string) {
	for path := "/v1/rejects?limit=2"; ; {
		var page harness.Page
		if response := f.Get(path); response.Status != http.StatusOK || json.Unmarshal([]byte(response.Body), &page) != nil {
			t.Errorf("GET %s: %+v", path, response)
		}
		for _, reject := range page.Documents {
			offsets = append(offsets, fmt.Sprint(reject["offset"]))
		}
		if page.Next == nil {
			return offsets
		}
		path = "/v1/rejects?limit=2&after=" + *page.Next
	}
}

// exportFace reads what no export has as httpFace does.
type exportFace struct{ httpFace }

func (f exportFace) export(t *testing.T, index, request string) (rows []string) {
	response := f.Do(http.MethodPost, "/query/"+index, request, http.Header{"Accept": {"text/csv"}})
	records, err := csv.NewReader(strings.NewReader(response.Body)).ReadAll()
	if err != nil || response.Header.Get("Cindex-Count") != fmt.Sprint(len(records)-1) {
		t.Fatalf("%s: %+v, %v", request, response, err)
	}
	for _, record := range records[1:] {
		rows = append(rows, strings.Join(record, "|"))
	}
	return rows
}

func (f exportFace) answer(t *testing.T, q question) []string {
	request := q.request()
	request["fields"] = []string{q.key(), "amount"}
	return f.export(t, q.index, encode(t, request))
}

func (f exportFace) totals(t *testing.T, q question) []string {
	return f.export(t, q.index, encode(t, q.totalsRequest()))
}

func (f exportFace) used(t *testing.T, least int) []string {
	return f.export(t, "notes", fmt.Sprintf(usedNotes, least))
}
