package serve_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const note = "app:Main:Note"

const notesFilter = `name = "notes"
source = "lifecycle"
version = 1
where = '.template_fqn == "app:Main:Note"'
[select]
owner = 'party(.payload.owner)'
amount = 'decimal(.payload.amount)'
units = 'int(.payload.units)'
at = 'time(.payload.at)'
mine = '.payload.owner == "alice"'
body = '.payload.body'
"body.shadowed" = '.payload.units'
'x"; --' = 'party(.payload.owner)'
xmin = 'int(.payload.units)'
`

const readsFilter = `name = "reads"
source = "exercises"
version = 1
where = '.choice_fqn == "app:Main:Note:Read"'
[select]
by = 'party(.argument.by)'
`

func create(id, owner, amount, units, at, body string) harness.Event {
	return harness.Create(note, id, fmt.Sprintf(`{"owner": %q, "amount": %q, "units": %q, "at": %q, "body": %s}`, owner, amount, units, at, body))
}

// notes serves the contracts a to e at offset 30, where b is archived and e is only divulged.
func notes(t *testing.T) (*harness.Project, *harness.Server) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(
		harness.Tx(10,
			create("a", "alice", "9.5000000000", "9007199254740993", "2026-03-01T10:00:00.5Z",
				`{"n": "9.50", "t": "2026-03-01T10:00:00.5Z", "shadowed": "inner", "a.b": [1, "<é>"]}`).ObservedBy("olive"),
			create("b", "Bob", "10.0", "2", "2026-03-01T10:00:00Z", `{"n": 10, "t": "2026-03-01T10:00:00Z", "id": "007"}`),
			create("c", "carol", "1234567890123456789012345678.0000000001", "-3", "0000-02-29T00:00:00Z", `{"n": "many", "t": "0000-02-29T00:00:00Z", "id": "7"}`),
			create("d", "alice", "-1", "0", "2026-03-01T12:00:00+05:00", `{"n": null, "t": "2026-02-30T00:00:00Z"}`),
		),
		harness.Tx(20, create("e", "eve", "0", "0", "2027-01-01T00:00:00Z", `null`).SignedBy("eve").WitnessedBy("alice")),
		harness.Tx(25, harness.Exercise(note, "Read", "a", `{"by": "olive"}`, `{}`)),
		harness.Tx(30, harness.Archive(note, "b")),
	)
	p.Install(notesFilter, readsFilter)
	p.Refresh()
	return p, p.Serve()
}

func ids(page harness.Page) string {
	var all []string
	for _, document := range page.Documents {
		all = append(all, document["_contract_id"].(string))
	}
	return strings.Join(all, " ")
}

func expectProblem(t *testing.T, response harness.Response, status int, code, mention string) {
	t.Helper()
	var problem struct {
		Status       int
		Code, Detail string
	}
	err := json.Unmarshal([]byte(response.Body), &problem)
	if err != nil || response.Status != status || problem.Status != status || problem.Code != code ||
		!strings.Contains(problem.Detail, mention) || response.Header.Get("Content-Type") != "application/problem+json" {
		t.Errorf("want a %d %s problem that mentions %s, got %d %.400s", status, code, mention, response.Status, response.Body)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
