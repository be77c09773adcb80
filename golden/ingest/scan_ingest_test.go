package ingest_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func project(t *testing.T, filters ...string) *harness.Project {
	p := harness.New(t, harness.NoStore)
	p.WriteFile("cindex.toml", "[sources.scan]\nrequests_per_second = 1000\npage_size = 3\n")
	p.Install(filters...)
	return p
}

func ingestScan(s *server, flags ...string) []string {
	return append([]string{"ingest", "scan", "--url", s.URL}, flags...)
}

// The documentation's events, with the lists that its authors elided made empty.
func TestRecordedEventsThroughMishaps(t *testing.T) {
	t.Parallel()
	s, quoted := newServer(t), recorded(t, "v2-updates-events-by-id.json")
	for i, id := range slices.Sorted(maps.Keys(quoted)) {
		e := quoted[id].(object)
		for _, list := range []string{"signatories", "acting_parties", "child_event_ids"} {
			if _, elided := e[list].(string); elided || list == "child_event_ids" && e[list] != nil {
				e[list] = []string{}
			}
		}
		for _, value := range []string{"create_arguments", "choice_argument"} {
			if _, elided := e[value].(string); elided {
				e[value] = object{}
			}
		}
		s.history = append(s.history, update(i/4, 100-50*(i/4)+i, e))
	}
	s.history = append(s.history, object{"update_id": "moved", "offset": "1", "record_time": second(1), "event": object{
		"submitter": "a", "source_synchronizer": "b", "target_synchronizer": "c", "migration_id": 2, "unassign_id": "d", "reassignment_counter": 1, "contract_id": "e",
	}})
	s.mishaps = []int{shortPage, disconnect, 429, 0, 503, shortPage, emptyPage}
	p := project(t, contracts("rounds", "splice-amulet:Splice.Round:OpenMiningRound"), contracts("never", coin),
		filter("transfers", "scan", "exercises", "choice_fqn", "splice-amulet:Splice.AmuletRules:AmuletRules:AmuletRules_Transfer"))
	p.Run(ingestScan(s)...)
	says(t, p.Run(ingestScan(s)...).Stdout, "the latest offset is 9")
	p.Refresh()
	p.Expect(`SELECT name, state, documents, "offset" FROM cindex._status ORDER BY 1`, "never|live|0|9", "rounds|live|1|9", "transfers|live|2|9")
	p.Expect("SELECT (SELECT count(*) FROM cindex_scan.__contracts), (SELECT count(*) FROM cindex_scan.__exercises)", "1|2")
	p.Run("verify")
	p.Run("doctor")
}

func TestArchivesRejectsAndRereading(t *testing.T) {
	t.Parallel()
	unrendered := object{"error": "unknown template", "value": object{}}
	tree := update(0, 2, with(spend(coin, "c1"), "child_event_ids", []string{"u0-2:1"}), scanCreate(coin, "c3"), spend(coin, "unseen"))
	tree["root_event_ids"] = []string{"u0-2:0", "u0-2:2"}
	s := newServer(t, update(0, 1, scanCreate(coin, "c1"), scanCreate(coin, "c2"), scanCreate(note, "n1")), tree,
		update(0, 3, with(scanCreate(coin, "bad"), "create_arguments", unrendered), with(spend(coin, "c2"), "choice_argument", unrendered)),
		update(0, 4, with(spend(coin, "c3"), "interface_id", "0def:Api:Token")))
	p := project(t, contracts("coins", coin))
	p.Run(ingestScan(s)...)
	p.Refresh()
	const coins = "SELECT id, _archived_at_offset FROM cindex.coins ORDER BY 1"
	p.Expect(coins, "c1|2", "c2|3", "c3|4")
	p.Expect("SELECT contract_id, error FROM cindex._rejects", "bad|Scan could not render the payload: unknown template")

	p.Install(contracts("notes", note), filter("spent", "scan", "exercises", "choice_fqn", coin+":Spend"),
		filter("tokens", "scan", "exercises", "choice_fqn", "api:Api:Token:Spend"))
	says(t, p.Run(ingestScan(s)...).Stderr, "did not keep app:Main:Note up to offset 4")
	p.Refresh()
	says(t, p.Status("notes"), "waiting")
	says(t, p.Status("notes").Message, "--reread")

	s.change(func() { s.mishaps = []int{shortPage, emptyPage} })
	p.Run(ingestScan(s, "--reread")...)
	says(t, p.TryRun("refresh"), "Scan is being read again")
	p.Expect(coins, "c1|2", "c2|3", "c3|4")
	p.Run(ingestScan(s)...)
	p.Refresh()
	p.Expect("SELECT name, state, documents, rejected, resets FROM cindex._status ORDER BY 1",
		"coins|live|3|1|0", "notes|live|1|0|0", "spent|live|2|1|0", "tokens|live|1|0|0")
	p.Expect("SELECT contract_id, last_descendant_node_id FROM cindex_scan.__exercises WHERE exercised_at_ix = 2 ORDER BY 1", "c1|1", "unseen|2")
	p.Run("verify")

	p.Install(contracts("views", "api:Api:Token"))
	says(t, p.Run(ingestScan(s)...).Stderr, "Scan serves no interface views")
	says(t, p.TryRun("refresh"), "Scan serves no interface views")
}

func TestStarts(t *testing.T) {
	t.Parallel()
	for route, want := range map[string]string{"/v1/state/acs": "1003|1", "/v2/state/acs": "1003|1", "": "2|0"} {
		s := newServer(t, update(1, 9, scanCreate(coin, "early")), update(1, 10, scanCreate(coin, "edge")), update(1, 11, spend(coin, "s7"), scanCreate(coin, "late")))
		for i := range 1002 {
			s.snapshot = append(s.snapshot, scanCreate(coin, fmt.Sprint("s", i)))
		}
		p, flag := project(t, contracts("coins", coin)), "--from="+second(10)
		p.WriteFile("cindex.toml", "[sources.scan]\nrequests_per_second = 1000\npage_size = 1\n")
		if route != "" {
			s.snapshot = slices.Insert(s.snapshot, 0, recorded(t, "v0-state-acs.json")["created_events"].([]any)[0].(object))
			s.snapshotRoute, s.mishaps, flag = route, []int{0, disconnect}, "--snapshot"
			p.WriteFile("cindex.toml", "[sources.scan]\nrequests_per_second = 1000\npage_size = 400\n")
		}
		p.Run(ingestScan(s, flag)...)
		p.Refresh()
		p.Expect("SELECT count(*), count(_archived_at_offset) FROM cindex.coins", want)
	}
}

func TestFailover(t *testing.T) {
	t.Parallel()
	history := []object{update(0, 1, scanCreate(coin, "a")), update(0, 2, scanCreate(coin, "b")), update(0, 3, scanCreate(coin, "c"))}
	failing, lagging, whole, foreign := newServer(t, history...), newServer(t, history[:2]...), newServer(t, history...), newServer(t, update(0, 9, scanCreate(coin, "x")))
	failing.mishaps, foreign.dso = append([]int{shortPage}, slices.Repeat([]int{502}, 99)...), "DSO::2"
	p := project(t, contracts("coins", coin))
	says(t, p.Run("ingest", "scan", "--url", failing.URL+","+foreign.URL+","+lagging.URL+","+whole.URL).Stderr, "another network")
	says(t, p.TryRun(ingestScan(foreign, "--reread")...), "exit status 1")
	p.Refresh()
	p.Expect("SELECT id FROM cindex.coins ORDER BY 1", "a", "b", "c")
}

func TestKilled(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	for i := range 600 {
		s.history = append(s.history, update(i/300, i%300, scanCreate(coin, fmt.Sprint(i)), spend(coin, fmt.Sprint(i-1))))
	}
	p := project(t, contracts("coins", coin))
	for kill := range 3 {
		process := p.Start(ingestScan(s, "--follow")...)
		harness.Eventually(t, func() error {
			if p.Value("SELECT to_regclass('cindex_scan.__watermark') IS NULL") == p.Value("SELECT true") ||
				p.Value(fmt.Sprintf("SELECT count(*) > %d FROM cindex_scan.__transactions", kill*150)) != p.Value("SELECT true") {
				return fmt.Errorf("too little is stored: %s", process.Stderr())
			}
			return nil
		})
		process.Stop(os.Kill)
	}
	p.Run(ingestScan(s)...)
	p.Refresh()
	p.Expect("SELECT count(*), count(*) FILTER (WHERE _archived_at_offset = id::int + 2), max(_offset) FROM cindex.coins", "600|599|600")
}
