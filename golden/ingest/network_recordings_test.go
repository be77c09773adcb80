package ingest_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const amulet0120 = "23f47481dab6b1ec01339d6e14494d85bb2844c25f45b26fc5c9ef4cd4942d1f"

type heldCoin struct {
	owner  string
	amount *big.Rat
}

// coinOf reads the create of an Amulet or a LockedAmulet.
func coinOf(t *testing.T, event harness.Event) (heldCoin, bool) {
	if event.Type != "created" || !isCoin(event) {
		return heldCoin{}, false
	}
	type amulet struct {
		Owner  string
		Amount struct{ InitialAmount *big.Rat }
		Amulet *amulet
	}
	var payload amulet
	if err := json.Unmarshal(event.Payload, &payload); err != nil {
		t.Fatal(err)
	}
	if payload.Amulet != nil {
		payload = *payload.Amulet
	}
	return heldCoin{payload.Owner, payload.Amount.InitialAmount}, true
}

func isCoin(event harness.Event) bool {
	return strings.HasSuffix(event.Template, ":Amulet") || strings.HasSuffix(event.Template, ":LockedAmulet")
}

// paid works out who paid whom from the coins alone: whoever archives one pays for those that others get.
func paid(t *testing.T, transactions []harness.Transaction) (rows []string) {
	totals := map[string]*big.Rat{}
	for _, tx := range transactions {
		var spenders []string
		for _, event := range tx.Events {
			if isCoin(event) && event.Choice == "Archive" {
				spenders = event.Controllers
			}
		}
		payer := slices.IndexFunc(spenders, func(party string) bool { return !strings.HasPrefix(strings.ToLower(party), "dso::") })
		for _, event := range tx.Events {
			if made, ok := coinOf(t, event); ok && payer >= 0 && made.owner != spenders[payer] {
				pair := spenders[payer] + "|" + made.owner
				if totals[pair] != nil {
					made.amount.Add(made.amount, totals[pair])
				}
				totals[pair] = made.amount
			}
		}
	}
	for _, pair := range slices.Sorted(maps.Keys(totals)) {
		rows = append(rows, pair+"|"+totals[pair].FloatString(10))
	}
	return rows
}

// checkBurns compares each transaction whose spent coins are all known with what it burned.
func checkBurns(t *testing.T, p *harness.Project, transactions []harness.Transaction) (checked int) {
	coins := map[string]heldCoin{}
	for _, tx := range transactions {
		lost, known, spends := new(big.Rat), true, false
		for _, event := range tx.Events {
			if made, ok := coinOf(t, event); ok {
				coins[event.ContractID] = made
				lost.Sub(lost, made.amount)
			} else if spent, ok := coins[event.ContractID]; ok && event.Archives() {
				lost.Add(lost, spent.amount)
				spends = true
			} else if isCoin(event) && event.Archives() {
				known = false
			}
		}
		if known && spends {
			checked++
			p.Expect(fmt.Sprintf(`SELECT round(coalesce(sum(burned), 0), 10)
				FROM cindex.network_mints_and_burns WHERE _offset = %d`, tx.Offset), lost.FloatString(10))
		}
	}
	return checked
}

// beforeTheLog makes a synthetic ledger of 0.1.20, which nests its choices as 0.1.22 does but logs nothing.
func beforeTheLog(transactions []harness.Transaction) []harness.Transaction {
	for i := range transactions {
		events := slices.DeleteFunc(transactions[i].Events, func(e harness.Event) bool { return e.Choice == "EventLog_HoldingsChange" })
		for j := range events {
			if events[j].PackageName == "splice-amulet" {
				events[j].PackageID, events[j].PackageVersion = amulet0120, "0.1.20"
			}
		}
		transactions[i].Events = events
	}
	return transactions
}

func TestTransfersAndBurnsMatchTheCoins(t *testing.T) {
	t.Parallel()
	ledgers := map[string][]harness.Transaction{
		"synthetic 0.1.20": beforeTheLog(harness.Recording(t, "amulet-0.1.22-wallet")),
	}
	for _, name := range []string{"amulet-0.1.13-wallet", "amulet-0.1.22-wallet", "localnet-deposit-withdraw"} {
		ledgers[name] = harness.Recording(t, name)
	}
	for name, transactions := range ledgers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, want := indexed(t, transactions...), paid(t, transactions)
			got := p.Rows("SELECT sender, receiver, round(cc, 10) FROM (" + documented(t, "network_transfers") + ") AS q")
			if slices.Sort(got); len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("transfers\n%q\ncoins\n%q", got, want)
			}
			p.Expect(`SELECT sum(cc) = (SELECT sum((p ->> 'amount')::numeric) FROM cindex.network_transfers, jsonb_array_elements(payments) AS p)
				FROM cindex.network_transfers_per_day`, "t")
			if checked := checkBurns(t, p, transactions); len(transactions) > 10 && checked < 10 {
				t.Errorf("only %d transactions had all their coins", checked)
			}
			coupons := strings.Count(harness.Lines(t, transactions...), `RewardCoupon"`)
			p.Expect("SELECT coalesce(sum(coupons), 0) FROM cindex.network_round_coupons", fmt.Sprint(coupons))
		})
	}
}

func TestDevNetRoundsAndValidator(t *testing.T) {
	t.Parallel()
	transactions := append(harness.Recording(t, "devnet-mining-rounds"), harness.Recording(t, "devnet-validator-snapshot")...)
	for i := range transactions {
		transactions[i].Offset, transactions[i].ID = int64(i+1), fmt.Sprint("snapshot-", i+1)
	}
	p := indexed(t, transactions...)
	p.Expect("SELECT phase, count(*), count(usd_per_cc), count(sv_rate) FROM ("+documented(t, "network_round_phases")+") AS q GROUP BY 1 ORDER BY 1",
		"issuing|3|0|3", "open|3|3|0")
	p.Expect("SELECT count(*), bool_and(version IS NOT NULL) FROM cindex.network_validators JOIN cindex.network_validator_liveness USING (validator, last_active_at)", "1|t")
}

func TestATransferToOneselfPaysNobody(t *testing.T) {
	t.Parallel()
	p := indexed(t, harness.Recording(t, "devnet-transfer-tree")...)
	p.Expect("SELECT choice, payments, amount FROM cindex.network_transfers", "AmuletRules_Transfer|[]|NULL")
}
