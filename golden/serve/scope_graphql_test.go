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
		Count       string
		Group       struct{ Amount string }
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

func (q question) arguments() string {
	arguments := fmt.Sprintf(`filter: {amount: {gte: "%d"}}`, q.least)
	if q.byTime {
		arguments += fmt.Sprintf(", asOfTime: %q", q.time())
	} else if q.asOf != 0 {
		arguments += fmt.Sprintf(", asOf: %d", q.asOf)
	}
	return arguments
}

func (f graphFace) totals(t *testing.T, q question) (rows []string) {
	for _, node := range f.ask(t, fmt.Sprintf("%sTotals(%s, groupBy: {amount: true}) {nodes {group {amount} count}}", q.index, q.arguments())).Nodes {
		rows = append(rows, node.Group.Amount+"|"+node.Count)
	}
	return rows
}

func (f graphFace) used(t *testing.T, least int) (ids []string) {
	for _, note := range f.ask(t, fmt.Sprintf("notes(filter: {uses: {any: {amount: {gte: %d}}}}) {nodes {key: id}}", least)).Nodes {
		ids = append(ids, note.Key)
	}
	return ids
}

func (f graphFace) answer(t *testing.T, q question) (rows []string) {
	arguments := fmt.Sprintf(`first: 8, %s, orderBy: {amount: %s}`, q.arguments(), map[bool]string{false: "ASC", true: "DESC"}[q.descending])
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
