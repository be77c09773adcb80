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
	allocationV2 = "splice-api-token-allocation-v2:Splice.Api.Token.AllocationV2:Allocation"
	traffic      = "splice-amulet:Splice.DecentralizedSynchronizer:MemberTraffic"
	splicePrefix = "splice.lfdecentralizedtrust.org/"
)

// expectations gives, for each example, the columns of a record, or nil when the
// record has no row there.
var expectations = map[string]func(*record) row{
	"ans_operations":       ansRow,
	"cc_holdings":          amuletRow,
	"my_active_holdings":   myHoldingRow,
	"my_traffic_purchases": myTrafficRow,
	"spent_holdings":       spentRow,
	"fees_burned":          feeRow,
	"holdings":             holdingRow,
	"reward_collections":   collectionRow,
	"reward_coupons":       couponRow,
	"traffic_purchases":    trafficRow,
	"validator_licenses":   licenseRow,
}

// itemExpectations does the same for the examples that have `each`.
var itemExpectations = map[string]func(*record) []row{"allocations": allocationRows}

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
	case r.is(preapproval, "TransferPreapproval_SendV2"):
		return get(r.argument, "sender"), get(r.argument, "inputs"), get(r.result, "result")
	}
	return nil, nil, nil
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
		"validator": get(r.payload, "validator"),
		"version":   get(r.payload, "metadata", "version"), "contact": get(r.payload, "metadata", "contactPoint"),
		"last_active_at": toTime(get(r.payload, "lastActiveAt")),
	}
}

func holdingRow(r *record) row {
	if !r.is(holding, "") {
		return nil
	}
	var until, lasts any
	if lock := get(r.payload, "lock"); lock != nil {
		until, lasts = first(get(lock, "expiresAt"), "9999-12-31T23:59:59.999999Z"), get(lock, "expiresAfter", "microseconds")
	}
	return row{
		"owner": get(r.payload, "owner"), "admin": get(r.payload, "instrumentId", "admin"),
		"instrument": get(r.payload, "instrumentId", "id"), "amount": toDecimal(get(r.payload, "amount")),
		"locked_until": toTime(until), "locked_for": toInt(lasts),
	}
}

func feeRow(r *record) row {
	payer, _, result := r.spending()
	var parts []any
	switch logs := r.PackageVersion == "0.1.22"; {
	case r.is(eventLog, "EventLog_HoldingsChange") && r.PackageName == "splice-amulet":
		payer = get(r.argument, "account", "owner")
		for _, leg := range get(r.argument, "transferLegSides").([]any) {
			if get(leg, "otherside", "id") == "cip-112/burn" {
				parts = append(parts, get(leg, "amount"))
			}
		}
	case r.is(amulet, "Amulet_Expire") && !logs:
		payer, parts = get(r.result, "expireSum", "owner"), []any{get(r.result, "meta", "values", splicePrefix+"burned")}
	case payer != nil && !logs && r.Choice != "TransferPreapproval_SendV2":
		summary := get(result, "summary")
		parts = append([]any{get(r.result, "amuletPaid"), get(summary, "holdingFees"), get(summary, "senderChangeFee")}, get(summary, "outputFees").([]any)...)
	}
	if parts == nil {
		return nil
	}
	return row{"at": r.at, "payer": payer, "choice": r.Choice, "burned": total(parts...)}
}

func collectionRow(r *record) row {
	payer, inputs, result := r.spending()
	if payer == nil {
		return nil
	}
	columns := row{"at": r.at, "collector": payer, "round": toInt(get(result, "round", "number")), "inputs": inputs}
	var amounts []any
	for column, key := range map[string]string{
		"app_rewards": "AppReward", "validator_rewards": "ValidatorReward", "sv_rewards": "SvReward",
		"unclaimed_rewards": "UnclaimedActivityRecord", "development_fund": "DevelopmentFund",
	} {
		amount := first(get(result, "summary", "input"+key+"Amount"), "0")
		columns[column], amounts = toDecimal(amount), append(amounts, amount)
	}
	if columns["minted"] = total(amounts...); strings.Trim(string(total(amounts...)), "0.") == "" {
		return nil
	}
	return columns
}

func trafficRow(r *record) row {
	if !r.is(traffic, "") || get(r.payload, "numPurchases") != "1" {
		return nil
	}
	return row{
		"at": r.reserved["_created_effective_at"], "member": get(r.payload, "memberId"),
		"synchronizer": get(r.payload, "synchronizerId"), "migration": toInt(get(r.payload, "migrationId")),
		"bytes": toInt(get(r.payload, "totalPurchased")), "paid": toDecimal(get(r.payload, "amuletSpent")), "usd": toDecimal(get(r.payload, "usdSpent")),
	}
}

func allocationRows(r *record) (rows []row) {
	spec := get(r.payload, "allocation")
	if r.is(allocation, "") {
		settlement, leg := get(spec, "settlement"), get(spec, "transferLeg")
		return []row{{
			"_item": int64(0), "executors": []any{get(settlement, "executor")}, "settlement": get(settlement, "settlementRef", "id"),
			"settle_before": toTime(get(settlement, "settleBefore")), "sender": get(leg, "sender"), "receiver": get(leg, "receiver"),
			"admin": get(leg, "instrumentId", "admin"), "instrument": get(leg, "instrumentId", "id"), "amount": toDecimal(get(leg, "amount")),
		}}
	}
	if !r.is(allocationV2, "") || r.Views[0].Interface == allocation {
		return nil
	}
	add := func(receiver, instrument, amount any) {
		rows = append(rows, row{
			"_item": int64(len(rows)), "executors": get(r.payload, "settlement", "executors"), "settlement": get(r.payload, "settlement", "id"),
			"settle_before": toTime(get(spec, "settlementDeadline")), "sender": get(spec, "authorizer", "owner"), "receiver": receiver,
			"admin": get(spec, "admin"), "instrument": instrument, "amount": toDecimal(amount),
		})
	}
	for _, leg := range get(spec, "transferLegSides").([]any) {
		if get(leg, "side") == "SenderSide" {
			add(get(leg, "otherside", "owner"), get(leg, "instrumentId"), get(leg, "amount"))
		}
	}
	for instrument, amount := range get(spec, "nextIterationFunding").(map[string]any) {
		add(nil, instrument, amount)
	}
	return rows
}
