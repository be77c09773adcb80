package tokens_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// These are the synthetic ledgers on which a deposit could be credited twice, wrongly or not at all.

const holdingV1 = "splice-api-token-holding-v1:Splice.Api.Token.HoldingV1:Holding"

// meta takes keys and their values in turn.
func meta(pairs ...string) string {
	var members []string
	for i := 0; i < len(pairs); i += 2 {
		members = append(members, fmt.Sprintf("%q: %q", prefix+pairs[i], pairs[i+1]))
	}
	return `{"meta": {"values": {` + strings.Join(members, ",") + `}}}`
}

func choice(name, argument, result string) harness.Event {
	return harness.Exercise("bank:Main:Rules", name, "rules", argument, result)
}

// through makes an exercise the parent of the nodes up to last.
func through(last int, e harness.Event) harness.Event {
	e.LastDescendant = &last
	return e
}

func holdsOf(instrument, id, owner, amount string) harness.Event {
	view := fmt.Sprintf(`{"owner": %q, "instrumentId": {"admin": "bank", "id": %q}, "amount": %q, "lock": null}`, owner, instrument, amount)
	return harness.Create(cash, id, `{}`).WithView(holdingV1, view).SignedBy("bank", owner).WitnessedBy("alice")
}

var fromBob = choice("Send", `{}`, meta("tx-kind", "transfer", "sender", "bob"))

func TestEachDepositIsCreditedOnce(t *testing.T) {
	t.Parallel()
	p := stated(t,
		// The log stands beside the step.
		harness.Tx(1, through(1, fromBob), holds("a", "alice", "100", "null"), logged("", "a", leg("bob", "100", "invoice"))),
		// The receiver pays a fee.
		under(2, fromBob, holds("b", "alice", "99", "null"), logged("", "b", leg("bob", "100", ""), leg("cip-112/burn", "-1", ""))),
		// An executor, and then a payer, write what they like.
		under(3, choice("Allocation_ExecuteTransfer", `{"extraArgs": `+meta("tx-kind", "mint", "sender", "carol")+`}`, meta()), through(2, fromBob), holdsOf("EUR", "c", "alice", "8")),
		under(4, choice("TransferRule_Transfer", `{"transfer": {"sender": "dave", `+meta("sender", "carol")[1:]+`}`, `{}`), holdsOf("EUR", "d", "alice", "5")),
		// A redemption pays out in another instrument.
		under(5, choice("Redeem", `{}`, meta("tx-kind", "burn", "burned", "8")), spend("c"), through(3, fromBob), holdsOf("USD", "e", "alice", "9")),
		// The admin has signed neither the holding nor the log.
		under(6, fromBob, holdsOf("EUR", "f", "alice", "1000").SignedBy("bob").ObservedBy("alice").WitnessedBy("alice"), logged("", "f", leg("bob", "1000", "")).ControlledBy("bob")),
		// The owner is no stakeholder.
		harness.Tx(7, holds("g", "alice", "1", "null").SignedBy("bank").WitnessedBy("alice", "bank")),
	)
	p.Expect(deposits, "1|bob|100|invoice", "2|bob|99|NULL", "3|bob|8|NULL", "4|dave|5|NULL", "5|bob|9|NULL")
	p.Expect(steps+" OFFSET 4", "5|burn|NULL|NULL|-8|0|8", "5|transfer_in|bob|NULL|9|0|0")
	p.Expect("SELECT instrument, total FROM cindex.token_balances ORDER BY 1", "EUR|204", "USD|9")
}

func TestWhatATransferChoiceReallyDid(t *testing.T) {
	t.Parallel()
	pay := func(result string) harness.Event {
		return choice("TransferFactory_Transfer", `{"transfer": {"sender": "alice"}}`, result)
	}
	p := stated(t,
		under(1, choice("TransferFactory_Transfer", `{"transfer": {"sender": "bank"}}`, `{}`), holds("a", "alice", "100", "null"), logged("", "a", leg("cip-112/mint", "100", ""))),
		under(2, pay(`{}`), spend("a"), holds("b", "alice", "50", "null"), logged("a", "b", leg("cip-112/burn", "-50", "traffic"))),
		harness.Tx(3, holdsOf("FEE", "f", "alice", "10")),
		// The fee is in another instrument.
		under(4, pay(meta("burned", "1")), spend("b"), spend("f"), holdsOf("EUR", "c", "alice", "40"), holdsOf("FEE", "g", "alice", "9"), holdsOf("EUR", "x", "bob", "10")),
		// The payment passes through an escrow.
		under(5, pay(`{}`), spend("c"), holdsOf("EUR", "t", "escrow", "10"), spend("t"), holdsOf("EUR", "y", "bob", "10"), holdsOf("EUR", "d", "alice", "30")),
		// The sender claims a fee that the log does not have.
		under(6, pay(meta("burned", "777")), spend("d"), holds("e", "alice", "20", `{"expiresAfter": {"microseconds": "9223372036854775807"}}`), logged("d", "e", leg("bob", "-10", ""))),
	)
	p.Expect(steps, "1|mint|NULL|NULL|100|0|0", "2|burn|NULL|traffic|-50|0|50", "3|create|NULL|NULL|10|0|0", "4|transfer_out|bob|NULL|-10|0|0", "4|merge_split|NULL|NULL|-1|0|1",
		"5|transfer_out|bob|NULL|-10|0|0", "6|transfer_out|bob|NULL|-30|20|0")
	p.Expect(deposits)
	p.Expect("SELECT locked FROM cindex.token_balances WHERE instrument = 'EUR'", "20")
}
