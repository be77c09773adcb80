package synthetic

import (
	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

const (
	// minimumBalance covers the dearest scenario, fees included.
	minimumBalance = 1000 * coin
	walletSize     = 3
	ratePerRound   = amount(1268394)
)

// holding is an Amulet or a LockedAmulet.
type holding struct {
	contract
	amount amount
}

func total(holdings []holding) (sum amount) {
	for _, h := range holdings {
		sum += h.amount
	}
	return sum
}

func ids(holdings []holding) []string {
	list := []string{}
	for _, h := range holdings {
		list = append(list, h.id)
	}
	return list
}

// mint creates an Amulet, or a LockedAmulet when there is a lock.
func (g *Generator) mint(owner string, value amount, lock object) holding {
	template, payload := amuletTemplate, object{"dso": dso, "owner": owner, "amount": object{
		"initialAmount": value, "createdAt": round(g.roundNumber()), "ratePerRound": object{"rate": ratePerRound},
	}}
	shown := object{"owner": owner, "instrumentId": instrument, "amount": value, "lock": nil, "meta": meta(object{
		amuletMetaPrefix + "created-in-round": integer(g.roundNumber()),
		amuletMetaPrefix + "rate-per-round":   ratePerRound.unpadded(),
	})}
	if lock != nil {
		template, payload = lockedTemplate, object{"amulet": payload, "lock": lock}
		shown["lock"] = object{"holders": lock["holders"], "expiresAt": lock["expiresAt"], "expiresAfter": nil, "context": lock["optContext"]}
	}
	views := []ledger.View{view(holdingV1, shown)}
	if g.release == current {
		delete(shown, "owner")
		shown["account"] = account(owner)
		views = append(views, view(holdingV2, shown))
	}
	return holding{g.create(template, payload, []string{owner}, nil, views...), value}
}

// keep lets a local owner spend a holding later, if the wallet has room.
func (g *Generator) keep(owner string, h holding) {
	if isLocal(owner) && h.template == amuletTemplate && len(g.wallets[owner]) < walletSize {
		g.wallets[owner] = append(g.wallets[owner], h)
	}
}

// emptyWallet returns all that the actor can spend.
func (g *Generator) emptyWallet() []holding {
	holdings := g.wallets[g.actor]
	delete(g.wallets, g.actor)
	return holdings
}

// tap funds the actor. A full wallet gives up its oldest holding as savings.
func (g *Generator) tap() {
	if wallet := g.wallets[g.actor]; len(wallet) == walletSize {
		g.wallets[g.actor] = wallet[1:]
	}
	value := g.between(5*minimumBalance, 50*minimumBalance)
	g.exercise(amuletRules, choice{name: "AmuletRules_DevNet_Tap"}, func() (object, object) {
		minted := g.mint(g.actor, value, nil)
		g.keep(g.actor, minted)
		g.logChanges(change{g.actor, nil, []holding{minted}, []object{supplyLeg("ReceiverSide", "mint", value)}})
		return object{"receiver": g.actor, "amount": value, "openRound": g.roundContract(0)},
			object{"amuletSum": g.amuletSum(minted), "meta": meta(object{metaPrefix + "tx-kind": "mint"})}
	})
}

func (g *Generator) amuletSum(h holding) object {
	return object{"amulet": h.id, "amuletPrice": amuletPrice, "round": round(g.roundNumber())}
}

// unlock turns the actor's locked holding into an Amulet.
func (g *Generator) unlock(locked holding) (freed holding) {
	name := "LockedAmulet_Unlock"
	if g.release == current {
		name += "V2"
	}
	g.exercise(locked.contract, choice{name: name, consuming: true}, func() (object, object) {
		freed = g.mint(g.actor, locked.amount, nil)
		kind := meta(object{metaPrefix + "tx-kind": "unlock"})
		if g.release == current {
			return object{}, object{"amuletCid": freed.id, "meta": kind}
		}
		return object{"openRoundCid": g.roundContract(0)}, object{"amuletSum": g.amuletSum(freed), "meta": kind}
	})
	return freed
}

// change is what a transaction did to one account.
type change struct {
	owner           string
	inputs, outputs []holding
	legs            []object
}

// logChanges reports to the token standard's event log, which only the current
// release has. The log is a contract that lives within the transaction.
func (g *Generator) logChanges(changes ...change) {
	if g.release != current {
		return
	}
	log := g.create(eventLogTemplate, object{"dso": dso}, nil, nil)
	for _, c := range changes {
		g.leaf(log, choice{name: "EventLog_HoldingsChange", via: eventLog}, object{
			"admin": dso, "account": account(c.owner), "inputHoldingCids": ids(c.inputs), "outputHoldingCids": ids(c.outputs),
			"transferLegSides": append([]object{}, c.legs...), "observers": []string{c.owner},
			"extraArgs": object{"context": noMeta(), "meta": noMeta()},
		})
		g.tx.Events[len(g.tx.Events)-1].Controllers = []string{dso}
	}
	g.leaf(log, archive, object{})
}

func leg(id, side string, otherSide object, value amount) object {
	return object{"transferLegId": id, "side": side, "otherside": otherSide, "amount": value, "instrumentId": "Amulet", "meta": noMeta()}
}

// supplyLeg is a mint or a burn, whose other side is nobody's account.
func supplyLeg(side, kind string, value amount) object {
	return leg(kind, side, object{"owner": nil, "provider": nil, "id": "cip-112/" + kind}, value)
}
