package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	histories = "SELECT name, history_from, rollup_history_from FROM cindex._status ORDER BY 1"
	// keepOne leaves only the row at offset 50 of the ledger.
	keepOne = "retention = { max_offsets = 5 }\n"
)

func TestPruningBoundsTheHistoryOfEventsButNotOfLiveContracts(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(paidLedger...)
	p.Owner.Exec(prunePQS)
	total := "total = 'sum(amount)'"
	apply(p, pays("", paid), contracts("ious", "lifecycle", "", byOwner("owed", total)), contracts("live", "active", "", byOwner("held", total)))
	p.Expect(histories, `ious|31|{"owed": null}`, `live|NULL|{"held": null}`, `pays|31|{"paid": 31}`)
	p.PartyRole(false, "alice").Expect("TABLE _status ORDER BY 1", "held|50|NULL", "ious|50|31", "live|50|NULL", "owed|50|NULL", "paid|50|31", "pays|50|31")
	mentions(t, p.Run("status").Stdout, "pays: covers history from offset 31", "pays: rollup paid covers history from offset 31")
	mentions(t, p.Run("status", "--json").Stdout, `"history_from": 31`, `"paid": 31`)

	server := p.Serve()
	mentions(t, server.Get("/query/paid").Body, `"offset":50,"history_from":31,"state"`)
	mentions(t, server.Get("/query/ious").Body, `"history_from":31,"state"`)
	mentions(t, server.Post("/query/ious", `{"live": true}`).Body, `"history_from":null,"state"`)
	mentions(t, server.Get("/query/held").Body, `"history_from":null,"state"`)
	mentions(t, server.Get("/v1/indexes").Body, `"history_from":31,"rollup_history_from":{"paid":31}`)
	mentions(t, server.Post("/graphql", `{"query": "{ paid { historyFrom } live { historyFrom } }"}`).Body, `"paid":{"historyFrom":"31"},"live":{"historyFrom":null}`)
}

func TestASeedBoundsHistory(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Seed(paidLedger[0])
	p.Ingest(paidLedger[1:]...)
	apply(p, pays("", paid), contracts("live", "active", "", ""))
	p.Expect(histories, "live|NULL|{}", `pays|11|{"paid": 11}`)
}

func TestStartOffsetAndRetentionBoundHistory(t *testing.T) {
	p := refreshed(t, pays(keepLast, paid), contracts("late", "creates", "start_offset = 20\n", byOwner("made", "n = 'count()'")),
		contracts("young", "creates", "retention = { max_offsets = 45 }\n", ""))
	p.Expect(histories, `late|20|{"made": 20}`, `pays|36|{"paid": null}`, "young|NULL|{}")
}

func TestARollupThatCameAfterRetentionAndPruningSaysWhatItCounts(t *testing.T) {
	p := refreshed(t, pays(keepOne, paid))
	p.Owner.Exec(prunePQS)
	both := paid + byOwner("counted", "n = 'count()'")
	p.Install(pays(keepOne, both))
	blocked(t, p, "pays")
	resume(t, p, runtime.CarryRows)
	for _, rest := range []string{both, offsetLine + both} {
		apply(p, pays(keepOne, rest))
		swapped(t, p, "pays")
		p.Expect("TABLE cindex.counted ORDER BY 1", "alice|1", "bob|1")
		p.Expect(histories, `pays|46|{"paid": null, "counted": 31}`)
	}
}

func TestRowsThatLackAColumnAreInNoGroupOfIt(t *testing.T) {
	p := refreshed(t, pays("", ""))
	p.Owner.Exec("SELECT prune_archived_to_offset(20)")
	apply(p, pays("", feeLine+paid+"[rollups.by_fee]\ngroup_by = ['fee']\nvalues = { n = 'count()' }\n"+byOwner("fees", "fee = 'sum(fee)'")))
	p.Expect("TABLE cindex.by_fee ORDER BY 1", "2|1", "4|1", "8|1")
	p.Expect(histories, `pays|NULL|{"fees": null, "paid": null, "by_fee": 21}`)
	p.Run("verify")
	server := p.Serve()
	for request, from := range map[[2]string]string{
		{"pays", `{"filter": {"amount": {"$gt": 0}}}`}: "null",
		{"pays", `{"filter": {"fee": {"$gt": 0}}}`}:    "21",
		{"pays", `{"sort": ["fee"]}`}:                  "21",
		{"fees", `{"filter": {"owner": "bob"}}`}:       "null",
		{"fees", `{"filter": {"fee": {"$gt": 0}}}`}:    "21",
	} {
		mentions(t, server.Post("/query/"+request[0], request[1]).Body, `"history_from":`+from+",")
	}
}

// rowsReturned leaves a base that counts only offset 20, of the offsets 20 to 40 that it once had.
func rowsReturned(t *testing.T, rollups string) *harness.Project {
	t.Helper()
	p := refreshed(t, pays(keepOne, rollups))
	p.Owner.Exec("SELECT prune_archived_to_offset(20)")
	apply(p, pays("", rollups))
	swapped(t, p, "pays")
	p.Expect(storedPays, "30", "40", "50")
	return p
}

func TestRowsComeBackOutOfAPartlyPrunedBase(t *testing.T) {
	const every = "SELECT owner, n, total, mean::float8, least, most FROM cindex.paid ORDER BY 1"
	rollup := byOwner("paid", "n = 'count()', total = 'sum(amount)', mean = 'avg(amount)', least = 'min(amount)', most = 'max(amount)'")
	want := []string{"alice|2|5|2.5|1|4", "bob|2|10|5|2|8"}
	p := rowsReturned(t, rollup)
	p.Expect(every, want...)
	p.Expect(histories, `pays|21|{"paid": null}`)
	p.Run("verify")

	p.Run("rebuild", "pays")
	p.Expect(every, want...)
	apply(p, pays(keepOne, rollup))
	p.Expect(storedPays, "50")
	p.Expect(every, want...)
}

func TestARowThatCameBackLeavesASum(t *testing.T) {
	p := rowsReturned(t, byOwner("paid", "total = 'sum(amount)'"))
	p.Run("redact", "40:0")
	p.Strict().Expect(allPaid, "alice|1", "bob|10")
}

func TestAMaximumIsRefusedWhenARowThatCameBackGoes(t *testing.T) {
	for cause, remove := range map[string]func(*harness.Project){
		"redacted": func(p *harness.Project) { p.Run("redact", "40:0") },
		"reset": func(p *harness.Project) {
			p.Owner.Exec("SELECT reset_to_offset(30)")
			p.TryRun("refresh")
			resume(t, p, runtime.AcceptGap)
			p.Refresh()
		},
	} {
		t.Run(cause, func(t *testing.T) {
			p := rowsReturned(t, byOwner("paid", "most = 'max(amount)'"))
			remove(p)
			mentions(t, p.Strict().TryExec(allPaid), "CX006", cause)
		})
	}
}

func TestTotalsThatCountUndoneRowsAreNotCurrent(t *testing.T) {
	p := resetAfterPruning(t)
	resume(t, p, runtime.AcceptGap)
	p.Ingest(harness.Tx(60, payFor("e", "alice", "16")))
	p.Refresh()
	strict := p.Strict()
	strict.Expect(storedPays, "60")
	mentions(t, strict.TryExec(allPaid), "CX006", "a reset of PQS undid")
	mentions(t, p.Status("pays").Message, "cindex rebuild pays", "cindex resume pays --carry-rows")
	server := p.Serve()
	mentions(t, server.Get("/query/paid").Body, "index_not_current")
	mentions(t, server.Post("/query/paid", `{"allow_stale": true}`).Body, `"total":"21"`)

	must(t, p.Database().Rebuild(t.Context(), "pays"))
	blocked(t, p, "pays")
	resume(t, p, runtime.CarryRows)
	strict.Expect(allPaid, "alice|16|16", "bob|2|2")
	p.Expect("SELECT rollup_history_from, message FROM cindex._status", `{"paid": 21}|NULL`)
}

func TestContractsThatAResetRevivesComeBackAfterRetention(t *testing.T) {
	p := refreshed(t, contracts("ious", "active", keepOne, paid))
	p.Owner.Exec("SELECT prune_archived_to_offset(20); SELECT reset_to_offset(30)")
	p.Exec("SELECT cindex_internal.check_sources(NULL)")
	strict := p.Strict()
	for _, query := range []string{allPaid, "TABLE cindex.ious"} {
		mentions(t, strict.TryExec(query), "CX006")
	}
	p.Refresh()
	strict.Expect(allPaid, "alice|20|4", "bob|8|8")
}
