package tokens_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/corpus"
	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const older, current = "amulet-0.1.13-wallet", "amulet-0.1.22-wallet"

// A summary is one instrument's in version 1 of the parser's output. Later ones are lists of them.
type summary struct{ AmountChange string }

func (s *summary) UnmarshalJSON(data []byte) error {
	var list []struct{ AmountChange string }
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	err := json.Unmarshal(data, &list)
	for _, one := range list {
		s.AmountChange = one.AmountChange
	}
	return err
}

type officialEvent struct {
	Label struct {
		Type, Sender, BurnAmount string
		Reason                   *string
		ReceiverAmounts          []struct{ Receiver string }
	}
	Unlocked summary `json:"unlockedHoldingsChangeSummary"`
	Locked   summary `json:"lockedHoldingsChangeSummary"`
}

// official calls visit with each event that Splice's parser made of a recording, and its offset there.
func official(t *testing.T, file string, visit func(offset int64, e officialEvent)) {
	var history struct {
		Transactions []struct {
			Offset int64
			Events []officialEvent
		}
	}
	must(t, json.Unmarshal([]byte(harness.ReadFile(t, corpus.Path(t, "data", "token-history", file))), &history))
	for _, tx := range history.Transactions {
		for _, e := range tx.Events {
			visit(tx.Offset+1, e)
		}
	}
}

func number(text string) *big.Rat {
	value, _ := new(big.Rat).SetString(cmp.Or(text, "0"))
	return value
}

func spell(value *big.Rat) string {
	return strings.TrimSuffix(strings.TrimRight(value.FloatString(10), "0"), ".")
}

// officialSteps spells a history of version 1 as the query steps does.
func officialSteps(t *testing.T, file string) (rows []string) {
	kinds := map[string]string{"TransferIn": "transfer_in", "TransferOut": "transfer_out", "MergeSplit": "merge_split", "Mint": "mint", "Create": "create"}
	official(t, file, func(offset int64, e officialEvent) {
		other := e.Label.Sender
		if len(e.Label.ReceiverAmounts) == 1 {
			other = e.Label.ReceiverAmounts[0].Receiver
		}
		rows = append(rows, fmt.Sprintf("%d|%s|%s|%s|%s|%s|%s", offset, kinds[e.Label.Type], cmp.Or(strings.Split(other, ":")[0], "NULL"), *cmp.Or(e.Label.Reason, new("NULL")),
			spell(number(e.Unlocked.AmountChange)), spell(number(e.Locked.AmountChange)), spell(number(e.Label.BurnAmount))))
	})
	if len(rows) != 17 {
		t.Fatalf("%s has %d events", file, len(rows))
	}
	return rows
}

// without takes some events out of a ledger.
func without(transactions []harness.Transaction, unwanted func(harness.Event) bool) []harness.Transaction {
	for i := range transactions {
		transactions[i].Events = slices.DeleteFunc(transactions[i].Events, unwanted)
	}
	return transactions
}

func isLog(e harness.Event) bool { return e.Choice == "EventLog_HoldingsChange" }

func TestHistoriesEqualTheOfficialParsers(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		transactions []harness.Transaction
		file, last   string
	}{
		"0.1.13": {harness.Recording(t, older), "amulet-0.1.13-v1.json", "489"},
		"0.1.22": {harness.Recording(t, current), "amulet-0.1.22-v1.json", "500"},
		// From 0.1.17 to 0.1.20 the choices are those of 0.1.22, and nothing is logged.
		"no log": {without(harness.Recording(t, current), isLog), "amulet-0.1.22-v1.json", "500"},
	} {
		for way, refresh := range map[string]func(*harness.Project){
			"at once": func(p *harness.Project) {
				p.Ingest(c.transactions...)
				p.Exec("CALL cindex.refresh()")
			},
			"following": func(p *harness.Project) {
				p.Ingest(c.transactions[:5]...)
				p.Refresh()
				p.Ingest(c.transactions[5:]...)
				p.RefreshWith(runtime.RefreshOptions{Window: 1 + len(name)%2*2})
			},
		} {
			t.Run(name+"/"+way, func(t *testing.T) {
				t.Parallel()
				p := harness.New(t, installed)
				refresh(p)
				p.Expect(steps, officialSteps(t, c.file)...)
				p.Expect(deposits, "5|aliceValidator|200|token-standard-transfer-description", "22|bob|200|NULL", "29|charlie|"+c.last+"|non-ts-transfer")
				p.Expect("SELECT string_agg(ledger_offset::text, ' ' ORDER BY ledger_offset) FROM cindex.token_history WHERE instruction IS NOT NULL GROUP BY instruction ORDER BY min(ledger_offset)",
					"9 14", "10 15", "11 16", "12", "13", "22")
				p.Expect("SELECT direction, counterparty, trim_scale(amount) FROM cindex.token_pending ORDER BY 1", "in|bob::normalized|200", "out|bob::normalized|1000")
				expectSound(p)
			})
		}
	}
}

// Version 2 of the parser has an event for each log, where a step can hold several. The changes of each transaction must agree.
func TestChangesEqualThoseOfVersion2(t *testing.T) {
	t.Parallel()
	changes := map[int64][2]*big.Rat{}
	official(t, "amulet-0.1.22-v2.json", func(offset int64, e officialEvent) {
		if changes[offset][0] == nil {
			changes[offset] = [2]*big.Rat{new(big.Rat), new(big.Rat)}
		}
		changes[offset][0].Add(changes[offset][0], number(e.Unlocked.AmountChange))
		changes[offset][1].Add(changes[offset][1], number(e.Locked.AmountChange))
	})
	var want []string
	for offset := range int64(32) {
		if change, ok := changes[offset]; ok {
			want = append(want, fmt.Sprintf("%d|%s|%s", offset, spell(change[0]), spell(change[1])))
		}
	}
	const query = "SELECT ledger_offset, trim_scale(sum(unlocked_change)), trim_scale(sum(locked_change)) FROM cindex.token_history WHERE instrument = 'Amulet' GROUP BY 1 ORDER BY 1"
	stated(t, harness.Recording(t, current)...).Expect(query, want...)

	// This is the same ledger as a token with nothing but version 2 would have it.
	p := stated(t, without(harness.Recording(t, current), func(e harness.Event) bool {
		return e.Type == "exercised" && !isLog(e) && e.Choice != "Archive" && !e.Archives()
	})...)
	p.Expect(query, want...)
	p.Expect(steps+" LIMIT 5", "5|transfer_in|aliceValidator|token-standard-transfer-description|200|0|0", "6|transfer_out|aliceValidator|NULL|-100|0|0",
		"7|transfer_out|aliceValidator|NULL|-10|0|0", "8|mint|NULL|tapped DevNet faucet|6000|0|0", "9|merge_split|NULL|NULL|-1000|1000|0")
}
