package tokens_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	prefix        = "splice.lfdecentralizedtrust.org/"
	holdingV2     = "splice-api-token-holding-v2:Splice.Api.Token.HoldingV2:Holding"
	instructionV2 = "splice-api-token-transfer-instruction-v2:Splice.Api.Token.TransferInstructionV2:TransferInstruction"
	eventLog      = "splice-api-token-transfer-events-v2:Splice.Api.Token.TransferEventsV2:EventLog"
	cash, offer   = "bank:Main:Cash", "bank:Main:Offer"
)

// These build the events of a synthetic token that has only version 2 of the standard. Alice witnesses them all.

func holds(id, owner, amount, lock string) harness.Event {
	view := fmt.Sprintf(`{"account": {"owner": %q, "id": "main"}, "instrumentId": {"admin": "bank", "id": "EUR"}, "amount": %q, "lock": %s}`, owner, amount, lock)
	return harness.Create(cash, id, `{}`).WithView(holdingV2, view).SignedBy("bank", owner).WitnessedBy("alice")
}

func spend(id string) harness.Event {
	return harness.Exercise(cash, "Archive", id, `{}`, `{}`).Consuming()
}

// leg is negative when alice pays. The other side is a party, or a mint or a burn.
func leg(other, amount, memo string) string {
	side, account := "ReceiverSide", fmt.Sprintf(`{"owner": %q, "id": ""}`, other)
	if amount[0] == '-' {
		side = "SenderSide"
	}
	if strings.HasPrefix(other, "cip-112/") {
		account = fmt.Sprintf(`{"owner": null, "id": %q}`, other)
	}
	return fmt.Sprintf(`{"side": %q, "otherside": %s, "amount": %q, "instrumentId": "EUR", "meta": {"values": {"%sreason": %q}}}`, side, account, strings.TrimPrefix(amount, "-"), prefix, memo)
}

func logged(inputs, outputs string, legs ...string) harness.Event {
	ins, _ := json.Marshal(strings.Fields(inputs))
	outs, _ := json.Marshal(strings.Fields(outputs))
	return harness.Exercise("bank:Main:Rules", "EventLog_HoldingsChange", "rules", fmt.Sprintf(`{"admin": "bank", "account": {"owner": "alice", "id": "main"},
		"inputHoldingCids": %s, "outputHoldingCids": %s, "transferLegSides": [%s]}`, ins, outs, strings.Join(legs, ",")), `{}`).Through(eventLog).ControlledBy("bank")
}

// under makes a transaction of one exercise and its descendants.
func under(offset int64, root harness.Event, descendants ...harness.Event) harness.Transaction {
	root.LastDescendant = new(len(descendants))
	return harness.Tx(offset, append([]harness.Event{root}, descendants...)...)
}

func TestATokenWithOnlyVersion2(t *testing.T) {
	t.Parallel()
	settle := harness.Exercise("bank:Main:Reserve", "Allocation_Settle", "reserve", `{}`, `{"meta": {"values": {"`+prefix+`tx-kind": "settle-V2-allocation"}}}`)
	offered := func(id, original string) harness.Event {
		return harness.Create(offer, id, `{}`).WithView(instructionV2, `{"originalInstructionCid": `+original+`, "transfer": {"sender": {"owner": "bob"}, "receiver": {"owner": "alice"},
			"amount": "7", "instrumentId": {"admin": "bank", "id": "EUR"}, "executeBefore": "2027-01-01T00:00:00Z", "meta": {"values": {"`+prefix+`reason": "offered"}}}}`).
			SignedBy("bank", "bob").ObservedBy("alice").WitnessedBy("alice")
	}
	forged := `{"extraArgs": {"meta": {"values": {"` + prefix + `reason": "forged", "` + prefix + `burned": "much", "` + prefix + `sender": "carol"}}}}`
	p := stated(t,
		harness.Tx(1, holds("a", "alice", "100", "null"), logged("", "a", leg("cip-112/mint", "100", ""))),
		under(2, harness.Exercise("bank:Main:Rules", "TransferFactory_Transfer", "rules", `{"transfer": {"sender": {"owner": "alice"}}}`, `{}`),
			spend("a"), holds("b", "alice", "90", "null"), logged("a", "b", leg("bob", "-10", "rent"))),
		under(3, settle, spend("b"), holds("c", "alice", "110", "null"),
			logged("b", "c", leg("bob", "30", "first"), leg("carol", "5", "second"), leg("dave", "-12", ""), leg("cip-112/burn", "-3", ""))),
		under(4, settle, logged("", "", leg("bob", "1", "in"), leg("bob", "-1", "out"))),
		harness.Tx(5, offered("o1", "null")),
		harness.Tx(6, harness.Exercise(offer, "Archive", "o1", `{}`, `{}`).Consuming(), offered("o2", `"o1"`)),
		under(7, harness.Exercise(offer, "TransferInstruction_Accept", "o2", forged, `{"output": {"tag": "TransferInstructionResult_Completed"}}`).Through(instructionV2),
			harness.Exercise(offer, "Archive", "o2", `{}`, `{}`).Consuming(), holds("d", "alice", "7", "null")),
		harness.Tx(8, spend("d")),
		harness.Tx(9, spend("c"), holds("e", "alice", "60", "null"), logged("c", "e", leg("cip-112/burn", "-50", "redeemed"))),
		// Another application's JSON has the same keys, and other things under them.
		harness.Tx(10, harness.Exercise("app:Main:Other", "TransferFactory_Transfer", "x", `{"transfer": "none", "meta": [1], "extraArgs": 5}`, `"done"`),
			harness.Exercise("app:Main:Other", "End", "x", `{"meta": {"values": {"`+prefix+`tx-kind": {}}}, "transfer": {"sender": 1}}`, `{"output": [], "meta": {"values": 1}}`).Consuming()),
	)
	p.Expect(steps, "1|mint|NULL|NULL|100|0|0", "2|transfer_out|bob|NULL|-10|0|0", "3|transfer_in|NULL|NULL|20|0|3", "4|transfer_in|bob|NULL|0|0|0",
		"7|transfer_in|bob|forged|7|0|0", "8|archive|NULL|NULL|-7|0|0", "9|burn|NULL|redeemed|-50|0|50")
	p.Expect("SELECT ledger_offset, sender, amount, memo, account, instruction FROM cindex.token_deposits ORDER BY ledger_offset, number",
		"3|bob|30|first|main|NULL", "3|carol|5|second|main|NULL", "4|bob|1|in|main|NULL", "7|bob|7|offered|main|o1")
}

func TestALockThatExpiresIsAnEvent(t *testing.T) {
	t.Parallel()
	p := stated(t, harness.Tx(1, holds("free", "alice", "1", "null"), holds("expired", "alice", "2", `{"expiresAt": "2020-01-01T00:00:00Z"}`),
		holds("brief", "alice", "4", `{"expiresAt": "9999-01-01T00:00:00Z", "expiresAfter": {"microseconds": "1000"}}`), holds("for ever", "alice", "8", "{}")))
	const balance = "SELECT unlocked, locked, total FROM cindex.token_balances"
	p.Expect(balance, "7|8|15")
	p.Ingest(harness.Tx(2, holds("soon", "alice", "16", fmt.Sprintf(`{"expiresAt": %q}`, time.Now().Add(3*time.Second).UTC().Format(time.RFC3339)))))
	p.Follow(runtime.RefreshOptions{})
	p.Await(balance, "23|8|31")
	mentions(t, p.ServeAuth().As("alice").Get("/v1/events?index=token_balances").Body, `"unlocked":"7"`, `"unlocked":"23"`)
}

// hostOnly leaves in PQS what a participant with just one party would have.
const hostOnly = `
	DELETE FROM __exercises WHERE $party <> ALL (witnesses);
	DELETE FROM __contracts WHERE $party <> ALL (witnesses);
	UPDATE __exercises SET witnesses = ARRAY[$party];
	UPDATE __contracts SET witnesses = ARRAY[$party];
	UPDATE __contracts SET divulged_only = true, archived_at_ix = NULL, archive_event_pk = NULL WHERE $party <> ALL (signatories || observers)`

// The synthetic ledger mixes two versions of Amulet from one transaction to the next.
func TestEachPartyHasTheRowsThatItWouldHaveAlone(t *testing.T) {
	t.Parallel()
	ledger := func() *harness.Project {
		p := harness.New(t, installed)
		_, err := runtime.IngestSynthetic(t.Context(), p.Store(), runtime.SyntheticOptions{Seed: 3, Transactions: 500})
		must(t, err)
		return p
	}
	p := ledger()
	p.Refresh()
	expectSound(p)
	expectBalancesOfPQS(t, p)
	p.Expect("SELECT DISTINCT kind FROM cindex.token_history ORDER BY 1", "burn", "merge_split", "mint", "transfer_in", "transfer_out", "unlock")
	// Each payment between two parties of this participant is in the statements of both.
	p.Expect(`(SELECT ledger_offset, party, counterparty FROM cindex.token_history WHERE kind = 'transfer_out' AND counterparty IN (SELECT party FROM cindex.token_history)
		EXCEPT ALL SELECT ledger_offset, sender, party FROM cindex.token_deposits)
		UNION ALL (SELECT ledger_offset, sender, party FROM cindex.token_deposits EXCEPT ALL SELECT ledger_offset, party, counterparty FROM cindex.token_history)`)

	party := p.Value("SELECT party FROM cindex.token_deposits GROUP BY 1 ORDER BY count(instruction) DESC, 1 LIMIT 1")
	alone, role := ledger(), p.PartyRole(false, party)
	alone.Owner.Exec(strings.ReplaceAll(hostOnly, "$party", "'"+party+"'"))
	alone.Refresh()
	for _, view := range []string{"token_history", "token_deposits", "token_balances", "token_pending"} {
		expect(t, role.Rows("SELECT t::text FROM "+view+" AS t ORDER BY 1"), alone.Rows("SELECT t::text FROM cindex."+view+" AS t ORDER BY 1")...)
	}
}
