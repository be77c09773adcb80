// Package access_test checks tokens, roles, caching and replicas, against services that it starts on loopback.
package access_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const filter = `name = "notes"
source = "creates"
version = 2
on_error = "skip"
where = '.template_fqn == "app:Main:Note"'
[select]
amount = 'decimal(.payload.amount)'
`

func note(id, amount, signatory string, observers ...string) harness.Event {
	return harness.Create("app:Main:Note", id, fmt.Sprintf(`{"amount": %q}`, amount)).SignedBy(signatory).ObservedBy(append([]string{}, observers...)...)
}

var notes = harness.Prepared(func(p *harness.Project) {
	p.Ingest(harness.Tx(10, note("a", "1", "alice"), note("b", "2", "bob", "alice"), note("c", "3", "carol"), note("bad", "much", "carol")))
	p.Install(filter)
	p.Refresh()
})

// expectSeen checks the ids of the contracts that a client gets.
func expectSeen(t *testing.T, client *harness.Server, want string) {
	t.Helper()
	var ids []string
	for _, document := range client.Query("notes", "{}").Documents {
		ids = append(ids, document["_contract_id"].(string))
	}
	if got := strings.Join(ids, " "); got != want {
		t.Errorf("saw %q, want %q", got, want)
	}
}

func expect(t *testing.T, response harness.Response, status int, text string) {
	t.Helper()
	if response.Status != status || !strings.Contains(response.Body, text) {
		t.Errorf("got %d %.300s, want %d with %q", response.Status, response.Body, status, text)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
