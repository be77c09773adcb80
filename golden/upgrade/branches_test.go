package upgrade_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// The folder was compiled afresh, so none of its migrations is one that the database has.
func TestReconcileUpgradesAnotherBranch(t *testing.T) {
	eachCase(t, "1/stopped", func(s *site, transcript []step) {
		must(s.t, os.RemoveAll(s.Migrations))
		s.compile()
		if preview := s.succeed("migrate", "--reconcile", "--dry-run").Stdout; !strings.Contains(preview, "are upgraded") {
			s.t.Error(preview)
		}
		s.succeed("migrate", "--reconcile")
		s.replay(transcript)
	})
}

// After a reconcile the catalog has definitions and rollups for which a later upgrade has no file.
func TestUpgradeReachesWhatTheFolderLacks(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, bobsCoin("own", "1")))
	unrolled, rollup, _ := strings.Cut(coins, "[rollups")
	named := func(name string) string {
		return strings.Replace(unrolled, `"coins"`, strconv.Quote(name), 1) + name + " = '.offset'\n"
	}
	// The rollup stays with the version that is retired.
	p.Install(coins, named("stray"))
	p.Refresh()
	p.Install(named("coins"))
	p.Refresh()
	must(t, os.RemoveAll(p.Migrations))
	p.RemoveFilter("stray")
	for _, filter := range []string{unrolled, named("coins")} {
		p.WriteFilters(filter)
		p.Compile()
	}
	p.Run("migrate", "--reconcile")

	next := &site{Project: p, t: t, binary: buildNext(t)}
	p.WriteFilters(unrolled+"[rollups"+rollup, named("later"))
	next.compile()
	if out := p.TryTern("migrate"); out.Code == 0 || !strings.Contains(out.Stderr, "unfinished") {
		t.Errorf("tern has no file for the other branch's definitions, and gave %s", out)
	}
	p.Expect("SELECT index_name FROM cindex_internal.definitions WHERE outdated ORDER BY 1", "coins", "stray")
	next.succeed("migrate")
	p.Ingest(harness.Tx(2, bobsCoin("later", "4")))
	next.succeed("refresh")
	next.succeed("verify", "coins", "later")
	p.Expect("SELECT name, state, documents FROM cindex._status ORDER BY 1", "coins|live|2", "later|live|2", "stray|removed|1")
	p.Expect("SELECT s._again, b.total FROM cindex.stray AS s, cindex.balances AS b", "{bob}|5")
}
