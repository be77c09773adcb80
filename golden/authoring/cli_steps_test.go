package authoring_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// serve starts `cindex serve` on a free port, which it reads from the log.
func serve(p *harness.Project, flags ...string) (*harness.Process, *harness.Server) {
	process := p.Start(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	process.AwaitOutput("127.0.0.1:")
	return process, p.ServerAt(regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(process.Stderr()))
}

func TestTheFourSteps(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.WriteFile("a.jsonl", harness.Lines(t, iouAt(10, "c1", "0.1000000001")))
	p.WriteFile("b.jsonl", harness.Lines(t, iouAt(20, "c2", "7.5")))
	p.Run("ingest", "file", "a.jsonl", "b.jsonl", "--pqs-url", p.Owner.URL, "--pqs-schema", harness.Schema)
	p.GrantReading()
	p.WriteFilters(ious)

	p.Run("compile", "filters", "migrations")
	p.Tern("migrate")
	expectOutcome(t, p.TryRun("migrate"), 0, "nothing to apply", "")
	refreshed := p.TryRun("refresh", "ious", "--window", "1", "--workers", "2")
	expectOutcome(t, refreshed, 0, "", "")
	if strings.Contains(refreshed.Stderr, "\r") {
		t.Errorf("a progress bar without a terminal: %q", refreshed.Stderr)
	}
	process, server := serve(p)
	page := server.Query("ious", `{"filter": {"amount": {"$lt": "1"}}}`)
	if len(page.Documents) != 1 || page.Documents[0]["amount"] != "0.1000000001" {
		t.Errorf("got %+v", page)
	}
	expectOutcome(t, process.Stop(syscall.SIGTERM), 0, "", "")

	var status struct {
		Indexes []struct{ Offset, Lag, Documents int }
	}
	out := p.Run("status", "--json").Stdout
	if err := json.Unmarshal([]byte(out), &status); err != nil || len(status.Indexes) != 1 ||
		status.Indexes[0] != (struct{ Offset, Lag, Documents int }{20, 0, 2}) {
		t.Errorf("%v in %s", err, out)
	}
}

func TestAPrintedMigrationInstalls(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(iouAt(10, "c1", "2.5"))
	p.WriteFilters(ious)
	printed := p.Run("compile", "filters")
	expectOutcome(t, printed, 0, "CREATE", "first install")
	p.WriteFile("migrations/001_cindex.sql", printed.Stdout)
	expectOutcome(t, p.TryRun("migrate"), 0, "applied 001_cindex.sql", "")
	p.Run("refresh")
	p.Expect(amounts, "10|2.5")
}

func TestRefreshFailures(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	expectOutcome(t, p.TryRun("refresh"), 1, "", "not installed")
	p.Ingest(iouAt(10, "c1", "2.5"), iouAt(20, "bad-contract", "plenty"))
	p.Install(ious)
	expectOutcome(t, p.TryRun("refresh", "absent"), 1, "", "absent")
	expectOutcome(t, p.TryRun("refresh"), 1, "", "bad-contract")
	expectOutcome(t, p.TryRun("status"), 0, "bad-contract", "")
}

func TestFollowersStayLiveUntilASignal(t *testing.T) {
	t.Parallel()
	for line, signal := range map[string]os.Signal{
		"refresh ious --follow":                syscall.SIGTERM,
		"serve --refresh --listen 127.0.0.1:0": os.Interrupt,
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t)
			p.Ingest(iouAt(10, "c1", "2.5"))
			p.Install(ious)
			process := p.Start(strings.Fields(line)...)
			p.Await(amounts, "10|2.5")
			p.Ingest(iouAt(20, "c2", "3.5"))
			p.Await(amounts, "10|2.5", "20|3.5")
			expectOutcome(t, process.Stop(signal), 0, "", "")
		})
	}
}

func TestServeRefusesAPublicAddress(t *testing.T) {
	t.Parallel()
	expectOutcome(t, harness.New(t, harness.NoStore).TryRun("serve", "--listen", ":0"), 1, "", "--no-auth")
}

func TestIngestSynthetic(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Env = []string{"CINDEX_PQS_URL=" + p.Owner.URL, "CINDEX_PQS_SCHEMA=" + harness.Schema}
	expectOutcome(t, p.TryRun("ingest", "synthetic", "--transactions", "40"), 0, "40 transactions", "")
	offset := p.Owner.Value("SELECT latest_offset()")
	process := p.Start("ingest", "synthetic", "--follow", "--rate", "100")
	p.Owner.Await("SELECT (latest_offset() > "+offset+")::int", "1")
	expectOutcome(t, process.Stop(os.Interrupt), 0, "transactions", "")
}
