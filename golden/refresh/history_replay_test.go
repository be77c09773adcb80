package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// In these tests PQS is reset and delivers the same transactions again, so their ids show no change.

func eachRoute(t *testing.T, test func(t *testing.T, refresh func(*harness.Project))) {
	t.Helper()
	t.Parallel()
	t.Run("command", func(t *testing.T) { test(t, func(p *harness.Project) { p.Refresh() }) })
	t.Run("procedure", func(t *testing.T) { test(t, func(p *harness.Project) { p.Exec("CALL cindex.refresh()") }) })
}

func TestAReplayWithMorePartiesIsIndexed(t *testing.T) {
	eachRoute(t, func(t *testing.T, refresh func(*harness.Project)) {
		p := balanced(t, contracts("ious", "lifecycle", "", heldTotals))
		p.Ingest(harness.Tx(30), harness.Tx(40))
		refresh(p)
		p.Owner.Exec("SELECT reset_to_offset(20)")
		p.Ingest(harness.Tx(30, createFor("brief", "bob", "7")), harness.Tx(40, harness.Archive(iou, "brief")))
		refresh(p)
		p.Strict().Expect("SELECT _contract_id, _archived_at_offset FROM cindex.ious ORDER BY 1", "brief|40", "kept|NULL", "spent|NULL")
		p.Expect(generations, "2")
		refresh(p)
		p.Expect(generations, "2")
	})
}

func TestAReplayThatIsPrunedAtOnceIsIndexed(t *testing.T) {
	p := balanced(t, contracts("ious", "active", "", heldTotals))
	p.Ingest(harness.Tx(30), harness.Tx(40))
	p.Refresh()
	p.Owner.Exec("SELECT reset_to_offset(20)")
	p.Ingest(harness.Tx(30, createFor("new", "bob", "20")), harness.Tx(40))
	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	p.Refresh()
	p.Strict().Expect(balance, "121")
}

func TestAFollowerFindsAReplayThatItSleptThrough(t *testing.T) {
	p := balanced(t, contracts("ious", "active", "", heldTotals))
	p.Owner.Exec("SELECT reset_to_offset(10)")
	p.Ingest(harness.Tx(20, createFor("kept", "alice", "1").WitnessedBy("alice"), createFor("new", "bob", "20")))
	p.Follow(runtime.RefreshOptions{})
	p.Await(balance, "121")
}

func TestAReplayBringsBackWhatWasRedacted(t *testing.T) {
	eachRoute(t, func(t *testing.T, refresh func(*harness.Project)) {
		p := balanced(t, contracts("ious", "lifecycle", "", heldTotals))
		brief := []harness.Transaction{harness.Tx(30, createFor("brief", "bob", "7")), harness.Tx(40, harness.Archive(iou, "brief"))}
		p.Ingest(brief...)
		p.Owner.Exec("SELECT redact_contract('brief', 'request')")
		refresh(p)
		p.Expect("SELECT count(*) FROM cindex.ious", "2")
		p.Owner.Exec("SELECT reset_to_offset(20)")
		p.Ingest(brief...)
		refresh(p)
		p.Strict().Expect("SELECT amount FROM cindex.ious WHERE _contract_id = 'brief'", "7")
	})
}

func TestARedactedContractThatIsLiveAgainStopsItsBalance(t *testing.T) {
	t.Parallel()
	for name, resolve := range map[string]func(*testing.T, *harness.Project){
		"archived again": func(_ *testing.T, p *harness.Project) { p.Ingest(harness.Tx(31, harness.Archive(iou, "spent"))) },
		"given up":       func(t *testing.T, p *harness.Project) { resume(t, p, runtime.AcceptGap) },
	} {
		t.Run(name, func(t *testing.T) {
			p := balanced(t, contracts("ious", "active", "", heldTotals))
			p.Ingest(harness.Tx(30, harness.Archive(iou, "spent")))
			p.Owner.Exec("SELECT redact_contract('spent', 'request')")
			p.Refresh()
			p.Owner.Exec("SELECT reset_to_offset(20)")
			refreshFails(t, p, "gap", "spent", "live again")
			mentions(t, p.Strict().TryExec(balance), "not current")
			resolve(t, p)
			p.Refresh()
			p.Strict().Expect(balance, "1")
		})
	}
}

func TestAResetThatAPruneHidesServesNoUndoneContract(t *testing.T) {
	t.Parallel()
	for name, through := range map[string]string{"at the cursor": "40", "past the cursor": "50"} {
		t.Run(name, func(t *testing.T) {
			p := balanced(t, contracts("ious", "active", "", heldTotals))
			p.Ingest(harness.Tx(30, createFor("undone", "bob", "50")), harness.Tx(40))
			p.Refresh()
			p.Owner.Exec("SELECT reset_to_offset(20)")
			p.Ingest(harness.Tx(31, harness.Archive(iou, "spent")), harness.Tx(40), harness.Tx(50), harness.Tx(60, createFor("new", "bob", "2")))
			p.Owner.Exec("SELECT prune_archived_to_offset(" + through + ")")
			refreshFails(t, p, "--accept-gap")
			resume(t, p, runtime.AcceptGap)
			p.Strict().Expect(balance, "3")
		})
	}
}

func TestAPruneThatLeavesNoHoleInPQS34IsAGap(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.Dialect34)
	pay := func(offset int64, id string) harness.Transaction {
		return harness.Tx(offset, createFor(id, "alice", "1"), harness.Exercise(iou, "Pay", id, `{"owner": "alice", "amount": "1"}`, "{}"))
	}
	p.Ingest(pay(10, "a"))
	apply(p, pays("", ""))
	p.Ingest(pay(20, "b"), pay(30, "c"))
	p.Owner.Exec("SELECT prune_archived_to_offset(20)")
	refreshFails(t, p, "gap", "perhaps as far as offset 29")
	resume(t, p, runtime.AcceptGap)
	p.Strict().Expect(storedPays, "10", "30")
	p.Expect("SELECT history_from FROM cindex._status", "30")
}

func payment(id, amount string) harness.Event {
	return harness.Exercise(iou, "Pay", id, `{"owner": "alice", "amount": "`+amount+`"}`, "{}")
}

func TestAReplayUnderAPartlyPrunedBaseIsNotCarriedOver(t *testing.T) {
	t.Parallel()
	const retained = "retention = { max_offsets = 15 }\n"
	made := func(id, amount string) harness.Event { return createFor(id, "alice", amount) }
	for name, c := range map[string]struct {
		filter string
		record func(id, amount string) harness.Event
		reread bool
		want   string
	}{
		"exercises":        {pays(retained, heldTotals), payment, false, "106"},
		"creates":          {contracts("pays", "creates", retained, heldTotals), made, false, "107"},
		"dropped and read": {pays(retained, heldTotals), payment, true, "106"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t)
			first := []harness.Transaction{harness.Tx(5, made("z", "0")), harness.Tx(10, c.record("a", "1")), harness.Tx(20, c.record("b", "2"))}
			rest := func(more ...harness.Event) {
				p.Ingest(harness.Tx(30, append([]harness.Event{c.record("c", "4")}, more...)...), harness.Tx(40), harness.Tx(50), harness.Tx(60))
			}
			p.Ingest(first...)
			rest()
			apply(p, c.filter)
			if c.reread {
				dropPQS(t, p)
				p.Ingest(first...)
			} else {
				p.Owner.Exec("SELECT reset_to_offset(20)")
			}
			rest(c.record("d", "100"))
			p.Owner.Exec("SELECT prune_archived_to_offset(10)")
			blocked(t, p, "pays", "--carry-rows")
			mentions(t, p.Strict().TryExec(balance), "not current")
			resume(t, p, runtime.DiscardRows)
			p.Strict().Expect(balance, c.want)
			p.Expect("SELECT rollup_history_from FROM cindex._status", `{"held": 11}`)
		})
	}
}

func TestAReplayThatIsSeenHalfwayIsIndexed(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]harness.Option{"3.5": nil, "3.4": {harness.Dialect34}} {
		t.Run(name, func(t *testing.T) {
			p := balanced(t, contracts("ious", "active", "", heldTotals), options...)
			p.Ingest(harness.Tx(30), harness.Tx(40), harness.Tx(50))
			p.Refresh()
			p.Owner.Exec("SELECT reset_to_offset(20)")
			p.Ingest(harness.Tx(30, createFor("new", "bob", "20")), harness.Tx(40))
			p.Refresh()
			p.Strict().Expect(balance, "121")
		})
	}
}

func TestAFilterThatReturnsIsComparedBeforeItIsServed(t *testing.T) {
	filter := contracts("ious", "active", "", heldTotals)
	p := balanced(t, filter)
	p.Ingest(harness.Tx(30), harness.Tx(40, createFor("x", "alice", "0")), harness.Tx(50))
	apply(p, filter, pays("", ""))
	p.RemoveFilter("ious")
	p.Install()
	p.Owner.Exec("SELECT reset_to_offset(20)")
	p.Ingest(harness.Tx(30, createFor("new", "bob", "20")), harness.Tx(40, createFor("x", "alice", "0")))
	p.Refresh()
	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	p.Refresh()
	p.Install(filter)
	p.Exec("SELECT cindex_internal.check_sources(NULL)")
	mentions(t, p.Strict().TryExec(balance), "not current")
	p.Refresh()
	p.Strict().Expect(balance, "121")
}

func TestAReplayWithAnotherWitnessIsIndexed(t *testing.T) {
	p := balanced(t, contracts("ious", "active", "", "witness = 'party(.witnesses[0])'\n"+heldTotals))
	shared := createFor("shared", "alice", "1").SignedBy("alice").ObservedBy("bob")
	p.Ingest(harness.Tx(30, shared.WitnessedBy("alice")))
	p.Refresh()
	p.Owner.Exec("SELECT reset_to_offset(20)")
	p.Ingest(harness.Tx(30, shared.WitnessedBy("bob")))
	p.Refresh()
	p.Strict().Expect("SELECT witness FROM cindex.ious WHERE _contract_id = 'shared'", "bob")
}

func TestAnIndexWithAStartOffsetMendsItselfOnAPrunedPQS(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(5, payment("z", "50")), harness.Tx(10, payment("a", "1")), harness.Tx(20, payment("b", "2")), harness.Tx(30, payment("c", "4")))
	apply(p, pays("start_offset = 10\n", heldTotals))
	p.Owner.Exec("SELECT prune_archived_to_offset(10); SELECT reset_to_offset(20)")
	p.Ingest(harness.Tx(30, payment("c", "4"), payment("d", "100")))
	p.Refresh()
	p.Strict().Expect(balance, "107")
	p.Expect("SELECT missing, history_from FROM cindex._status", "[]|10")
}
