package refresh_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestTransactionsFollowHistoryAndHaveNoReaders(t *testing.T) {
	p := refreshed(t, "name = 'all_of_them'\nsource = 'transactions'\nversion = 2\n[select]\nid = '.transaction_id'\n[rollups.counted]\nvalues = { n = 'count()', latest = 'last(id)' }")
	p.Expect("TABLE cindex.counted", "5|tx-50")

	p.Owner.Exec("SELECT reset_to_offset(40)")
	p.Ingest(harness.Tx(45, createFor("g", "bob", "1")))
	p.Refresh()
	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	p.Run("rebuild", "all_of_them")
	p.Expect("SELECT _offset, id FROM cindex.all_of_them ORDER BY 1", "10|tx-10", "20|tx-20", "30|tx-30", "40|tx-40", "45|tx-45")
	p.Expect("TABLE cindex.counted", "5|tx-45")
	p.Run("verify")
	mentions(t, p.Run("events", "--index", "all_of_them").Stdout, `"transaction_id":"tx-10"`, `"transaction_id":"tx-45"`)

	if page := p.ServeAuth().As(harness.Party).Query("all_of_them", `{}`); len(page.Documents) > 0 {
		t.Errorf("a party reads %v", page.Documents)
	}
}

func TestAListAsAParameter(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, createFor("a", "alice", "1"), createFor("b", `b"ob`, "2"), createFor("c", "carol", "4")))
	p.Install(fmt.Sprintf("name = 'watched'\nsource = 'active'\nversion = 2\nwhere = '.template_fqn == %q and (.payload.owner | IN(\"{{WATCHED}}\"))'\n[select]\nowner = '.payload.owner'", iou))
	const watched = "SELECT _contract_id FROM cindex.watched ORDER BY 1"
	for _, list := range []string{`["alice", 'b"ob']`, `['b"ob', "alice", "alice"]`} {
		p.WriteFile("cindex.toml", "[params]\nWATCHED = "+list)
		p.Run("refresh")
		p.Expect(watched, "a", "b")
	}
	p.Run("verify")

	p.WriteFile("cindex.toml", "")
	for value, want := range map[string][]string{`["carol"]`: {"c"}, "alice": {"a"}} {
		p.Run("params", "set", "WATCHED="+value)
		p.Run("refresh")
		p.Expect(watched, want...)
	}
}

func TestAParameterBesideATimeOrAnIntegerIsReadAsOne(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Params["NOON"], p.Params["FIVE"] = "2026-09-01T14:00:00+02:00", "5"
	p.Ingest(harness.Tx(1, harness.Create(iou, "a", `{"at": "2026-09-01T12:00:00Z", "n": "5"}`)))
	apply(p, fmt.Sprintf(`name = "compared"
source = "creates"
version = 2
where = '.template_fqn == %q and (int_or_null(.payload.n) // 0) == "{{FIVE}}"'
[select]
noon = 'time(.payload.at) == "{{NOON}}"'
five = 'int(.payload.n) == "{{FIVE}}"'`, iou))
	p.Expect("SELECT noon, five FROM cindex.compared", "t|t")
	p.Run("verify")
}

// Zurich's clocks went forward on 29 March 2026, and back on 25 October.
func TestCalendarRollupsAreVerified(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	for i, text := range []string{"2026-03-28T22:59:59Z", "2026-03-28T23:00:00Z", "2026-03-29T21:59:59Z", "2026-03-29T22:00:00Z", "2026-10-25T22:59:59Z"} {
		tx := harness.Tx(int64(i+1), createFor(fmt.Sprint("c", i), "alice", fmt.Sprint(5-i)))
		var err error
		tx.EffectiveAt, err = time.Parse(time.RFC3339, text)
		must(t, err)
		p.Ingest(tx)
	}
	var rollups string
	for _, every := range []string{"1d", "1w", "1mo", "1q", "1y"} {
		rollups += fmt.Sprintf("[rollups.per_%s]\nbucket = { column = '_effective_at', every = %[1]q, timezone = 'Europe/Zurich' }\nvalues = { open = 'first(amount)', close = 'last(amount)' }\n", every)
	}
	apply(p, contracts("coins", "creates", "", rollups))
	p.Expect("TABLE cindex.per_1d ORDER BY 1", "2026-03-27T23:00:00Z|5|5", "2026-03-28T23:00:00Z|4|3", "2026-03-29T22:00:00Z|2|2", "2026-10-24T22:00:00Z|1|1")
	p.Expect("TABLE cindex.per_1w ORDER BY 1", "2026-03-22T23:00:00Z|5|3", "2026-03-29T22:00:00Z|2|2", "2026-10-18T22:00:00Z|1|1")
	p.Run("verify")

	p.Exec("UPDATE cindex_internal." + p.Value("SELECT id FROM cindex_internal.rollups WHERE name = 'per_1y'") + " SET _value_1[2] = '4'")
	mentions(t, p.TryRun("verify").String(), "per_1y", "1 changed")
}
