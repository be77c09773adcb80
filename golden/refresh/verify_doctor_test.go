package refresh_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// applyGrants runs what a failing doctor prints.
func applyGrants(t *testing.T, p *harness.Project) (grants []string) {
	t.Helper()
	out := p.TryRun("doctor")
	if out.Code != 1 {
		t.Fatal(out)
	}
	for line := range strings.Lines(out.Stdout) {
		if strings.HasPrefix(line, "GRANT ") {
			grants = append(grants, line)
			p.Admin.Exec(line)
		}
	}
	return grants
}

func TestDoctorsGrantsSuffice(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.NoStore)
	p.Ingest(harness.Tx(10, create("a", "1.50"), harness.Exercise(iou, "Look", "a", `{}`, `{}`)))
	p.Admin.Exec("REVOKE CREATE ON SCHEMA public FROM indexer, PUBLIC; REVOKE CREATE ON DATABASE " + p.Value("SELECT quote_ident(current_database())") + " FROM indexer")
	applyGrants(t, p)
	p.Run("doctor")
	p.Install(verifiedIous)
	p.Refresh()
	if out := p.Run("doctor"); strings.Contains(out.Stdout, "warning") || !strings.Contains(out.Stdout, "live; lag 0") {
		t.Error(out)
	}
	if err := p.TryUpgradePQS(); err != nil {
		t.Fatal(err)
	}
	if grants := strings.Join(applyGrants(t, p), ""); grants != "GRANT SELECT ON ledger.transactions TO indexer;\n" {
		t.Error(grants)
	}
	p.Run("doctor", "--json")
}

func TestDoctorsFindings(t *testing.T) {
	t.Parallel()
	p := harness.New(t, harness.Dialect34)
	p.Ingest(harness.Tx(10, create("bad", "private")))
	p.Install(strings.Replace(verifiedIous, "skip", "halt", 1))
	p.TryRun("refresh")
	out := p.TryRun("doctor")
	for _, want := range []string{"PQS 3.4", "TransactionTreeStream", "halted"} {
		if out.Code != 1 || !strings.Contains(out.Stdout, want) || strings.Contains(out.Stdout, "private") {
			t.Error(want, out)
		}
	}
	out = p.TryRun("doctor", "--json", "--pqs-url", strings.Replace(p.URL, ":indexer@", ":hunter2@", 1))
	if out.Code != 1 || !strings.Contains(out.Stdout, "cannot reach") || strings.Contains(out.String(), "hunter2") {
		t.Error(out)
	}
}
