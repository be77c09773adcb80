package serve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const sharedNotesFilter = `name = "notes"
source = "creates"
version = 2
on_error = "skip"
where = '.template_fqn == "app:Main:Note"'
[select]
amount = 'decimal(.payload.amount)'
`

func sharedNote(id, amount, signatory string, observers ...string) harness.Event {
	return harness.Create("app:Main:Note", id, fmt.Sprintf(`{"amount": %q}`, amount)).SignedBy(signatory).ObservedBy(append([]string{}, observers...)...)
}

var sharedNotes = harness.Prepared(func(p *harness.Project) {
	p.Ingest(harness.Tx(10, sharedNote("a", "1", "alice"), sharedNote("b", "2", "bob", "alice"), sharedNote("c", "3", "carol"), sharedNote("bad", "much", "carol")))
	p.Install(sharedNotesFilter)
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
