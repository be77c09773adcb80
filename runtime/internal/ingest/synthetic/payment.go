package synthetic

import "fmt"

const (
	// amuletPrice is in USD for one CC.
	amuletPrice = coin / 5
	// createFee is what the legacy release charges for each new holding.
	createFee = 15 * coin / 100
)

// payment is any movement of the actor's coins. What is left comes back as change:
//
//	inputs + rewards = value + burn + fees + change
type payment struct {
	inputs  []holding
	coupons []coupon
	// The one output, if there is a receiver.
	receiver string
	value    amount
	lock     object
	// burn is the price of what the actor buys from the network.
	burn amount

	// Set by settle.
	output, change                   holding
	holdingFee, outputFee, changeFee amount
	appRewards, userRewards, faucet  amount
}

func (p *payment) fees() amount    { return p.holdingFee + p.outputFee + p.changeFee }
func (p *payment) rewards() amount { return p.appRewards + p.userRewards + p.faucet }

// settle adds the events of a payment.
func (g *Generator) settle(p *payment) {
	for _, input := range p.inputs {
		g.leaf(input.contract, archive, object{})
	}
	g.redeem(p)
	if g.release == legacy {
		g.chargeFees(p)
	}
	if rest := total(p.inputs) + p.rewards() - p.value - p.burn - p.fees(); rest > 0 {
		p.change = g.mint(g.actor, rest, nil)
		g.keep(g.actor, p.change)
	}
	if p.receiver != "" {
		p.output = g.mint(p.receiver, p.value, p.lock)
		g.keep(p.receiver, p.output)
	}
	g.logChanges(g.changesOf(p)...)
}

func (g *Generator) chargeFees(p *payment) {
	p.holdingFee = ratePerRound * amount(len(p.inputs)*g.random.IntN(20))
	p.changeFee = createFee
	if p.receiver != "" {
		p.outputFee = createFee
	}
	if p.receiver != "" && p.receiver != g.actor {
		p.outputFee += p.value / 100
		g.issueAppCoupon(p.outputFee)
	}
	if len(p.coupons) == 0 {
		g.issueUserCoupon(p.fees() + p.burn)
	}
}

func (p *payment) changeHoldings() []holding {
	if p.change.id == "" {
		return nil
	}
	return []holding{p.change}
}

func (p *payment) changeID() any {
	if p.change.id == "" {
		return nil
	}
	return p.change.id
}

func (g *Generator) changesOf(p *payment) []change {
	sender := change{owner: g.actor, inputs: p.inputs, outputs: p.changeHoldings()}
	if p.burn > 0 {
		sender.legs = append(sender.legs, supplyLeg("SenderSide", "burn", p.burn))
	}
	if p.rewards() > 0 {
		sender.legs = append(sender.legs, supplyLeg("ReceiverSide", "mint", p.rewards()))
	}
	switch p.receiver {
	case "":
	case g.actor:
		sender.outputs = append(sender.outputs, p.output)
	default:
		sender.legs = append(sender.legs, leg("leg0", "SenderSide", account(p.receiver), p.value))
		return []change{sender, {p.receiver, nil, []holding{p.output}, []object{leg("leg0", "ReceiverSide", account(g.actor), p.value)}}}
	}
	return []change{sender}
}

// inputList is the `inputs` field of a choice's argument.
func (p *payment) inputList() (list []object) {
	for _, input := range p.inputs {
		list = append(list, variant("InputAmulet", input.id))
	}
	for _, c := range p.coupons {
		list = append(list, variant(couponKinds[c.template].inputTag, c.id))
	}
	return list
}

func (g *Generator) summary(p *payment) object {
	outputFees, balances := []amount{}, []any{balanceChange(g.actor, p.change.amount-total(p.inputs))}
	if p.receiver != "" {
		outputFees = append(outputFees, p.outputFee)
	}
	if p.receiver == g.actor {
		balances[0] = balanceChange(g.actor, p.change.amount+p.value-total(p.inputs))
	} else if p.receiver != "" {
		balances = append(balances, balanceChange(p.receiver, p.value))
	}
	summary := object{
		"inputAmuletAmount": total(p.inputs), "inputAppRewardAmount": p.appRewards, "inputSvRewardAmount": amount(0),
		"inputValidatorRewardAmount": p.userRewards + p.faucet, "inputValidatorFaucetAmount": p.faucet,
		"balanceChanges": balances, "amuletPrice": amuletPrice,
		"holdingFees": p.holdingFee, "outputFees": outputFees, "senderChangeFee": p.changeFee, "senderChangeAmount": p.change.amount,
	}
	if g.release == current {
		summary["inputDevelopmentFundAmount"] = amount(0)
	}
	return summary
}

func balanceChange(party string, by amount) []any {
	text, _ := max(by, -by).MarshalText()
	if by < 0 {
		text = fmt.Appendf(nil, "-%s", text)
	}
	return []any{party, object{"changeToInitialAmountAsOfRoundZero": string(text), "changeToHoldingFeesRate": amount(0)}}
}

// resultMeta is repeated by every choice that encloses the payment, as in Splice.
func (g *Generator) resultMeta(p *payment) object {
	values := object{metaPrefix + "tx-kind": "merge-split", metaPrefix + "sender": g.actor}
	if p.burn > 0 {
		values[metaPrefix+"tx-kind"] = "burn"
	} else if p.receiver != "" && p.receiver != g.actor {
		values[metaPrefix+"tx-kind"] = "transfer"
	}
	for key, value := range map[string]amount{
		metaPrefix + "burned":                  p.fees() + p.burn,
		amuletMetaPrefix + "app-rewards":       p.appRewards,
		amuletMetaPrefix + "validator-rewards": p.userRewards + p.faucet,
	} {
		if value > 0 {
			values[key] = value.unpadded()
		}
	}
	return meta(values)
}

func (g *Generator) transferResult(p *payment) object {
	created := []object{}
	if p.lock != nil {
		created = append(created, variant("TransferResultLockedAmulet", p.output.id))
	} else if p.receiver != "" {
		created = append(created, variant("TransferResultAmulet", p.output.id))
	}
	return object{
		"round": round(g.roundNumber()), "summary": g.summary(p), "createdAmulets": created,
		"senderChangeAmulet": p.changeID(), "meta": g.resultMeta(p),
	}
}

// rulesTransfer settles a payment inside an AmuletRules_Transfer.
func (g *Generator) rulesTransfer(p *payment) {
	g.exercise(amuletRules, choice{name: "AmuletRules_Transfer"}, func() (object, object) {
		g.settle(p)
		outputs := []object{}
		if p.receiver != "" {
			outputs = append(outputs, object{"receiver": p.receiver, "receiverFeeRatio": amount(0), "amount": p.value, "lock": p.lock})
		}
		transfer := object{"sender": g.actor, "provider": validatorOf(g.actor), "inputs": p.inputList(), "outputs": outputs}
		context := g.transferContext()
		if len(p.coupons) > 0 {
			context["issuingMiningRounds"] = []any{[]any{round(max(0, g.roundNumber()-2)), g.roundContract(2)}}
		}
		return object{"transfer": transfer, "context": context, "expectedDso": dso}, g.transferResult(p)
	})
}

// tokenTransfer settles a payment as the token standard does: through
// AmuletRules_Transfer in the legacy release only.
func (g *Generator) tokenTransfer(p *payment) {
	if g.release == legacy {
		g.rulesTransfer(p)
	} else {
		g.settle(p)
	}
}
