package upgrade_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
)

// The synthetic ledger of the stories. Transaction n has offset 10n, pays a fee, creates coin n
// and spends an earlier one. Every fourth coin lives long. A reset starts another branch.

var owners = []string{"alice", "bob", "Émile"}

// coin gives ids whose order is neither that of the ledger nor the same in every collation.
func coin(n int) string {
	digest := sha256.Sum256([]byte{byte(n)})
	return fmt.Sprintf("%s#%d", base64.URLEncoding.EncodeToString(digest[:3]), n)
}

func transactions(branch string, first, last int) (lines []string) {
	for n := first; n <= last; n++ {
		events := ledgerEvents(branch, n)
		for node := range events {
			events[node] = fmt.Sprintf(`{"node_id":%d,"package_version":"1.0.0","package_id":"p1",%s}`, node, events[node])
		}
		lines = append(lines, fmt.Sprintf(`{"offset":%d,"transaction_id":"%s%d","effective_at":"2021-03-01T%02d:%02d:00.000123Z","events":[%s]}`,
			10*n, branch, n, n/6, n%6*10, strings.Join(events, ",")))
	}
	return lines
}

func ledgerEvents(branch string, n int) []string {
	fee := fmt.Sprintf("0.%03d", n*37%100*10)
	if n%7 == 0 {
		fee = "waived"
	}
	events := []string{
		fmt.Sprintf(`"type":"exercised","contract_id":"rules","template_fqn":"app:Main:Rules","choice":"Pay","consuming":false,`+
			`"controllers":[%[1]q],"witnesses":[%[1]q],"argument":{"payer":%[1]q,"fee":%[2]q,"memo":"%[3]s%[4]d"},"result":{"n":%[4]d}`, owners[n%3], fee, branch, n),
		create(coin(n), branch, n, "bank"),
	}
	if n == 1 {
		events = append([]string{`"type":"created","contract_id":"rules","template_fqn":"app:Main:Rules","payload":{},"signatories":["bank"],"observers":["carol"]`}, events...)
	}
	if n > 3 && (n-3)%4 != 0 {
		events = append(events, spend(coin(n-3)))
	}
	if n > 28 && n%4 == 0 && n != 44 {
		events = append(events, spend(coin(n-28)))
	}
	switch n % 10 {
	case 3:
		events = append(events, create(coin(n)+"-witnessed", branch, n, "dave"))
	case 6:
		events = append(events, create(coin(n)+"-transient", branch, n, "bank"), spend(coin(n)+"-transient"))
	}
	return events
}

func create(id, branch string, n int, witness string) string {
	amount, observers := fmt.Sprintf("%d.%s", n*7%23, []string{"5", "50", "2500000000"}[n%3]), `[]`
	if n%11 == 0 {
		amount = "unknown"
	}
	if n%5 < 2 {
		observers = `["carol"]`
	}
	return fmt.Sprintf(`"type":"created","contract_id":%[1]q,"template_fqn":"app:Main:Coin","signatories":["bank",%[2]q],"observers":%[3]s,"witnesses":[%[4]q],`+
		`"payload":{"issuer":"bank","owner":%[2]q,"amount":%[5]q,"serial":"%[6]d","due":"2022-01-%02[7]dT00:00:00Z","tags":[%[8]q,{"n":1.10}]},`+
		`"interface_views":[{"interface_fqn":"api:Api:Holding","view":{"owner":%[2]q,"amount":%[5]q}}]`,
		id, owners[n%3], observers, witness, amount, n, n%9+1, branch)
}

func spend(id string) string {
	return fmt.Sprintf(`"type":"exercised","contract_id":%q,"template_fqn":"app:Main:Coin","choice":"Spend","consuming":true,`+
		`"controllers":["bank"],"argument":{},"result":null`, id)
}

// updates is Scan's history. Update n opens round n, and closes the round before the last.
func updates(last int) (history []string) {
	const round = `"template_id":"p1:Main:Round","package_name":"net"`
	for n := 1; n <= last; n++ {
		roots := `"open"`
		events := fmt.Sprintf(`"open":{"event_type":"created_event","contract_id":"round%d",%s,"create_arguments":{"number":"%[1]d"},"signatories":["dso"]}`, n, round)
		if n > 2 {
			roots += `,"close"`
			events += fmt.Sprintf(`,"close":{"event_type":"exercised_event","contract_id":"round%d",%s,"choice":"Archive","choice_argument":{},`+
				`"exercise_result":{},"consuming":true,"acting_parties":["dso"]}`, n-2, round)
		}
		history = append(history, fmt.Sprintf(`{"update_id":"u%d","migration_id":1,"record_time":"2021-03-01T00:%02[1]d:00Z",`+
			`"effective_at":"2021-03-01T00:%02[1]d:00Z","root_event_ids":[%s],"events_by_id":{%s}}`, n, roots, events))
	}
	return history
}
