package serve_test

import (
	"encoding/json"
	"fmt"
	"testing"
)

// graphFace reads rejects as httpFace does, since GraphQL has none.
type graphFace struct{ httpFace }

type connection struct {
	TotalCount string
	Nodes      []struct {
		Key, Amount string
		Uses        connection
	}
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

func (f graphFace) ask(t *testing.T, field string) connection {
	body, _ := json.Marshal(map[string]string{"query": "{page: " + field + "}"})
	var answer struct {
		Data   struct{ Page connection }
		Errors []any
	}
	if response := f.Post("/graphql", string(body)); json.Unmarshal([]byte(response.Body), &answer) != nil || answer.Errors != nil {
		t.Fatalf("%s: %s", field, response.Body)
	}
	return answer.Data.Page
}

func (f graphFace) answer(t *testing.T, q question) (rows []string) {
	arguments := fmt.Sprintf(`first: 8, filter: {amount: {gte: "%d"}}, orderBy: {amount: %s}`, q.least, map[bool]string{false: "ASC", true: "DESC"}[q.descending])
	if q.asOf != 0 {
		arguments += fmt.Sprintf(", asOf: %d", q.asOf)
	}
	for after := ""; ; {
		page := f.ask(t, fmt.Sprintf("%s(%s%s) {totalCount nodes {key: %s amount} pageInfo {hasNextPage endCursor}}", q.index, arguments, after, q.key()))
		for _, node := range page.Nodes {
			rows = append(rows, node.Key+"|"+node.Amount)
		}
		if !page.PageInfo.HasNextPage {
			if page.TotalCount != fmt.Sprint(len(rows)) {
				t.Errorf("%+v: the count is %s, and the pages hold %d", q, page.TotalCount, len(rows))
			}
			return rows
		}
		after = fmt.Sprintf(", after: %q", page.PageInfo.EndCursor)
	}
}

func (f graphFace) related(t *testing.T) (rows []string) {
	for _, note := range f.ask(t, "notes(first: 60) {nodes {key: id uses(first: 2) {nodes {key: id}}}}").Nodes {
		first := ""
		if len(note.Uses.Nodes) > 0 {
			first = note.Uses.Nodes[0].Key
		}
		rows = append(rows, fmt.Sprintf("%s|%s|%t", note.Key, first, len(note.Uses.Nodes) > 1))
	}
	return rows
}
