package refresh_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// unrecorded is a synthetic ledger of what the examples read and no recording
// shows. It all happened a minute ago, except the last fee, which is two hours old.
func unrecorded() []harness.Transaction {
	transactions := []harness.Transaction{
		harness.Tx(10, rewardCoupons()...),
		harness.Tx(20, spendings()...),
		harness.Tx(30, nameOperations()...),
		harness.Tx(40, licenses()...),
		harness.Tx(50, tokens()...),
		harness.Tx(60, rules("AmuletRules_Transfer", `{"transfer": {"sender": "alice", "inputs": [], "outputs": []}}`,
			`{`+transferResult("0.0000000000")+`, `+burned("0.6")+`}`)),
	}
	now := time.Now()
	for i := range transactions {
		transactions[i].EffectiveAt = now.Add(-time.Minute)
	}
	transactions[len(transactions)-1].EffectiveAt = now.Add(-2 * time.Hour)
	return transactions
}

func rules(choice, argument, result string) harness.Event {
	return harness.Exercise(amuletRules, choice, "rules", argument, result).Version("0.1.13")
}

func burned(amount string) string {
	return fmt.Sprintf(`"meta": {"values": {"%sburned": %q}}`, splicePrefix, amount)
}

// transferResult gives the members of a result with fees of 0.6 and the same amount of each reward.
func transferResult(reward string) string {
	return fmt.Sprintf(`"round": {"number": "9"}, "summary": {
		"inputAppRewardAmount": %[1]q, "inputValidatorRewardAmount": %[1]q, "inputSvRewardAmount": %[1]q,
		"holdingFees": "0.1", "senderChangeFee": "0.2", "outputFees": ["0.3"], "amuletPrice": "0.005"}`, reward)
}

func rewardCoupons() []harness.Event {
	const module = "splice-amulet:Splice.Amulet:"
	return []harness.Event{
		harness.Create(module+"AppRewardCoupon", "collected", `{"provider": "alice", "featured": true, "amount": "3.0", "round": {"number": "5"}}`),
		harness.Create(module+"AppRewardCoupon", "shared", `{"provider": "alice", "beneficiary": "bob", "featured": false, "amount": "1.0", "round": {"number": "6"}}`),
		harness.Create(module+"RewardCouponV2", "v2", `{"provider": "bob", "beneficiary": null, "amount": "2.0", "round": {"number": "7"}}`),
		harness.Create(module+"SvRewardCoupon", "sv", `{"sv": "carol", "beneficiary": "alice", "weight": "10000", "round": {"number": "8"}}`),
	}
}

func bought(id, purchases, bytes, paid string) harness.Event {
	return harness.Create(traffic, id, fmt.Sprintf(`{"dso": "dso", "memberId": "PAR::alice", "synchronizerId": "global", "migrationId": "1",
		"numPurchases": %q, "totalPurchased": %q, "amuletSpent": %q, "usdSpent": "0.6"}`, purchases, bytes, paid)).SignedBy("dso").WitnessedBy("alice")
}

func spendings() []harness.Event {
	purchase := func(reward, paid, total string) string {
		return fmt.Sprintf(`{"transferResult": {%s}, "amuletPaid": %q, %s}`, transferResult(reward), paid, burned(total))
	}
	return []harness.Event{
		harness.Exercise(preapproval, "TransferPreapproval_Send", "preapproval", `{}`, `{`+burned("0.6")+`}`),
		rules("AmuletRules_Transfer",
			`{"transfer": {"sender": "alice", "inputs": [{"tag": "InputAppRewardCoupon", "value": "collected"}], "outputs": []}}`,
			`{`+transferResult("1.1")+`, `+burned("0.6")+`}`),
		harness.Exercise("splice-amulet:Splice.Amulet:AppRewardCoupon", "Archive", "collected", `{}`, `{}`).Consuming(),
		rules("AmuletRules_BuyMemberTraffic",
			`{"provider": "alice", "inputs": [], "memberId": "PAR::alice", "synchronizerId": "global", "migrationId": "1", "trafficAmount": "2000000"}`,
			`{`+transferResult("0.0000000000")+`, "amuletPaid": "120.0", `+burned("120.6")+`}`),
		rules("AmuletRules_CreateExternalPartySetupProposal", `{"validator": "bob", "inputs": []}`, purchase("0.0", "10.0", "10.6")).ControlledBy("bob"),
		harness.Exercise(preapproval, "TransferPreapproval_Renew", "preapproval", `{"inputs": []}`, purchase("2.0", "5.0", "5.6")).ControlledBy("bob").Version("0.1.13"),
		harness.Exercise(amulet, "Amulet_Expire", "dust", `{}`, `{"expireSum": {"owner": "dave"}, `+burned("0.25")+`}`).Version("0.1.13"),
		harness.Exercise(preapproval, "TransferPreapproval_SendV2", "preapproval", `{"sender": "carol", "inputs": []}`,
			`{"result": {`+strings.Replace(transferResult("1.0"), `"holdingFees"`, `"inputUnclaimedActivityRecordAmount": "10", "inputDevelopmentFundAmount": "20", "holdingFees"`, 1)+`}}`).Version("0.1.22"),
		// A V2 allocation burns, and only the log says so.
		harness.Exercise(amuletRules, "EventLog_HoldingsChange", "rules", `{"account": {"owner": "carol"}, "transferLegSides": [
			{"side": "SenderSide", "otherside": {"id": "cip-112/burn"}, "amount": "4.5"}, {"side": "SenderSide", "otherside": {"owner": "bob", "id": ""}, "amount": "9"}]}`, `{}`).
			Through(eventLog).Version("0.1.22"),
		// The second was bought by a transfer, and the third is a merge.
		bought("first", "1", "2000000", "120.0"), bought("second", "1", "500000", "30.0"), bought("merged", "2", "2500000", "150.0"),
	}
}

func nameOperations() []harness.Event {
	return []harness.Event{
		harness.Exercise(ansRules, "AnsRules_RequestEntry", "ans", `{"user": "alice", "name": "alice.cns"}`, `{"entryCid": "context"}`),
		harness.Exercise(ansRules, "AnsRules_CollectInitialEntryPayment", "ans", `{"user": "alice", "entryContext": "context"}`, `{"entryCid": "entry-1"}`),
		harness.Exercise(ansRules, "AnsRules_CollectEntryRenewalPayment", "ans",
			`{"user": "alice", "entryContext": "context", "entryCid": "entry-1"}`, `{"entryCid": "entry-2"}`),
	}
}

func licenses() []harness.Event {
	return []harness.Event{
		harness.Create(license, "bare", `{"validator": "alice", "sponsor": "carol"}`),
		harness.Exercise(license, "ValidatorLicense_ReportActive", "bare", `{}`, `{"licenseCid": "full"}`).Consuming(),
		harness.Create(license, "full", `{"validator": "alice", "sponsor": "carol", "lastActiveAt": "2026-01-01T10:00:00.5Z",
			"metadata": {"version": "0.7.4", "contactPoint": ""}, "faucetState": {"numCouponsMissed": "2"}}`),
	}
}

func tokens() []harness.Event {
	const leg = `{"sender": "alice", "receiver": "bob", "amount": "7.5", "instrumentId": {"admin": "bank", "id": "EUR"},
		"executeBefore": "2026-02-01T00:00:00Z"}`
	holds := func(id, amount, lock string) harness.Event {
		return harness.Create("bank:Main:Cash", id, `{}`).WithView(holding,
			fmt.Sprintf(`{"owner": "alice", "instrumentId": {"admin": "bank", "id": "EUR"}, "amount": %q, "lock": %s}`, amount, lock))
	}
	const second = `{"settlement": {"executors": ["venue"], "id": "trade-2"}, "allocation": {"admin": "bank", "authorizer": {"owner": "alice"}, "nextIterationFunding": {"EUR": "4"},
		"transferLegSides": [{"side": "ReceiverSide", "otherside": {"owner": "bob"}, "instrumentId": "EUR", "amount": "1"},
			{"side": "SenderSide", "otherside": {"owner": "bob"}, "instrumentId": "EUR", "amount": "2"}]}}`
	return []harness.Event{
		holds("free", "10.0", "null"), holds("locked", "7.5", "{}"), holds("witnessed", "99.0", "null").WitnessedBy("carol"),
		holds("expired", "1", `{"expiresAt": "2020-01-01T00:00:00Z"}`), holds("lapsed", "2", `{"expiresAfter": {"microseconds": "1"}}`),
		harness.Create("bank:Main:Reserve", "both", `{}`).WithView(allocation, `{"allocation": {"transferLeg": `+leg+`,
			"settlement": {"executor": "venue", "settlementRef": {"id": "trade-1"}, "settleBefore": "2026-03-01T00:00:00Z"}}}`).WithView(allocationV2, second),
		harness.Create("bank:Main:Reserve", "later", `{}`).WithView(allocationV2, second),
		// Another token's events burn no CC.
		harness.Exercise("bank:Main:Rules", "EventLog_HoldingsChange", "bank", `{}`, `{}`).Through(eventLog),
	}
}
