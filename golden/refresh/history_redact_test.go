package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// traces counts the rows of every table of ours that hold some text.
func traces(p *harness.Project, text string) string {
	return p.Value(`
		SELECT sum((xpath('//count/text()', query_to_xml(
			format('SELECT count(*) FROM %s AS t WHERE strpos(to_jsonb(t.*)::text, %L) > 0', oid::regclass, $1::text), false, false, '')))[1]::text::int)
		FROM pg_class WHERE relnamespace = 'cindex_internal'::regnamespace AND relkind = 'r'`, text)
}

func TestRedactionReachesEverythingWeHold(t *testing.T) {
	p := refreshedTo(t, 1)
	p.Ingest(harness.Tx(20, createNoted("s", "secret")), harness.Tx(30, payOff("s", "secret")), harness.Tx(40, createNoted("z", "1")))
	copies := iousWith("", "text = '.payload.amount'")
	p.Install("name = 'removed'" + copies[len("name = 'ious'"):])
	refreshFails(t, p, "index pays (halted)", "secret")
	p.RemoveFilter("removed")
	p.Install(copies)
	refreshFails(t, p, "halted")
	if got := traces(p, "secret"); got != "5" {
		t.Fatalf("want two rejects, two rows and a message before the redaction, got %s traces", got)
	}

	p.Owner.Exec("SELECT redact_contract('s', 'r1'), redact_exercise((30, 0)::event_id, 'r2')")
	p.Refresh()
	if got := traces(p, "secret"); got != "0" {
		t.Errorf("%s traces are left", got)
	}
	p.Expect("SELECT name, state, documents FROM cindex._status ORDER BY 1", "ious|live|3", "pays|live|0", "removed|removed|3")
}

func TestRedactByHand(t *testing.T) {
	p := refreshedTo(t, 5)
	p.Owner.Exec("SELECT reset_to_offset(30)")
	p.Refresh()
	for id, want := range map[string]int64{"b": 2, "40:0": 1, "20:0": 1} {
		if rows, err := p.Database().Redact(t.Context(), id); rows != want || err != nil {
			t.Errorf("redacting %s erased %d rows, want %d: %v", id, rows, want, err)
		}
	}
	p.Ingest(fiveTransactions[3:]...)
	must(t, p.Database().Rebuild(t.Context(), "pays"))
	p.RefreshWith(runtime.RefreshOptions{Window: 1})
	p.Expect("SELECT _contract_id FROM cindex.ious ORDER BY 1", "a", "c", "d", "e")
	p.Expect(allPays)
}
