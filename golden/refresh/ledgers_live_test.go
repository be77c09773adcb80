package refresh_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// This file works out the examples that take parameters, or hold only one end of a contract.

const (
	amulet       = "splice-amulet:Splice.Amulet:Amulet"
	lockedAmulet = "splice-amulet:Splice.Amulet:LockedAmulet"
)

// ownIDs chooses parameters that match something in a ledger, if anything can.
func ownIDs(t *testing.T, transactions []harness.Transaction) map[string]string {
	params := map[string]string{"MY_PARTY": "nobody", "MY_VALIDATOR": "nobody"}
	records := replay(t, transactions)
	slices.SortFunc(records, func(a, b *record) int { return strings.Compare(a.ContractID, b.ContractID) })
	for _, r := range records {
		if r.is(holding, "") && r.live() {
			params["MY_PARTY"] = get(r.payload, "owner").(string)
		}
		if r.is(traffic, "") {
			params["MY_VALIDATOR"] = get(r.payload, "memberId").(string)
		}
	}
	return params
}

func (r *record) live() bool {
	return r.reserved["_archived_at_offset"] == nil && r.reserved["_divulged_only"] == false
}

// reservedIn returns the reserved columns that an example's source has.
func (r *record) reservedIn(example string) row {
	columns := maps.Clone(r.reserved)
	if r.Choice == "" {
		columns["_live"] = r.live()
	}
	if strings.HasSuffix(example, "traffic_purchases") {
		columns["_readers"] = partySet(slices.Concat(r.Signatories, r.Witnesses))
	}
	if example == "spent_holdings" || strings.HasSuffix(example, "traffic_purchases") {
		maps.DeleteFunc(columns, func(name string, _ any) bool {
			return strings.HasPrefix(name, "_created_") || name == "_archived_at_offset" || name == "_divulged_only" || name == "_live"
		})
	}
	return columns
}

func amuletRow(r *record) row {
	coin := r.payload
	if r.name == lockedAmulet {
		coin = get(coin, "amulet")
	}
	if !r.is(amulet, "") && !r.is(lockedAmulet, "") || !r.live() {
		return nil
	}
	return row{"owner": get(coin, "owner"), "amount": toDecimal(get(coin, "amount", "initialAmount")), "locked_until": toTime(get(r.payload, "lock", "expiresAt"))}
}

func myHoldingRow(r *record) row {
	all := holdingRow(r)
	if all == nil || !r.live() || all["owner"] != r.params["MY_PARTY"] {
		return nil
	}
	return row{
		"contract_id": r.ContractID, "instrument_admin": all["admin"], "instrument_id": all["instrument"], "amount": all["amount"],
		"has_lock": all["locked_until"] != nil, "lock_expires_at": toTime(get(r.payload, "lock", "expiresAt")),
		"lock_microseconds": toInt(get(r.payload, "lock", "expiresAfter", "microseconds")), "created_at": r.reserved["_created_effective_at"],
	}
}

func myTrafficRow(r *record) row {
	all := trafficRow(r)
	if all == nil || all["member"] != r.params["MY_VALIDATOR"] {
		return nil
	}
	return row{"at": all["at"], "traffic": all["bytes"], "paid": all["paid"], "synchronizer": all["synchronizer"], "migration_id": all["migration"]}
}

func spentRow(r *record) row {
	all := holdingRow(r)
	if all == nil || r.reserved["_archived_at_offset"] == nil {
		return nil
	}
	return row{"owner": all["owner"], "instrument": all["instrument"], "amount": all["amount"]}
}
