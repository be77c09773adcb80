package refresh_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// This file and expected_test.go work out what each example must hold, from the
// transactions alone. They share no code with cindex.

// row holds nil, string, bool, int64, decimal, time.Time or a JSON value for each column.
type row map[string]any

// record is a contract under one of its names, or an exercise.
type record struct {
	harness.Event
	// name is the template, or the interface of a view or of a choice.
	name                      string
	payload, argument, result any
	at                        time.Time
	reserved                  row
	// params are the values that the examples were given.
	params map[string]string
}

// history is what PQS would hold after a run of transactions.
type history struct {
	t         *testing.T
	contracts map[string][]*record
	exercises []*record
}

// replay returns the records of a ledger, with their reserved columns.
func replay(t *testing.T, transactions []harness.Transaction) []*record {
	h := history{t: t, contracts: map[string][]*record{}}
	for _, tx := range transactions {
		for _, event := range tx.Events {
			switch event.Type {
			case "created":
				h.create(tx, event, event.Template, event.Payload)
				for _, view := range event.Views {
					h.create(tx, event, view.Interface, view.View)
				}
			case "exercised":
				h.exercise(tx, event)
			}
			if event.Archives() {
				h.archive(tx, event)
			}
		}
	}
	return append(slices.Concat(slices.Collect(maps.Values(h.contracts))...), h.exercises...)
}

func position(tx harness.Transaction, event harness.Event) row {
	return row{
		"_offset": tx.Offset, "_node_id": int64(event.NodeID), "_transaction_id": tx.ID,
		"_effective_at": tx.EffectiveAt.Truncate(time.Millisecond), "_contract_id": event.ContractID,
	}
}

func (h *history) create(tx harness.Transaction, event harness.Event, name string, payload json.RawMessage) {
	stakeholders := slices.Concat(event.Signatories, event.Observers)
	seenByStakeholder := slices.ContainsFunc(event.Witnesses, func(party string) bool { return slices.Contains(stakeholders, party) })
	reserved := position(tx, event)
	maps.Copy(reserved, row{
		"_template_fqn": name, "_readers": partySet(stakeholders), "_observers": partySet(event.Observers),
		"_archived_at_offset": nil, "_divulged_only": len(event.Witnesses) > 0 && !seenByStakeholder,
		"_created_at_offset": tx.Offset, "_created_node_id": reserved["_node_id"],
		"_created_effective_at": reserved["_effective_at"], "_created_transaction_id": tx.ID,
	})
	contract := &record{Event: event, name: name, payload: decode(h.t, payload), reserved: reserved}
	h.contracts[event.ContractID] = append(h.contracts[event.ContractID], contract)
}

func (h *history) archive(tx harness.Transaction, event harness.Event) {
	for _, contract := range h.contracts[event.ContractID] {
		maps.Copy(contract.reserved, position(tx, event))
		contract.reserved["_archived_at_offset"] = tx.Offset
		if contract.reserved["_created_at_offset"] == tx.Offset {
			contract.reserved["_divulged_only"] = true
		}
	}
}

func (h *history) exercise(tx harness.Transaction, event harness.Event) {
	name := cmp.Or(event.Interface, event.Template)
	readers := slices.Concat(event.Witnesses, event.Controllers)
	var observers []string
	for _, contract := range h.contracts[event.ContractID] {
		if contract.name == name {
			readers, observers = append(readers, contract.Signatories...), contract.Observers
		}
	}
	if event.Archives() {
		readers = append(readers, observers...)
	}
	reserved := position(tx, event)
	maps.Copy(reserved, row{"_template_fqn": name, "_readers": partySet(readers), "_observers": partySet(observers)})
	h.exercises = append(h.exercises, &record{
		Event: event, name: name, argument: decode(h.t, event.Argument), result: decode(h.t, event.Result),
		at: tx.EffectiveAt.Truncate(time.Millisecond), reserved: reserved,
	})
}

// partySet returns the distinct parties in order, as a JSON array.
func partySet(parties []string) []any {
	set := []any{}
	for _, party := range slices.Compact(slices.Sorted(slices.Values(parties))) {
		set = append(set, party)
	}
	return set
}

func decode(t *testing.T, data []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}
