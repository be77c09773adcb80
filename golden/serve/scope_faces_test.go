package serve_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// face is one way for a viewer to read. Its methods answer as the model's do, but the rows in any order.
type face interface {
	answer(t *testing.T, q question) []string
	related(t *testing.T) []string
	rejects(t *testing.T) []string
}

func facesOf(p *harness.Project, server *harness.Server, v viewer) map[string]face {
	client := server.As(v.parties...)
	if v.auditor {
		client = server.AsAuditor(v.parties...)
	}
	return map[string]face{"SQL": sqlFace{p.PartyRole(v.auditor, v.parties...)}, "HTTP": httpFace{client}, "GraphQL": graphFace{httpFace{client}}}
}

type sqlFace struct{ *harness.Session }

func (f sqlFace) answer(_ *testing.T, q question) []string {
	from := q.index
	if q.asOf != 0 {
		from = fmt.Sprintf("%s_as_of(%d)", q.index, q.asOf)
	}
	return f.Rows(fmt.Sprintf("SELECT %s, amount FROM %s WHERE amount >= %d", q.key(), from, q.least))
}

func (f sqlFace) related(*testing.T) []string {
	return f.Rows("SELECT n.id, coalesce(min(u.id), ''), (count(u.id) > 1)::text FROM notes AS n LEFT JOIN uses AS u ON u.target = n.id GROUP BY 1")
}

func (f sqlFace) rejects(*testing.T) []string { return f.Rows(`SELECT "offset" FROM _rejects`) }

type httpFace struct{ *harness.Server }

// answer counts on the first page only, since pages without a count are planned in another way.
func (f httpFace) answer(t *testing.T, q question) (rows []string) {
	request := map[string]any{"limit": 4, "count": true, "sort": []string{"amount"}, "filter": map[string]any{"amount": map[string]int{"$gte": q.least}}}
	if q.descending {
		request["sort"] = []string{"-amount"}
	}
	if q.asOf != 0 {
		request["as_of"] = q.asOf
	}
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
