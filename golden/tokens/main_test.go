// Package tokens_test checks the statements that `cindex init --tokens` writes: against Splice's own
// parser on recordings, and against amounts that were worked out by hand on synthetic ledgers.
package tokens_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func install(p *harness.Project) {
	p.Run("init", "--tokens")
	p.Run("validate", "filters", "--strict")
	p.Install()
}

var installed = harness.Prepared(install)

// stated returns a project that has the statements of a ledger.
func stated(t *testing.T, transactions ...harness.Transaction) *harness.Project {
	t.Helper()
	p := harness.New(t, installed)
	p.Ingest(transactions...)
	p.Refresh()
	expectSound(p)
	return p
}

// expectSound wants every view served, equal to its query, and each last balance equal to the live holdings.
func expectSound(p *harness.Project) {
	p.Expect("SELECT name, state, message FROM cindex._status WHERE state <> 'live' AND message NOT LIKE '%know%' OR fallback_records > 0")
	p.Strict().Expect("TABLE cindex.token_mismatches")
	p.Run("verify")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func mentions(t *testing.T, subject any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(subject); !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

const (
	steps = `SELECT ledger_offset, kind, split_part(counterparty, ':', 1), memo, trim_scale(unlocked_change), trim_scale(locked_change), trim_scale(burned)
		FROM cindex.token_history ORDER BY party, ledger_offset, node_id, instrument`
	deposits = `SELECT ledger_offset, split_part(sender, ':', 1), trim_scale(amount), memo FROM cindex.token_deposits ORDER BY party, ledger_offset, node_id, number`
)
