package synthetic

import "time"

const (
	maxTransfer = 500 * coin
	// feeReserve is locked on top of a legacy transfer, to pay for completing it.
	feeReserve = 10 * coin
	maxEscrows = 20
)

var factoryTransfer = choice{name: "TransferFactory_Transfer", via: transferFactory}

// escrow is a transfer instruction or an allocation, with the holding that it locks.
type escrow struct {
	contract
	release          *release
	locked           holding
	sender, receiver string
	value            amount
}

func (g *Generator) newPayment() *payment {
	return &payment{receiver: g.counterparty(), value: g.between(coin, maxTransfer), inputs: g.emptyWallet()}
}

func (g *Generator) directTransfer() {
	g.release = legacy
	p := g.newPayment()
	g.rulesTransfer(p)
	g.inform(p.receiver, 0)
}

// preapprovedTransfer nests up to three choices that each report the same burn.
func (g *Generator) preapprovedTransfer() {
	receiver := g.counterparty()
	preapproval, ok := g.preapprovals[receiver]
	if !isLocal(receiver) {
		preapproval, ok = contract{contractID(digest(receiver), digest("suffix")), preapprovalTemplate}, true
	}
	if !ok {
		return
	}
	p := g.newPayment()
	p.receiver = receiver
	send := choice{name: "TransferPreapproval_Send"}
	if g.release == current {
		send.name += "V2"
	}
	g.exercise(factory, factoryTransfer, func() (object, object) {
		g.exercise(preapproval, send, func() (object, object) {
			g.tokenTransfer(p)
			return object{"context": g.paymentContext(), "inputs": p.inputList(), "amount": p.value, "sender": g.actor, "description": nil},
				object{"result": g.transferResult(p), "meta": g.resultMeta(p)}
		})
		g.inform(receiver, 1) // It does not see the factory.
		return g.factoryArgument(g.transferSpec(receiver, p.value, p.inputs)), g.completed(p)
	})
}

func (g *Generator) transferSpec(receiver string, value amount, inputs []holding) object {
	return object{
		"sender": g.actor, "receiver": receiver, "amount": value, "instrumentId": instrument,
		"requestedAt": g.after(-time.Second), "executeBefore": g.after(24 * time.Hour), "inputHoldingCids": ids(inputs),
		"meta": meta(object{metaPrefix + "reason": "synthetic invoice " + integer(g.tx.Offset)}),
	}
}

func (g *Generator) factoryArgument(transfer object) object {
	return object{"expectedAdmin": dso, "transfer": transfer, "extraArgs": g.extraArgs()}
}

func (g *Generator) completed(p *payment) object {
	return instructionResult("Completed", object{"receiverHoldingCids": []string{p.output.id}}, p.changeHoldings(), g.resultMeta(p))
}

func instructionResult(outcome string, value object, change []holding, meta object) object {
	return object{"output": variant("TransferInstructionResult_"+outcome, value), "senderChangeCids": ids(change), "meta": meta}
}

// lockFunds sets coins aside for a later transfer.
func (g *Generator) lockFunds(purpose string) (escrow, *payment) {
	p := g.newPayment()
	e := escrow{release: g.release, sender: g.actor, receiver: p.receiver, value: p.value}
	p.receiver = g.actor
	p.lock = object{"holders": []string{dso}, "expiresAt": g.after(24 * time.Hour), "optContext": purpose}
	if g.release == legacy {
		p.value += feeReserve
	}
	g.tokenTransfer(p)
	e.locked = p.output
	return e, p
}

// takeEscrow removes the oldest of a list, and acts as its sender.
func (g *Generator) takeEscrow(list *[]escrow) escrow {
	e := (*list)[0]
	*list = (*list)[1:]
	g.actor, g.release = e.sender, e.release
	return e
}

// deliver pays the receiver through an Amulet that lives within the transaction.
func (g *Generator) deliver(e escrow) *payment {
	p := &payment{inputs: []holding{g.unlock(e.locked)}, receiver: e.receiver, value: e.value}
	g.tokenTransfer(p)
	return p
}

func (g *Generator) refund(e escrow) []holding {
	freed := g.unlock(e.locked)
	g.keep(e.sender, freed)
	g.logChanges(change{owner: e.sender, inputs: []holding{e.locked}, outputs: []holding{freed}})
	return []holding{freed}
}

func (g *Generator) offerTransfer() {
	if len(g.offers) == maxEscrows {
		g.answerOffer()
		return
	}
	g.exercise(factory, factoryTransfer, func() (object, object) {
		e, p := g.lockFunds("transfer offer")
		transfer := g.transferSpec(e.receiver, e.value, []holding{e.locked})
		e.contract = g.create(offerTemplate, object{"lockedAmulet": e.locked.id, "transfer": transfer}, []string{e.sender}, []string{e.receiver},
			view(transferInstruction, object{
				"originalInstructionCid": nil, "transfer": transfer, "meta": noMeta(),
				"status": variant("TransferPendingReceiverAcceptance", object{}),
			}))
		g.offers = append(g.offers, e)
		return g.factoryArgument(g.transferSpec(e.receiver, e.value, p.inputs)),
			instructionResult("Pending", object{"transferInstructionCid": e.id}, p.changeHoldings(), g.resultMeta(p))
	})
}

// answerOffer leaves the newest offers open, so that some are always pending.
func (g *Generator) answerOffer() {
	if len(g.offers) < 3 {
		return
	}
	e := g.takeEscrow(&g.offers)
	answer := pick(g, []string{"Accept", "Accept", "Accept", "Reject", "Withdraw"})
	g.exercise(e.contract, choice{"TransferInstruction_" + answer, transferInstruction, true}, func() (object, object) {
		argument := object{"extraArgs": g.extraArgs()}
		if answer == "Accept" {
			return argument, g.completed(g.deliver(e))
		}
		return argument, instructionResult("Failed", object{}, g.refund(e), noMeta())
	})
	g.inform(e.receiver, 0)
	if answer != "Withdraw" {
		g.tx.Events[0].Controllers = []string{e.receiver}
	}
}

func (g *Generator) allocate() {
	if len(g.allocations) == maxEscrows {
		g.settleAllocation()
		return
	}
	g.exercise(factory, choice{name: "AllocationFactory_Allocate", via: allocationFactory}, func() (object, object) {
		e, p := g.lockFunds("allocation")
		spec := g.allocationSpec(e)
		e.contract = g.create(allocationTemplate, object{"lockedAmulet": e.locked.id, "allocation": spec},
			[]string{e.sender}, []string{validatorOf(e.sender)},
			view(allocationV1, object{"allocation": spec, "holdingCids": []string{e.locked.id}, "meta": noMeta()}))
		g.allocations = append(g.allocations, e)
		argument := object{
			"expectedAdmin": dso, "allocation": spec, "requestedAt": g.after(0), "inputHoldingCids": ids(p.inputs), "extraArgs": g.extraArgs(),
		}
		output := variant("AllocationInstructionResult_Completed", object{"allocationCid": e.id})
		return argument, object{"output": output, "senderChangeCids": ids(p.changeHoldings()), "meta": g.resultMeta(p)}
	})
}

func (g *Generator) allocationSpec(e escrow) object {
	return object{
		"settlement": object{
			"executor": validatorOf(e.sender), "settlementRef": object{"id": "trade-" + integer(g.tx.Offset), "cid": nil},
			"requestedAt": g.after(0), "allocateBefore": g.after(time.Hour), "settleBefore": g.after(2 * time.Hour), "meta": noMeta(),
		},
		"transferLegId": "leg0",
		"transferLeg":   object{"sender": e.sender, "receiver": e.receiver, "amount": e.value, "instrumentId": instrument, "meta": noMeta()},
	}
}

func (g *Generator) settleAllocation() {
	if len(g.allocations) < 3 {
		return
	}
	e := g.takeEscrow(&g.allocations)
	outcome := pick(g, []string{"ExecuteTransfer", "ExecuteTransfer", "Cancel", "Withdraw"})
	g.exercise(e.contract, choice{"Allocation_" + outcome, allocationV1, true}, func() (object, object) {
		argument := object{"extraArgs": g.extraArgs()}
		if outcome != "ExecuteTransfer" {
			return argument, object{"senderHoldingCids": ids(g.refund(e)), "meta": noMeta()}
		}
		p := g.deliver(e)
		return argument, object{"senderHoldingCids": ids(p.changeHoldings()), "receiverHoldingCids": []string{p.output.id}, "meta": g.resultMeta(p)}
	})
	if outcome != "Withdraw" {
		g.inform(e.receiver, 0)
	}
}
