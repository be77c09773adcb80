package authoring_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// Only gojq reads "[+7]", so it must bind the parameter too.
const mine = `name = "mine"
source = "active"
version = 2
where = '.template_fqn == "app:Main:Iou" and .payload.owner == "{{OWNER}}"'

[select]
owner = 'if (.payload.odd | fromjson) == [7] then "{{OWNER}}" else null end'
`

const (
	myRows = "SELECT _contract_id, to_jsonb(owner) #>> '{}' FROM cindex.mine"
	// awkwardParty stays text in SQL, JSON and jq.
	awkwardParty = `b'ob "é" \(1) {{X}}`
)

func twoOwners(t *testing.T) *harness.Project {
	p := harness.New(t)
	p.Ingest(harness.Tx(10,
		harness.Create("app:Main:Iou", "a", `{"owner": "alice", "amount": "1", "odd": "[+7]"}`),
		harness.Create("app:Main:Iou", "b", fmt.Sprintf(`{"owner": %q, "amount": "200", "odd": "[+7]"}`, awkwardParty))))
	return p
}

func expectParameters(t *testing.T, p *harness.Project, want string) {
	t.Helper()
	var list struct {
		Parameters []struct {
			Name, Value, State string
			Indexes            []string
		}
	}
	err := json.Unmarshal([]byte(p.Run("params", "--json").Stdout), &list)
	if got := fmt.Sprint(list.Parameters); err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestAMissingParameterStopsOnlyItsIndex(t *testing.T) {
	t.Parallel()
	p := twoOwners(t)
	p.WriteFilters(mine, ious)
	expectOutcome(t, p.TryRun("explain", "filters"), 0, "owner", "")
	p.Run("compile", "filters", "migrations")
	p.Run("migrate")
	expectOutcome(t, p.TryRun("refresh"), 1, "", "OWNER")
	expectOutcome(t, p.TryRun("status"), 0, "needs_parameters", "")
	expectOutcome(t, p.TryRun("doctor"), 1, "needs_parameters", "")
	p.Expect("SELECT count(*) FROM cindex.ious", "2")
	expectParameters(t, p, "[{OWNER  missing [mine]}]")
	if metrics := p.Serve().Get("/v1/metrics").Body; !strings.Contains(metrics, `cindex_index_state{index="mine",state="needs_parameters"} 1`) {
		t.Errorf("the metrics are:\n%s", metrics)
	}

	p.WriteFile("cindex.toml", "[params]\nOWNER = 'alice'\nOTHER = 'x'\n")
	expectParameters(t, p, "[{OTHER  unused []} {OWNER  pending [mine]}]")
	p.Run("refresh")
	p.Expect(myRows, "a|alice")
	expectParameters(t, p, "[{OTHER  unused []} {OWNER alice ok [mine]}]")

	p.WriteFile("cindex.toml", "")
	p.Run("refresh")
	expectParameters(t, p, "[{OWNER alice not_configured [mine]}]")
}

func TestAParameterChangesOnlyByCommand(t *testing.T) {
	t.Parallel()
	p := twoOwners(t)
	p.Install(mine)
	p.Run("refresh", "--param", "OWNER=alice")

	p.Params = map[string]string{"OWNER": awkwardParty, "OTHER": "x"}
	expectOutcome(t, p.TryRun("refresh"), 1, "", "OWNER")
	expectOutcome(t, p.TryRun("refresh", "--follow"), 1, "", "OWNER")
	expectOutcome(t, p.TryRun("params"), 0, "OWNER: the configuration gives "+awkwardParty, "")
	expectOutcome(t, p.TryRun("params", "set", "OWNER=carol", "OWNRE=carol"), 1, "", "OWNRE")
	expectParameters(t, p, "[{OTHER  unused []} {OWNER alice differs [mine]}]")

	expectOutcome(t, p.TryRun("params", "--apply"), 0, "mine: the next refresh rebuilds it", "")
	p.Expect(myRows, "a|alice")
	p.Run("refresh")
	p.Expect(myRows, "b|"+awkwardParty)
	p.Expect("SELECT fallback_records FROM cindex._status", "1")
	if out := p.Run("params", "--apply").Stdout; out != "OWNER: stored\n" {
		t.Errorf("the same value again gave: %s", out)
	}

	expectOutcome(t, p.TryRun("params", "OWNER=alice"), 0, "mine: the next", "the configuration gives another value")
	p.Params = nil
	p.Run("refresh")
	p.Expect(myRows, "a|alice")
}

func TestExploringTakesParametersFromTheConfiguration(t *testing.T) {
	t.Parallel()
	p := twoOwners(t)
	p.WriteFilters(mine)
	p.WriteFile("records.jsonl", p.Run("preview").Stdout)
	for _, line := range [][]string{
		{"run", "filters/mine.toml"},
		{"test", "filters/mine.toml", "records.jsonl"},
		{"preview", "--source", "active", "--where", `.payload.owner == "{{OWNER}}"`, "--save", "saved.toml"},
	} {
		expectOutcome(t, p.TryRun(line...), 1, "", "--param OWNER=VALUE")
		if out := p.Run(append(line, "--param", "OWNER="+awkwardParty)...).Stdout; strings.Count(out, "\n") != 1 || !strings.Contains(out, `contract_id":"b"`) {
			t.Errorf("%s printed:\n%s", line[0], out)
		}
	}
	if saved := harness.ReadFile(t, filepath.Join(p.Dir, "saved.toml")); !strings.Contains(saved, "version = 2\nwhere = '.payload.owner == \"{{OWNER}}\"'") {
		t.Errorf("saved:\n%s", saved)
	}
	if out := p.Run("preview", "--filter-version", "2", "--where", "decimal(.payload.amount) > 100").Stdout; strings.Count(out, "\n") != 1 || !strings.Contains(out, `"200"`) {
		t.Errorf("an ordering gave:\n%s", out)
	}
}
