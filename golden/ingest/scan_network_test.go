package ingest_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// Scan gives package ids and no versions, and network_transfers picks its choice by those ids. The history is synthetic.
func TestBundledTransfersAcrossUpgrades(t *testing.T) {
	t.Parallel()
	const (
		amulet0113 = "6e9fc50fb94e56751b49f09ba2dc84da53a9d7cff08115ebb4f6b7a12d0c990c"
		amulet0120 = "23f47481dab6b1ec01339d6e14494d85bb2844c25f45b26fc5c9ef4cd4942d1f"
		transfer   = `{"transfer": {"sender": "a", "outputs": [{"receiver": "b", "amount": "2.5"}]}}`
		logged     = `{"account": {"owner": "a"}, "transferLegSides": [{"side": "SenderSide", "otherside": {"owner": "b"}, "amount": "2.5"}]}`
	)
	later, api := strings.Repeat("a", 64), strings.Repeat("b", 64)
	exercise := func(packageID, choice, argument string) object {
		e := spend("splice-amulet:Splice.AmuletRules:AmuletRules", "rules")
		e["template_id"], e["consuming"] = packageID+":Splice.AmuletRules:AmuletRules", false
		e["choice"], e["choice_argument"], e["exercise_result"] = choice, json.RawMessage(argument), object{}
		return e
	}
	executed := with(exercise(amulet0120, "Allocation_ExecuteTransfer", `{}`),
		"exercise_result", json.RawMessage(`{"meta": {"values": {"splice.lfdecentralizedtrust.org/sender": "c"}}}`))
	s := newServer(t,
		update(0, 1, exercise(amulet0113, "AmuletRules_Transfer", transfer)),
		update(0, 2, exercise(amulet0120, "AmuletRules_Transfer", transfer),
			with(executed, "interface_id", api+":Splice.Api.Token.AllocationV1:Allocation")),
		update(0, 3, exercise(later, "AmuletRules_Transfer", transfer),
			with(exercise(later, "EventLog_HoldingsChange", logged), "interface_id", api+":Splice.Api.Token.TransferEventsV2:EventLog")))
	p := harness.New(t, harness.NoStore)
	p.Run("init", "--scan")
	says(t, p.TryRun(ingestScan(s)...), "cindex migrate")
	p.Install()
	p.Run(ingestScan(s)...)
	s.change(func() {
		s.history = append(s.history, update(1, 1, exercise(amulet0113, "AmuletRules_Transfer", transfer)))
	})
	p.Run(ingestScan(s)...)
	p.Refresh()
	p.Exec("SET search_path = cindex_scan")
	p.Expect(`SELECT exercised_at_offset, package_id FROM exercises('splice-amulet:Splice.AmuletRules:AmuletRules:AmuletRules_Transfer') ORDER BY 1`,
		"1|"+amulet0113, "2|"+amulet0120, "3|"+later, "4|"+amulet0113)
	p.Expect("SELECT _offset, choice, trim_scale(amount) FROM cindex.network_transfers ORDER BY 1, 2",
		"1|AmuletRules_Transfer|2.5", "2|Allocation_ExecuteTransfer|NULL", "2|AmuletRules_Transfer|2.5", "3|EventLog_HoldingsChange|2.5", "4|AmuletRules_Transfer|2.5")
	p.Expect("SELECT sender FROM cindex.network_transfers WHERE offer IS NOT NULL", "c")
	p.Expect("SELECT name FROM cindex._status WHERE state <> 'live'")
}

func TestOneInterfaceUnderTwoNamesLosesNothing(t *testing.T) {
	t.Parallel()
	s := newServer(t, update(0, 1, with(spend(coin, "c1"), "interface_id", "0def:Api:Token")))
	p := project(t, filter("tokens", "scan", "exercises", "choice_fqn", "api:Api:Token:Spend"),
		filter("typo", "scan", "exercises", "choice_fqn", "apj:Api:Token:Spend"))
	says(t, p.TryRun(ingestScan(s)...), "both api:Api:Token and apj:Api:Token")
	p.RemoveFilter("typo")
	p.Install()
	p.Run("drop", "typo")
	p.Run(ingestScan(s)...)
	p.Refresh()
	p.Expect("SELECT id FROM cindex.tokens", "c1")
}
