package views_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

type event struct {
	ID, Kind, Key, Reason string
	Offset                int64
	Parties               []string
	Document              json.RawMessage
}

// A mirror does what the manual asks of one who receives the events of a view or a rollup.
type mirror struct {
	cursor string
	seen   map[string]event
	rows   map[string]string
}

func newMirror() *mirror { return &mirror{seen: map[string]event{}, rows: map[string]string{}} }

func (m *mirror) apply(t *testing.T, e event) {
	t.Helper()
	if first, known := m.seen[e.ID]; known {
		if string(first.Document) != string(e.Document) {
			t.Errorf("the id %s names two events: %s and %s", e.ID, first.Document, e.Document)
		}
		return
	}
	switch m.seen[e.ID] = e; e.Kind {
	case "upserted":
		m.rows[e.Key] = string(e.Document)
	case "deleted":
		delete(m.rows, e.Key)
	default:
		clear(m.rows)
	}
}

// follow applies the events that are new, and returns them as "KIND DOCUMENT", with single quotes.
func (m *mirror) follow(t *testing.T, s *harness.Server, parameters string) (spelt []string) {
	t.Helper()
	for {
		var page struct {
			Events       []event
			Next, Cursor string
		}
		response := s.Get("/v1/events?limit=20&" + parameters + "&after=" + m.cursor)
		if err := json.Unmarshal([]byte(response.Body), &page); err != nil || response.Status != http.StatusOK {
			t.Fatalf("%s: %d %s", parameters, response.Status, response.Body)
		}
		for _, e := range page.Events {
			m.apply(t, e)
			spelt = append(spelt, e.String())
		}
		if m.cursor = page.Cursor; page.Next == "" {
			return spelt
		}
	}
}

func (e event) String() string {
	return strings.TrimSpace(fmt.Sprint(e.Kind, " ", strings.ReplaceAll(string(e.Document), `"`, "'"), " ", e.Reason))
}

func (m *mirror) documents() []string { return slices.Sorted(maps.Values(m.rows)) }

// documents reads every page of a view, and returns the JSON of each row. If that fails, it returns the answer.
func documents(s *harness.Server, name string) (all []string) {
	for body := `{"limit": 7}`; ; {
		var page struct {
			Documents []json.RawMessage
			Next      string
		}
		response := s.Post("/query/"+name, body)
		if json.Unmarshal([]byte(response.Body), &page) != nil || response.Status != http.StatusOK {
			return []string{response.Body}
		}
		for _, document := range page.Documents {
			all = append(all, string(document))
		}
		if body = fmt.Sprintf(`{"limit": 7, "after": %q}`, page.Next); page.Next == "" {
			return all
		}
	}
}

// rowsOf spells flat documents as a session spells rows.
func rowsOf(documents []string) (rows []string) {
	for _, document := range documents {
		var values []string
		for member := range strings.SplitSeq(strings.Trim(document, "{}"), ",") {
			_, value, _ := strings.Cut(member, ":")
			values = append(values, strings.NewReplacer("null", "NULL", "true", "t", "false", "f", `"`, "").Replace(value))
		}
		rows = append(rows, strings.Join(values, "|"))
	}
	return rows
}
