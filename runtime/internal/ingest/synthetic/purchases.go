package synthetic

import "time"

const (
	// pricePerByte is 60 USD a megabyte, in CC.
	pricePerByte     = 300 * coin / 1_000_000
	preapprovalPrice = 125 * coin / 100
	preapprovalLife  = 90 * 24 * time.Hour
)

func (g *Generator) buyTraffic() {
	bytes := 100_000 * (2 + g.random.Int64N(19))
	p := &payment{inputs: g.emptyWallet(), burn: pricePerByte * amount(bytes)}
	member := "PAR::" + validatorOf(g.actor)
	g.exercise(amuletRules, choice{name: "AmuletRules_BuyMemberTraffic"}, func() (object, object) {
		g.settle(p)
		traffic := g.create(trafficTemplate, object{
			"dso": dso, "memberId": member, "synchronizerId": synchronizer, "migrationId": "1",
			"totalPurchased": integer(bytes), "numPurchases": "1", "amuletSpent": p.burn, "usdSpent": p.burn / (coin / amuletPrice),
		}, nil, nil)
		argument := object{
			"inputs": p.inputList(), "context": g.transferContext(), "provider": g.actor, "memberId": member,
			"synchronizerId": synchronizer, "migrationId": "1", "trafficAmount": integer(bytes), "expectedDso": dso,
		}
		return argument, object{
			"round": round(g.roundNumber()), "summary": g.summary(p), "amuletPaid": p.burn,
			"purchasedTraffic": traffic.id, "senderChangeAmulet": p.changeID(), "meta": g.resultMeta(p),
		}
	})
}

// preapprove buys the actor a preapproval, or now and then renews the one it has.
func (g *Generator) preapprove() {
	target, what := amuletRules, choice{name: "AmuletRules_CreateTransferPreapproval"}
	old, renewing := g.preapprovals[g.actor]
	if renewing {
		if !g.oneIn(2) {
			return
		}
		target, what = old, choice{name: "TransferPreapproval_Renew", consuming: true}
	}
	p := &payment{inputs: g.emptyWallet(), burn: preapprovalPrice}
	expiry := g.after(preapprovalLife)
	g.exercise(target, what, func() (object, object) {
		g.settle(p)
		g.preapprovals[g.actor] = g.create(preapprovalTemplate, object{
			"dso": dso, "receiver": g.actor, "provider": g.actor, "validFrom": g.after(0), "lastRenewedAt": g.after(0), "expiresAt": expiry,
		}, []string{g.actor}, nil)
		argument := object{"context": g.paymentContext(), "inputs": p.inputList()}
		if renewing {
			argument["newExpiresAt"] = expiry
		} else {
			argument["receiver"], argument["provider"], argument["expiresAt"], argument["expectedDso"] = g.actor, g.actor, expiry, dso
		}
		return argument, object{
			"transferPreapprovalCid": g.preapprovals[g.actor].id, "transferResult": g.transferResult(p), "amuletPaid": p.burn, "meta": g.resultMeta(p),
		}
	})
}
