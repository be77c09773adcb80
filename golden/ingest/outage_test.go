package ingest_test

import (
	"os"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/canton"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

// startsInAnOutage runs a command while the database is down, and returns when it is back.
func startsInAnOutage(t *testing.T, p *harness.Project, args ...string) {
	network := p.Network()
	network.SetDown(true)
	args = append([]string{"--pqs-url", network.URL}, args...)
	if out := p.TryRun(args...); out.Code != 1 || !strings.Contains(out.Stderr, "cannot reach") {
		t.Errorf("without --follow it should not wait: %s", out)
	}
	args = append(args, "--follow")
	stopped := p.Start(args...)
	stopped.AwaitOutput("waiting for the database")
	if out := stopped.Stop(os.Interrupt); out.Code != 0 {
		t.Error(out)
	}
	p.Start(args...).AwaitOutput("waiting for the database")
	network.SetDown(false)
}

func TestFollowingALedgerWaitsForTheDatabase(t *testing.T) {
	t.Parallel()
	p, s := harness.New(t, harness.NoStore), &canton.Server{Updates: []canton.Element{tx(1, create("a"))}}
	p.Admin.Exec("GRANT CREATE ON SCHEMA public TO " + harness.Role)
	configure(p, s.Start(t), fromBeginning)
	startsInAnOutage(t, p, "--config", "ledger.toml", "ingest", "ledger")
	p.Await("SELECT to_regclass('public.transactions') IS NOT NULL", "t")
	p.Await("SELECT count(*) FROM public.transactions", "1")
}

func TestFollowingScanWaitsForTheDatabase(t *testing.T) {
	t.Parallel()
	p, s := project(t, contracts("coins", coin)), newServer(t)
	s.history = append(s.history, update(0, 1))
	startsInAnOutage(t, p, ingestScan(s)...)
	p.Await("SELECT to_regclass('cindex_scan.transactions') IS NOT NULL", "t")
	p.Exec("SET search_path = cindex_scan")
	p.Await("SELECT count(*) FROM transactions", "1")
}

func TestFirstRunsMayOverlap(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.WriteFile("empty.jsonl", "")
	var runs []*harness.Process
	for range 4 {
		runs = append(runs, p.Start("ingest", "file", "empty.jsonl", "--pqs-url", p.Admin.URL))
	}
	for _, run := range runs {
		if out := run.Wait(); out.Code != 0 {
			t.Error(out)
		}
	}
}
