package tokens_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// expectBalancesOfPQS compares the last balances with PQS itself, for the owners that it hosts.
func expectBalancesOfPQS(t *testing.T, p *harness.Project) {
	t.Helper()
	want := p.Owner.Rows(`SELECT payload ->> 'owner' COLLATE "C", payload #>> '{instrumentId,id}' COLLATE "C", trim_scale(sum((payload ->> 'amount')::numeric))
		FROM active() WHERE template_fqn LIKE '%HoldingV1:Holding' AND payload ->> 'owner' = ANY (witnesses) GROUP BY 1, 2 ORDER BY 1, 2`)
	expect(t, p.Rows(`SELECT * FROM (SELECT DISTINCT ON (party, instrument) party, instrument, trim_scale(balance) AS balance FROM cindex.token_history
		ORDER BY party, instrument, ledger_offset DESC, node_id DESC) AS last WHERE balance <> 0`), want...)
	expect(t, p.Rows("SELECT party, instrument, trim_scale(total) FROM cindex.token_balances ORDER BY 1, 2"), want...)
}

func TestEveryRecording(t *testing.T) {
	t.Parallel()
	// These were read with no interface views.
	viewless := []string{"devnet-transfer-flat", "devnet-transfer-tree", "devnet-validator-snapshot", "scan-doc-excerpts"}
	wantDeposits := map[string][]string{
		"localnet-deposit-withdraw":  {"1134|alice|100|fd53f70c-5c3e-4324-b678-bc6ca90f7325"},
		"localnet-two-step-transfer": {"106|sender|1000|deposit-account-id"},
		"utility-registry":           {"6984|matteo2|10|NULL", "7008|matteo2|50|example-reference-456"},
	}
	for _, name := range slices.DeleteFunc(harness.Recordings(t), func(name string) bool { return name == older || name == current }) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if slices.Contains(viewless, name) {
				p := harness.New(t, installed)
				p.IngestRecording(name)
				expectRefusal(t, p, "It must store interface views", "token_history", "token_balances", "token_deposits")
				return
			}
			p := stated(t, harness.Recording(t, name)...)
			expectBalancesOfPQS(t, p)
			p.Expect(deposits, wantDeposits[name]...)
			if name == "utility-registry" {
				p.Expect("SELECT string_agg(kind || ' ' || trim_scale(balance), ', ' ORDER BY ledger_offset, node_id) FROM cindex.token_history",
					"mint 100, merge_split 100, transfer_out 50, transfer_in 60, merge_split 60, merge_split 60, burn 30, merge_split 30, transfer_out 0, transfer_in 50")
			}
		})
	}
}

func expectRefusal(t *testing.T, p *harness.Project, message string, views ...string) {
	t.Helper()
	mentions(t, p.TryRefresh(runtime.RefreshOptions{}), message)
	for _, view := range views {
		mentions(t, p.Strict().TryExec("TABLE cindex."+view), "is not current")
	}
}

// flat is a ledger as PQS stores it by default.
func flat(transactions []harness.Transaction) []harness.Transaction {
	for _, tx := range transactions {
		for i, e := range tx.Events {
			if e.Archives() {
				tx.Events[i] = harness.Archive(e.Template, e.ContractID)
				tx.Events[i].NodeID = e.NodeID
			}
		}
	}
	return without(transactions, func(e harness.Event) bool { return e.Type == "exercised" })
}

func TestNoStatementWithoutExercises(t *testing.T) {
	t.Parallel()
	for name, transactions := range map[string][]harness.Transaction{
		"a deposit alone": flat(harness.Recording(t, current))[:5],
		"another token":   flat(harness.Recording(t, "utility-registry")),
		"another deposit": flat([]harness.Transaction{under(1, spend("rule"), holds("a", "alice", "1", "null"))}),
		"from some time":  append(harness.Recording(t, current)[:8], flat(harness.Recording(t, current))[8:]...),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t, installed)
			p.Ingest(transactions...)
			expectRefusal(t, p, "--pipeline-datasource=TransactionTreeStream", "token_history", "token_deposits")
			p.Strict().Expect("SELECT count(*) > 0 FROM cindex.token_balances", "t")
		})
	}
}

const statement = "SELECT ledger_offset, kind, trim_scale(unlocked_change), trim_scale(locked_change), trim_scale(balance) FROM cindex.token_history WHERE instrument = 'Amulet' ORDER BY 1"

func TestAPrunedLedgerOpensWithOneRow(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		options []harness.Option
		prune   string
	}{
		"archived":   {[]harness.Option{installed}, "prune_archived_to_offset(21)"},
		"squashed":   {[]harness.Option{installed}, "prune_to_offset(20)"},
		"before 3.5": {[]harness.Option{harness.Prepared(install, harness.Dialect34)}, "prune_to_offset(20)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t, c.options...)
			p.IngestRecording(current)
			p.Owner.Exec("SELECT " + c.prune)
			p.Refresh()
			p.Expect(statement, "21|opening|3090|2000|5090", "22|transfer_in|200|0|5290", "25|merge_split|1000|-1000|5290", "29|transfer_in|500|0|5790")
			expectSound(p)
		})
	}
}

func TestAnAcceptedGapIsOneMoreOpening(t *testing.T) {
	t.Parallel()
	transactions := harness.Recording(t, current)
	for read, want := range map[int][]string{
		9: {"5|transfer_in|200|0|200", "6|transfer_out|-100|0|100", "7|transfer_out|-10|0|90", "8|mint|6000|0|6090", "9|merge_split|-1000|1000|6090", "21|opening|-2000|1000|5090"},
		// No instruction has been seen by then, so that index begins after the prune.
		6: {"5|transfer_in|200|0|200", "6|transfer_out|-100|0|100", "21|opening|2990|2000|5090"},
	} {
		p := stated(t, transactions[:read]...)
		p.Ingest(transactions[read:]...)
		p.Owner.Exec("SELECT prune_archived_to_offset(21)")
		mentions(t, p.TryRefresh(runtime.RefreshOptions{}), "accept-gap")
		p.Run("resume", "--accept-gap")
		p.Refresh()
		p.Expect(statement, append(want, "22|transfer_in|200|0|5290", "25|merge_split|1000|-1000|5290", "29|transfer_in|500|0|5790")...)
		expectSound(p)
	}
}

func TestANameThatComesAfterASafePruneTakesNoHistory(t *testing.T) {
	t.Parallel()
	transactions := harness.Recording(t, current)
	p := stated(t, transactions[:8]...)
	before := p.Rows(statement)
	p.Owner.Exec("SELECT prune_archived_to_offset(7)")
	p.Ingest(transactions[8:10]...)
	p.Refresh()
	expect(t, p.Rows(statement)[:len(before)], before...)
	p.Expect("SELECT ledger_offset, trim_scale(amount) FROM cindex.token_deposits", "5|200")
}

func TestNoStatementWithoutTheViewsOfOffers(t *testing.T) {
	t.Parallel()
	transactions := harness.Recording(t, current)
	for _, tx := range transactions {
		for i := range tx.Events {
			tx.Events[i].Views = slices.DeleteFunc(tx.Events[i].Views, func(v harness.View) bool { return strings.Contains(v.Interface, "TransferInstruction") })
		}
	}
	p := harness.New(t, installed)
	p.Ingest(transactions...)
	expectRefusal(t, p, "It must store interface views", "token_history", "token_deposits", "token_pending")
}

func TestWhatNoExerciseExplainsHaltsNothing(t *testing.T) {
	t.Parallel()
	p := stated(t, without(harness.Recording(t, older)[:8], func(e harness.Event) bool { return e.Choice == "AmuletRules_DevNet_Tap" })...)
	p.Expect("SELECT kind FROM cindex.token_history WHERE ledger_offset = 8", "create")

	p = stated(t, harness.Recording(t, current)...)
	p.Owner.Exec("SELECT redact_exercise(exercise_event_id, 'r') FROM exercises() WHERE exercised_at_offset = 8")
	p.Refresh()
	expectSound(p)
}

func TestASeededLedgerOpensWithOneRow(t *testing.T) {
	t.Parallel()
	transactions, seed := harness.Recording(t, current), harness.Transaction{Offset: 13}
	for _, tx := range transactions[:13] {
		for _, e := range tx.Events {
			seed.Events = slices.DeleteFunc(seed.Events, func(created harness.Event) bool { return e.Archives() && created.ContractID == e.ContractID })
			if e.Type == "created" && strings.Contains(strings.Join(slices.Concat(e.Signatories, e.Observers), " "), "alice::") {
				seed.Events = append(seed.Events, e)
			}
		}
	}
	p := harness.New(t, installed)
	p.Seed(seed)
	p.Refresh()
	p.Expect(statement, "13|opening|1090|5000|6090")
	p.Ingest(transactions[13:]...)
	p.Refresh()
	expect(t, p.Rows(steps)[1:], officialSteps(t, "amulet-0.1.22-v1.json")[9:]...)
	expectBalancesOfPQS(t, p)
	expectSound(p)
}

func TestVerifyFindsABalanceThatIsNotTheHoldings(t *testing.T) {
	t.Parallel()
	p := stated(t, harness.Recording(t, current)...)
	p.Exec("UPDATE cindex_internal." + p.Value("SELECT objects ->> 'table' FROM cindex_internal.serving WHERE name = 'token_history'") + " SET balance = 1 WHERE ledger_offset = 29")
	mentions(t, p.TryRun("verify", "token_mismatches"), "exit status 1", "unexpected", `"balance":1`, `"held":5790`)
}
