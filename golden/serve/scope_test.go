package serve_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	template = "app:Main:Note"

	scopedNotesFilter = `name = "notes"
source = "lifecycle"
version = 2
where = '.template_fqn == "app:Main:Note"'
indexes = [["amount"]]
[select]
id = '.contract_id'
owner = 'party(.payload.owner)'
amount = 'int(.payload.amount)'
`
	notesExtras = `[rollups.balances]
group_by = ["owner"]
values = { amount = "sum(amount)" }
visible_to = "owner"
[rollups.supply]
group_by = ["owner"]
values = { amount = "sum(amount)" }
[relations.uses]
to = "uses"
on = { id = "target" }
`
	usesFilter = `name = "uses"
source = "exercises"
version = 2
on_error = "skip"
where = '.template_fqn == "app:Main:Note"'
[select]
id = '.argument.id | tostring'
target = '.contract_id'
amount = 'int(.argument.amount)'
`
)

var scopedIndexes = harness.Prepared(func(p *harness.Project) { p.Install(scopedNotesFilter+notesExtras, usesFilter) })

// twoNotes is a ledger in which bob observes one of alice's two notes, and witnesses one of the three exercises on it.
func twoNotes(t *testing.T, option ...harness.Option) *harness.Project {
	p := harness.New(t, option...)
	use := func(id string) harness.Event {
		return harness.Exercise(template, "Use", "shared", `{"id": "`+id+`", "amount": 1}`, `{}`)
	}
	p.Ingest(
		harness.Tx(1, harness.Create(template, "shared", `{"owner": "bob", "amount": 5}`).ObservedBy("bob"),
			harness.Create(template, "private", `{"owner": "bob", "amount": 7}`)),
		harness.Tx(2, use("unseen"), use("witnessed").WitnessedBy("alice", "bob")),
		harness.Tx(3, harness.Exercise(template, "Spend", "shared", `{"id": "consumed", "amount": 1}`, `{}`).Consuming()))
	return p
}
