package synthetic

import "time"

const (
	maxEntries = 50
	entryLife  = 90 * 24 * time.Hour
)

// ansEntry is a name in the Amulet Name Service. Its payments are not modelled.
type ansEntry struct {
	contract
	user, name string
}

func (e ansEntry) details() object {
	return object{"user": e.user, "name": e.name, "url": "https://example.com/" + hintOf(e.user), "description": "A synthetic entry"}
}

// absentContract is the id of a contract outside the model, such as a subscription.
func (g *Generator) absentContract() string { return contractID(g.hex(32), g.hex(32)) }

// registerName requests a name and collects its first payment.
func (g *Generator) registerName() {
	entry := ansEntry{user: g.actor, name: hintOf(g.actor) + "-" + integer(g.tx.Offset) + ".unverified.cns"}
	var request contract
	g.exercise(ansRules, choice{name: "AnsRules_RequestEntry"}, func() (object, object) {
		payload, subscription := entry.details(), g.absentContract()
		payload["dso"], payload["reference"] = dso, subscription
		request = g.create(ansContextTemplate, payload, []string{entry.user}, nil)
		return entry.details(), object{"entryCid": request.id, "requestCid": subscription}
	})
	g.exercise(ansRules, choice{name: "AnsRules_CollectInitialEntryPayment"}, func() (object, object) {
		return g.collection(request.id), object{"entryCid": g.publish(entry), "subscriptionStateCid": g.absentContract()}
	})
}

func (g *Generator) collection(entryContext string) object {
	return object{
		"user": g.actor, "entryContext": entryContext, "paymentCid": g.absentContract(),
		"transferContext": object{"amuletRules": amuletRules.id, "openMiningRound": g.roundContract(0), "featuredAppRight": nil},
	}
}

func (g *Generator) publish(entry ansEntry) string {
	payload := entry.details()
	payload["dso"], payload["expiresAt"] = dso, g.after(entryLife)
	entry.contract = g.create(ansEntryTemplate, payload, []string{entry.user}, nil)
	if len(g.entries) < maxEntries {
		g.entries = append(g.entries, entry)
	}
	return entry.id
}

// maintainName renews the oldest entry, or expires it.
func (g *Generator) maintainName() {
	if len(g.entries) < 2 {
		return
	}
	entry := g.entries[0]
	g.entries, g.actor = g.entries[1:], entry.user
	if g.oneIn(3) {
		g.leaf(entry.contract, choice{name: "AnsEntry_Expire", consuming: true}, object{"actor": g.actor})
		return
	}
	g.exercise(ansRules, choice{name: "AnsRules_CollectEntryRenewalPayment"}, func() (object, object) {
		var renewed string
		g.exercise(entry.contract, choice{name: "AnsEntry_Renew", consuming: true}, func() (object, object) {
			renewed = g.publish(entry)
			return object{"extension": object{"microseconds": integer(entryLife.Microseconds())}}, object{"entryCid": renewed}
		})
		argument := g.collection(g.absentContract())
		argument["entryCid"] = entry.id
		return argument, object{"entryCid": renewed, "subscriptionStateCid": g.absentContract()}
	})
}
