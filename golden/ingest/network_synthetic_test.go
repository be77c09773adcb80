package ingest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// Every record in this file is synthetic.

const (
	amuletRules = "splice-amulet:Splice.AmuletRules:AmuletRules"
	dsoRules    = "splice-dso-governance:Splice.DsoRules:DsoRules"
	voteRequest = "splice-dso-governance:Splice.DsoRules:VoteRequest"
	summary     = `"round": {"number": "7"}, "summary": {"inputAppRewardAmount": "1.5", "inputValidatorRewardAmount": "2",
		"inputSvRewardAmount": "0E-10", "holdingFees": "0.1", "senderChangeFee": "0E-10", "outputFees": ["0.2", "1E-10"]}`
)

func in0120(event harness.Event) harness.Event {
	event.PackageName, event.PackageVersion, event.PackageID = "splice-amulet", "0.1.20", amulet0120
	return event
}

func TestSyntheticPaymentsAddUpExactly(t *testing.T) {
	t.Parallel()
	const allocation = "splice-amulet:Splice.AmuletAllocation:AmuletAllocation"
	logged := func(template string) harness.Event {
		return harness.Exercise(template, "EventLog_HoldingsChange", template, `{"account": {"owner": "d"}, "transferLegSides": [
			{"side": "SenderSide", "otherside": {"owner": "a"}, "amount": "3"},
			{"side": "SenderSide", "otherside": {"owner": null, "id": "cip-112/burn"}, "amount": "100"},
			{"side": "ReceiverSide", "otherside": {"owner": "b"}, "amount": "4"}]}`, `{}`).
			Through("splice-api-token-transfer-events-v2:Splice.Api.Token.TransferEventsV2:EventLog")
	}
	p := indexed(t,
		harness.Tx(1, in0120(harness.Exercise(amuletRules, "AmuletRules_Transfer", "rules", `{"transfer": {"sender": "a", "outputs": [
			{"receiver": "b", "amount": "9007199254740993.0000000001"}, {"receiver": "a", "amount": "5"}, {"receiver": "c", "amount": "0.2"}]}}`, "{"+summary+"}"))),
		harness.Tx(2, in0120(harness.Create(allocation, "leg", `{"allocation": {"transferLeg": {"sender": "b", "receiver": "c", "amount": "8"}}}`))),
		harness.Tx(3, in0120(harness.Exercise(allocation, "Allocation_ExecuteTransfer", "leg", `{}`, `{}`).
			Through("splice-api-token-allocation-v1:Splice.Api.Token.AllocationV1:Allocation").Consuming())),
		harness.Tx(4, logged(amuletRules), logged("other-token:Token:Rules")),
		harness.Tx(5, in0120(harness.Exercise(amuletRules, "AmuletRules_BuyMemberTraffic", "rules", `{}`, `{"amuletPaid": "10", `+summary+"}"))),
		// On a ledger that logs its burns, this mints 3.5 and burns nothing.
		harness.Tx(6, harness.Exercise("splice-amulet:Splice.AmuletRules:TransferPreapproval", "TransferPreapproval_SendV2", "p", `{}`, `{"result": {`+summary+"}}")))
	p.Expect(documented(t, "network_transfers"), "a|b|9007199254740993.0000000001", "a|c|0.2", "b|c|8", "d|a|3")
	p.Expect("SELECT cc, transfers, in_offers FROM cindex.network_transfers_per_day", "9007199254740996.2000000001|2|1")
	p.Expect(documented(t, "network_transfer_offers"), "b|1|8")
	p.Expect(documented(t, "network_mints_and_burns"), "2026-01-01T00:00:00Z|10.5000000000|110.6000000002")
	p.Expect("SELECT minted FROM cindex.network_round_totals WHERE round = 7", "10.5000000000")
}

func TestSyntheticRoundsAndLiveness(t *testing.T) {
	t.Parallel()
	const license = "splice-amulet:Splice.ValidatorLicense:ValidatorLicense"
	const couponV2 = "splice-amulet:Splice.Amulet:RewardCouponV2"
	made := 0
	inRound := func(template string, round int, fields string) harness.Event {
		made++
		return harness.Create("splice-amulet:Splice."+template, fmt.Sprint("c", made), fmt.Sprintf(`{"round": {"number": "%d"}, %s}`, round, fields))
	}
	p := indexed(t,
		harness.Tx(1, inRound("Round:SummarizingMiningRound", 7, `"amuletPrice": "0.005"`),
			inRound("Amulet:SvRewardCoupon", 7, `"sv": "s", "beneficiary": "b", "weight": "10000"`),
			inRound("Amulet:RewardCouponV2", 7, `"provider": "p", "amount": "2.5"`),
			inRound("Amulet:AppRewardCoupon", 7, `"provider": "p", "featured": true, "amount": "3"`),
			harness.Create(license, "old", `{"validator": "v", "sponsor": "s"}`),
			harness.Create(license, "idle", `{"validator": "w", "sponsor": "s", "metadata": null}`)),
		harness.Tx(2, inRound("Round:ClosedMiningRound", 7, `"issuancePerSvRewardCoupon": "0.4"`),
			harness.Exercise(license, "ValidatorLicense_RecordValidatorLivenessActivity", "old", `{}`, `{}`).Consuming(),
			harness.Create(license, "new", `{"validator": "v", "sponsor": "v", "lastActiveAt": "2026-01-01T00:00:02Z",
				"metadata": {"version": "0.7.4", "contactPoint": ""}, "faucetState": {"lastReceivedFor": {"number": "9"}, "numCouponsMissed": "1"}}`)),
		// The V2 coupon is unhidden, and then split.
		harness.Tx(3, harness.Archive(couponV2, "c3"), inRound("Amulet:RewardCouponV2", 7, `"provider": "p", "amount": "2.5"`)),
		harness.Tx(4, harness.Archive(couponV2, "c6"), inRound("Amulet:RewardCouponV2", 7, `"provider": "p", "beneficiary": "x", "amount": "2"`),
			inRound("Amulet:RewardCouponV2", 7, `"provider": "p", "beneficiary": "y", "amount": "0.5"`)))
	p.Expect(documented(t, "network_round_phases"), "7|closed|0.005|0.4")
	p.Expect(documented(t, "network_round_coupons"), "7|featured_app|1|3", "7|sv|1|10000", "7|v2|1|2.5")
	p.Expect(documented(t, "network_coupons"), "p|2.5")
	p.Expect(documented(t, "network_coupon_creates"), "x|2", "y|0.5")
	p.Expect(documented(t, "network_coupon_archives"), "7|2")
	p.Expect(documented(t, "network_validators"), "w|NULL|NULL", "v|0.7.4|2026-01-01T00:00:02Z")
	p.Expect(documented(t, "network_liveness"), "v|1|2026-01-01T00:00:02Z")
}

func vote(sv string, accept bool) string {
	return fmt.Sprintf(`{"sv": %q, "accept": %t, "reason": {"url": "", "body": ""}}`, sv, accept)
}

func request(tracking string, votes ...string) string {
	for i, cast := range votes {
		votes[i] = fmt.Sprintf(`["name-%d", %s]`, i, cast)
	}
	return fmt.Sprintf(`{"requester": "name-0", "trackingCid": %s, "votes": [%s], "voteBefore": "2026-02-01T00:00:00Z", "reason": {"url": "", "body": "why"},
		"action": {"tag": "ARC_DsoRules", "value": {"dsoAction": {"tag": "SRARC_OffboardSv", "value": {"sv": "c"}}}}}`, tracking, strings.Join(votes, ","))
}

func TestSyntheticGovernance(t *testing.T) {
	t.Parallel()
	open := func(offset int64, id string) harness.Transaction {
		return harness.Tx(offset,
			harness.Exercise(dsoRules, "DsoRules_RequestVote", "rules", `{"requester": "a", "reason": {"body": "why"}}`, `{"voteRequest": "`+id+`"}`),
			harness.Create(voteRequest, id, request("null", vote("a", true))))
	}
	cast := func(offset int64, from, to string, accept bool) harness.Transaction {
		return harness.Tx(offset,
			harness.Exercise(dsoRules, "DsoRules_CastVote", "rules", `{"vote": `+vote("b", accept)+`}`, `{"voteRequest": "`+to+`"}`),
			harness.Archive(voteRequest, from), harness.Create(voteRequest, to, request(`"p1"`, vote("a", true), vote("b", accept))))
	}
	p := indexed(t, open(1, "p1"), cast(2, "p1", "p1b", true), cast(3, "p1b", "p1c", false), open(4, "p2"),
		harness.Tx(5, harness.Exercise(dsoRules, "DsoRules_CloseVoteRequest", "rules", `{"requestCid": "p2"}`,
			`{"completedAt": "2026-02-01T00:00:00Z", "offboardedVoters": [], "abstainingSvs": ["name-1"],
			"outcome": {"tag": "VRO_Expired", "value": {}}, "request": `+request("null", vote("a", true))+`}`), harness.Archive(voteRequest, "p2")))
	p.Expect(documented(t, "network_proposals"), "p1|SRARC_OffboardSv|1|1")
	p.Expect(documented(t, "network_votes"), "p1|a|t", "p1|b|f", "p2|a|t")
	p.Expect(documented(t, "network_vote_results"), `p2|SRARC_OffboardSv|Expired|1|0|["name-1"]`)
}

func TestSyntheticSuperValidators(t *testing.T) {
	t.Parallel()
	rules := func(id string, svs ...string) harness.Event {
		for i, sv := range svs {
			svs[i] = fmt.Sprintf(`[%q, {"name": %[1]q, "participantId": "PAR::x", "svRewardWeight": "10", "joinedAsOfRound": {"number": "0"}}]`, sv)
		}
		return harness.Create(dsoRules, id, `{"dso": "dso", "epoch": "0", "offboardedSvs": [], "svs": [`+strings.Join(svs, ",")+`],
			"config": {"decentralizedSynchronizer": {"activeSynchronizerId": "global", "synchronizers": [["global", {"state": "DS_Operational"}]]}}}`)
	}
	node := func(sv, config string) harness.Event {
		return harness.Create("splice-dso-governance:Splice.DSO.SvState:SvNodeState", sv,
			fmt.Sprintf(`{"sv": %q, "svName": %[1]q, "state": {"synchronizerNodes": [["global", %s]]}}`, sv, config))
	}
	p := indexed(t,
		harness.Tx(1, rules("r1", "a", "b", "c"), node("c", `{}`),
			node("a", `{"sequencer": {"sequencerId": "SEQ::a", "url": "https://a.example"}, "scan": {"publicUrl": "https://scan.a.example"}}`),
			node("b", `{"sequencer": null, "physicalSynchronizers": [["1", {"sequencer": {"url": "https://b.example"}}], ["2", {"sequencer": null}]]}`)),
		harness.Tx(2, harness.Exercise(dsoRules, "DsoRules_OffboardSv", "r1", `{}`, `{}`).Consuming(), rules("r2", "a", "b")))
	p.Expect(documented(t, "network_dso"), "a|10|global", "b|10|global")
	p.Expect("SELECT synchronizers -> 0 ->> 'state' FROM cindex.network_dso", "DS_Operational")
	p.Expect(documented(t, "network_sv_nodes"), `a|global|["https://a.example"]|https://scan.a.example`, `b|global|["https://b.example"]|NULL`)
}
