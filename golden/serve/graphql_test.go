package serve_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	coin  = "app:Main:Coin"
	coins = `name = "coins"
source = "lifecycle"
version = 2
where = '.template_fqn == "app:Main:Coin"'
[select]
owner = 'party(.payload.owner)'
amount = 'decimal(.payload.amount)'
data = '.payload'
"größe 1" = '.payload.owner'
[rollups.balances]
group_by = ["owner"]
values = { total = "sum(amount)" }
visible_to = "owner"
[relations.choices]
to = "exercises"
on = { _contract_id = "_contract_id" }
`
	choices = `name = "exercises"
source = "exercises"
version = 2
[select]
choice = '.choice'
[relations.coin]
to = "coins"
on = { _contract_id = "_contract_id" }
`
)

func mint(id, owner, amount string) harness.Event {
	payload := `{"owner": "` + owner + `", "amount": "` + amount + `", "n": ` + amount + `}`
	return harness.Create(coin, id, payload).SignedBy(owner).WithView("api:Api:Asset", `{}`)
}

func exerciseCoin(id, choice string) harness.Event {
	return harness.Exercise(coin, choice, id, `{}`, `{}`)
}

// Bob observes a1, but does not witness Peek. Carol's c1 is only divulged.
var coinLedger = harness.Prepared(func(p *harness.Project) {
	p.Ingest(
		harness.Tx(1, mint("a1", "alice", "1.5").ObservedBy("bob"), mint("a2", "alice", "123456789012345678901234567890.0000000001")),
		harness.Tx(2, mint("b1", "bob", "7"), mint("a3", "alice", "123456789012345678901234567890"), mint("c1", "carol", "9").WitnessedBy("alice")),
		harness.Tx(3, exerciseCoin("a1", "Peek")),
		harness.Tx(4, exerciseCoin("a1", "Spend").Consuming()),
	)
	p.WriteFilters(coins, choices)
	p.Run("init", "--ledger-wide")
	p.Install()
	p.Refresh()
})

func ask(server *harness.Server, query, variables string) harness.Response {
	text, _ := json.Marshal(query)
	return server.Post("/graphql", `{"query":`+string(text)+`,"variables":{`+variables+`}}`)
}

// expectData compares the data with JSON that has single quotes for double.
func expectData(t *testing.T, server *harness.Server, query, variables, data string) {
	t.Helper()
	want := `{"data":` + strings.ReplaceAll(data, "'", `"`) + "}\n"
	if got := ask(server, query, variables).Body; got != want {
		t.Errorf("%s\n got %swant %s", query, got, want)
	}
}
