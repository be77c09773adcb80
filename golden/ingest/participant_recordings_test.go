package ingest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cindex-project/cindex/golden/internal/canton"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	titled = "api:Api:Titled"
	secret = "synthetic-secret"

	fromBeginning = "start = 'beginning'\n"
	active        = "SELECT contract_id FROM active() WHERE payload_type = 'template' ORDER BY 1"
)

func create(id string) harness.Event { return harness.Create(note, id, `{"text": "about `+id+`"}`) }

func tx(offset int64, events ...harness.Event) canton.Element {
	return canton.Transaction(harness.Tx(offset, events...))
}

func configure(p *harness.Project, s *canton.Server, settings string) {
	if s.Secret != "" && !strings.Contains(settings, "token_") {
		p.Env = append(p.Env, "SECRET="+secret)
		settings = fmt.Sprintf("oauth2 = {token_url = '%s/token', client_id = 'indexer', client_secret_env = 'SECRET'}\n", s.URL) + settings
	}
	p.WriteFile("ledger.toml", fmt.Sprintf("[sources.ledger]\nurl = %q\n%s", s.URL, settings))
}

func ingestLedger(p *harness.Project, flags ...string) *harness.Process {
	return p.Start(append([]string{"--config", "ledger.toml", "--pqs-url", p.Owner.URL, "ingest", "ledger"}, flags...)...)
}

func succeeds(t *testing.T, p *harness.Project) harness.Outcome {
	t.Helper()
	outcome := ingestLedger(p).Wait()
	if outcome.Code != 0 {
		t.Fatal(outcome)
	}
	return outcome
}

func fails(t *testing.T, process *harness.Process, want string) {
	t.Helper()
	if outcome := process.Wait(); outcome.Code != 1 || !strings.Contains(outcome.Stderr, want) || strings.Contains(outcome.Stderr, secret) {
		t.Fatalf("want a failure with %q and no secret, got %s", want, outcome)
	}
}

func same(t *testing.T, want, got *harness.Project, queries ...string) {
	t.Helper()
	for _, query := range queries {
		rows := want.Owner.Rows(query)
		if diff := cmp.Diff(rows, got.Owner.Rows(query)); diff != "" || len(rows) == 0 {
			t.Errorf("%s gives %d rows from the file, and from the API:\n%.3000s", query, len(rows), diff)
		}
	}
}

// described returns the interfaces of a recording, and settings that describe its packages.
func described(t *testing.T, name string) (interfaces []string, settings string) {
	packages := map[string]string{}
	for _, transaction := range harness.Recording(t, name) {
		for _, e := range transaction.Events {
			packages[e.PackageID] = fmt.Sprintf("%q = {name = %q, version = %q}\n", e.PackageID, e.PackageName, e.PackageVersion)
			interfaces = append(interfaces, e.Interface)
			for _, view := range e.Views {
				interfaces = append(interfaces, view.Interface)
			}
		}
	}
	settings = "[sources.ledger.packages]\n"
	for _, line := range packages {
		settings += line
	}
	return interfaces, settings
}

func TestRecordingsGiveTheTablesOfTheirFiles(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		file, release string
		responses     []string
		// The publisher of a normalised recording removed its package ids, and counted offsets from 0.
		normalised bool
	}{
		{"amulet-0.1.22-wallet", "3.5", []string{"updates-amulet-0.1.22-wallet"}, true},
		{"utility-registry", "3.4", []string{"updates-utility-registry"}, false},
		{"localnet-deposit-withdraw", "3.5", []string{"updates-deposit-withdraw"}, false},
		{"localnet-two-step-transfer", "3.4", []string{"update-transfer-instruction-create", "update-transfer-instruction-accept"}, false},
	} {
		t.Run(c.file, func(t *testing.T) {
			t.Parallel()
			interfaces, packages := described(t, c.file)
			s := &canton.Server{Release: c.release, Secret: secret, Faulty: true, Interfaces: interfaces}
			shift, omit := int64(0), ""
			if c.normalised {
				shift, omit = 1, " - '{package_id,package_version,creation_package_id}'::text[]"
			}
			for _, name := range c.responses {
				s.Updates = append(s.Updates, canton.RecordedUpdates(t, name, shift)...)
			}
			file, api := harness.New(t), harness.New(t)
			file.IngestRecording(c.file)
			configure(api, s.Start(t), fromBeginning+packages)
			succeeds(t, api)
			same(t, file, api, `SELECT ix, "offset", transaction_id, effective_at FROM transactions ORDER BY ix`,
				"SELECT to_jsonb(c)"+omit+" FROM creates() c ORDER BY create_event_pk, template_fqn",
				"SELECT to_jsonb(e)"+omit+" FROM exercises() e ORDER BY exercise_event_pk")
			if request := s.Requests[0]; !strings.Contains(request, `"alice"`) || strings.Contains(request, `"bob"`) || !strings.Contains(request, "#splice-api-token-holding-v1") {
				t.Errorf("want the readable party and the token standard in %s", request)
			}
		})
	}
}

func TestRecordedSnapshotSurvivesBrokenStreams(t *testing.T) {
	t.Parallel()
	file := harness.New(t)
	file.IngestRecording("devnet-validator-snapshot")
	_, packages := described(t, "devnet-validator-snapshot")
	for _, release := range []string{"3.4", "3.5"} {
		s := &canton.Server{Release: release, Secret: secret, Faulty: true, End: 1 << 40, Active: canton.Recorded(t, "active-contracts-devnet-validator")}
		api := harness.New(t)
		configure(api, s.Start(t), packages)
		succeeds(t, api)
		same(t, file, api, "SELECT contract_id, template_fqn, package_version, create_event_id, payload, signatories, observers FROM active() ORDER BY 1")
		api.Owner.Expect(`SELECT ix, "offset" FROM transactions`, fmt.Sprint("0|", s.End))
		if resumed := strings.Contains(s.Requests[len(s.Requests)-1], "streamContinuationToken"); resumed != (release == "3.5") {
			t.Errorf("on %s, resumed = %t", release, resumed)
		}
	}
}
