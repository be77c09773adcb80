package refresh_test

import "strings"

const (
	amuletRules  = "splice-amulet:Splice.AmuletRules:AmuletRules"
	preapproval  = "splice-amulet:Splice.AmuletRules:TransferPreapproval"
	license      = "splice-amulet:Splice.ValidatorLicense:ValidatorLicense"
	ansRules     = "splice-amulet-name-service:Splice.Ans:AnsRules"
	eventLog     = "splice-api-token-transfer-events-v2:Splice.Api.Token.TransferEventsV2:EventLog"
	holding      = "splice-api-token-holding-v1:Splice.Api.Token.HoldingV1:Holding"
	allocation   = "splice-api-token-allocation-v1:Splice.Api.Token.AllocationV1:Allocation"
	factory      = "splice-api-token-transfer-instruction-v1:Splice.Api.Token.TransferInstructionV1:TransferFactory"
	instruction  = "splice-api-token-transfer-instruction-v1:Splice.Api.Token.TransferInstructionV1:TransferInstruction"
	splicePrefix = "splice.lfdecentralizedtrust.org/"
)

// expectations gives, for each example, the columns of a record, or nil when the
// record has no row there.
var expectations = map[string]func(*record) row{
	"allocations":            allocationRow,
	"amulet_rules_transfers": amuletRulesTransferRow,
	"ans_operations":         ansRow,
	"cc_holdings":            amuletRow,
	"my_active_holdings":     myHoldingRow,
	"my_traffic_purchases":   myTrafficRow,
	"spent_holdings":         spentRow,
	"cc_transfers":           eventLogRow,
	"fees_burned":            feeRow,
	"holdings":               holdingRow,
	"reward_collections":     collectionRow,
	"reward_coupons":         couponRow,
	"token_transfers":        tokenTransferRow,
	"traffic_purchases":      trafficRow,
	"transfer_instructions":  instructionRow,
	"validator_licenses":     licenseRow,
}

// itemExpectations does the same for the examples that have `each`.
var itemExpectations = map[string]func(*record) []row{"deposits": depositRows}

// rowsIn returns what a record gives in an example.
func (r *record) rowsIn(example string) []row {
	if items := itemExpectations[example]; items != nil {
		return items(r)
	}
	return []row{expectations[example](r)}
}

// is reports whether r is that choice, or with an empty choice, that contract.
func (r *record) is(name, choice string) bool { return r.name == name && r.Choice == choice }

// spending returns who spent CC in an exercise, on which inputs, and the transfer's result.
func (r *record) spending() (payer, inputs, result any) {
	switch {
	case r.is(amuletRules, "AmuletRules_Transfer"):
		return get(r.argument, "transfer", "sender"), get(r.argument, "transfer", "inputs"), r.result
	case r.is(amuletRules, "AmuletRules_BuyMemberTraffic"):
		return get(r.argument, "provider"), get(r.argument, "inputs"), r.result
	case r.is(amuletRules, "AmuletRules_CreateTransferPreapproval"):
		return get(r.argument, "provider"), get(r.argument, "inputs"), get(r.result, "transferResult")
	case r.is(amuletRules, "AmuletRules_CreateExternalPartySetupProposal"), r.is(preapproval, "TransferPreapproval_Renew"):
		return r.Controllers[0], get(r.argument, "inputs"), get(r.result, "transferResult")
	}
	return nil, nil, nil
}

func feeRow(r *record) row {
	payer, _, result := r.spending()
	if payer == nil {
		return nil
	}
	var burned any
	unreported := int64(1)
	if meta := get(r.result, "meta"); meta != nil {
		burned, unreported = first(get(meta, "values", splicePrefix+"burned"), "0"), 0
	}
	summary := get(result, "summary")
	return row{
		"at": r.at, "payer": payer, "choice": r.Choice, "burned": toDecimal(burned), "unreported": unreported,
		"purchase":     toDecimal(first(get(r.result, "amuletPaid"), "0")),
		"holding_fees": toDecimal(get(summary, "holdingFees")), "change_fee": toDecimal(get(summary, "senderChangeFee")),
		"output_fees": each(get(summary, "outputFees"), func(fee any) any { return plain(fee) }),
	}
}

func collectionRow(r *record) row {
	payer, inputs, result := r.spending()
	summary := get(result, "summary")
	app, validator, sv := get(summary, "inputAppRewardAmount"), get(summary, "inputValidatorRewardAmount"), get(summary, "inputSvRewardAmount")
	// The where can only tell that nothing was collected from this spelling, at the top of the result.
	const zero = "0.0000000000"
	if payer == nil || get(r.result, "summary") != nil && app == zero && validator == zero && sv == zero {
		return nil
	}
	return row{
		"at": r.at, "collector": payer, "round": toInt(get(result, "round", "number")), "inputs": inputs,
		"app_rewards": toDecimal(app), "validator_rewards": toDecimal(validator), "sv_rewards": toDecimal(sv),
	}
}

func trafficRow(r *record) row {
	if !r.is(amuletRules, "AmuletRules_BuyMemberTraffic") {
		return nil
	}
	return row{
		"at": r.at, "buyer": get(r.argument, "provider"), "member": get(r.argument, "memberId"),
		"synchronizer": get(r.argument, "synchronizerId"), "migration": toInt(get(r.argument, "migrationId")),
		"bytes": toInt(get(r.argument, "trafficAmount")), "paid": toDecimal(get(r.result, "amuletPaid")),
		"usd_per_cc": toDecimal(get(r.result, "summary", "amuletPrice")), "round": toInt(get(r.result, "round", "number")),
	}
}

// coupons gives each coupon's kind, and the key of its owner when it names no beneficiary.
var coupons = map[string]struct{ kind, owner string }{
	"splice-amulet:Splice.Amulet:ValidatorRewardCoupon":                     {"validator", "user"},
	"splice-amulet:Splice.Amulet:AppRewardCoupon":                           {"app", "provider"},
	"splice-amulet:Splice.Amulet:RewardCouponV2":                            {"app", "provider"},
	"splice-amulet:Splice.Amulet:SvRewardCoupon":                            {"sv", "beneficiary"},
	"splice-amulet:Splice.ValidatorLicense:ValidatorLivenessActivityRecord": {"liveness", "validator"},
}

func couponRow(r *record) row {
	coupon, known := coupons[r.name]
	if !known || r.Choice != "" {
		return nil
	}
	return row{
		"kind": coupon.kind, "beneficiary": first(get(r.payload, "beneficiary"), get(r.payload, coupon.owner)),
		"round": toInt(get(r.payload, "round", "number")), "amount": toDecimal(get(r.payload, "amount")),
		"featured": get(r.payload, "featured") == true,
	}
}

func eventLogRow(r *record) row {
	if !r.is(eventLog, "EventLog_HoldingsChange") || r.PackageName != "splice-amulet" {
		return nil
	}
	legs := each(get(r.argument, "transferLegSides"), func(leg any) any {
		return map[string]any{
			"side": get(leg, "side"), "counterparty": get(leg, "otherside", "owner"),
			"amount": plain(get(leg, "amount")), "reason": get(leg, "meta", "values", splicePrefix+"reason"),
		}
	})
	return row{"at": r.at, "owner": get(r.argument, "account", "owner"), "legs": legs}
}

func depositRows(r *record) (rows []row) {
	owner := get(r.argument, "account", "owner")
	if !r.is(eventLog, "EventLog_HoldingsChange") || owner == nil {
		return nil
	}
	for i, leg := range get(r.argument, "transferLegSides").([]any) {
		if sender := get(leg, "otherside", "owner"); get(leg, "side") == "ReceiverSide" && sender != owner {
			rows = append(rows, row{
				"_item": int64(i), "at": r.at, "admin": get(r.argument, "admin"), "instrument": get(leg, "instrumentId"), "receiver": owner,
				"sender": sender, "amount": toDecimal(get(leg, "amount")), "memo": get(leg, "meta", "values", splicePrefix+"reason"),
			})
		}
	}
	return rows
}

func amuletRulesTransferRow(r *record) row {
	if !r.is(amuletRules, "AmuletRules_Transfer") || get(r.argument, "transfer", "outputs") == "<...>" {
		return nil
	}
	outputs := each(get(r.argument, "transfer", "outputs"), func(output any) any {
		return map[string]any{"receiver": get(output, "receiver"), "amount": plain(get(output, "amount")), "locked": get(output, "lock") != nil}
	})
	return row{"at": r.at, "sender": get(r.argument, "transfer", "sender"), "round": toInt(get(r.result, "round", "number")), "outputs": outputs}
}

func ansRow(r *record) row {
	var operation, name, context, entry any
	switch {
	case r.is(ansRules, "AnsRules_RequestEntry"):
		operation, name, context = "request", get(r.argument, "name"), get(r.result, "entryCid")
	case r.is(ansRules, "AnsRules_CollectInitialEntryPayment"):
		operation, context, entry = "register", get(r.argument, "entryContext"), get(r.result, "entryCid")
	case r.is(ansRules, "AnsRules_CollectEntryRenewalPayment"):
		operation, context, entry = "renew", get(r.argument, "entryContext"), get(r.result, "entryCid")
	default:
		return nil
	}
	return row{"at": r.at, "operation": operation, "owner": get(r.argument, "user"), "name": name, "context_id": context, "entry_id": entry}
}

func licenseRow(r *record) row {
	if !r.is(license, "") {
		return nil
	}
	return row{
		"validator": get(r.payload, "validator"), "sponsor": get(r.payload, "sponsor"),
		"version": get(r.payload, "metadata", "version"), "contact": get(r.payload, "metadata", "contactPoint"),
		"last_active_at": toTime(get(r.payload, "lastActiveAt")),
		"rounds_missed":  toInt(first(get(r.payload, "faucetState", "numCouponsMissed"), "0")),
	}
}

func holdingRow(r *record) row {
	if !r.is(holding, "") {
		return nil
	}
	return row{
		"owner": get(r.payload, "owner"), "admin": get(r.payload, "instrumentId", "admin"),
		"instrument": get(r.payload, "instrumentId", "id"), "amount": toDecimal(get(r.payload, "amount")),
		"locked": get(r.payload, "lock") != nil,
	}
}

// legRow gives the columns that a transfer and an allocation's leg share.
func legRow(leg any) row {
	return row{
		"sender": get(leg, "sender"), "receiver": get(leg, "receiver"),
		"instrument": get(leg, "instrumentId", "id"), "amount": toDecimal(get(leg, "amount")),
	}
}

func instructionRow(r *record) row {
	if !r.is(instruction, "") {
		return nil
	}
	transfer := get(r.payload, "transfer")
	columns := legRow(transfer)
	columns["admin"], columns["execute_before"] = get(transfer, "instrumentId", "admin"), toTime(get(transfer, "executeBefore"))
	columns["awaits_receiver"] = get(r.payload, "status", "tag") == "TransferPendingReceiverAcceptance"
	return columns
}

func tokenTransferRow(r *record) row {
	isStep := r.name == instruction && strings.HasPrefix(r.Choice, "TransferInstruction_")
	if !isStep && !r.is(factory, "TransferFactory_Transfer") {
		return nil
	}
	columns := legRow(get(r.argument, "transfer"))
	columns["at"], columns["choice"] = r.at, r.Choice
	columns["outcome"] = strings.ToLower(strings.TrimPrefix(get(r.result, "output", "tag").(string), "TransferInstructionResult_"))
	return columns
}

func allocationRow(r *record) row {
	if !r.is(allocation, "") {
		return nil
	}
	settlement, leg := get(r.payload, "allocation", "settlement"), get(r.payload, "allocation", "transferLeg")
	columns := legRow(leg)
	columns["admin"], columns["executor"] = get(leg, "instrumentId", "admin"), get(settlement, "executor")
	columns["settlement"], columns["settle_before"] = get(settlement, "settlementRef", "id"), toTime(get(settlement, "settleBefore"))
	return columns
}
