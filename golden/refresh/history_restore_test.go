package refresh_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	servingGeneration = "SELECT id FROM cindex_internal.generations WHERE phase = 'serving'"
	countPays         = "SELECT count(*) FROM cindex.pays"
)

// narrowed adds a test to the `where` of a filter of payments.
func narrowed(filter, test string) string {
	return strings.Replace(filter, `:Pay"'`, `:Pay" and `+test+`'`, 1)
}

func TestEmptyVersionWaitsForPromote(t *testing.T) {
	p := refreshed(t, pays("", paid))
	expectCommand(t, p, "promote pays", 1, "no new version of index pays is waiting")
	p.Install(narrowed(pays("", paid), `.argument.onwer == "bob"`))
	blocked(t, p, "pays", "cindex promote pays")
	expectCommand(t, p, "status", 0, "cindex promote pays")
	p.Strict().Expect(allPaid, wholePaid...)
	expectCommand(t, p, "promote pays", 0, "the new version serves")
	p.Strict().Expect(countPays, "0")

	// The old rows come back, though PQS no longer has them.
	p.Owner.Exec("SELECT prune_archived_to_offset(40)")
	apply(p, pays("", paid))
	p.Expect(servingGeneration, "1")
	p.Strict().Expect(allPaid, wholePaid...)
}

func TestEmptyVersionTakesOverWithItsFirstRow(t *testing.T) {
	eachRefresh(t, func(t *testing.T, p *harness.Project, refresh func()) {
		p.Ingest(paidLedger...)
		apply(p, pays("", ""))
		p.Install(narrowed(pays("", ""), `.argument.owner == "carol"`))
		blocked(t, p, "pays", "cindex promote pays")
		p.Ingest(harness.Tx(60, payFor("e", "carol", "16")))
		refresh()
		p.Strict().Await("SELECT amount FROM cindex.pays", "16")
	})
}

func TestCarriedRowsDoNotHideAnEmptyVersion(t *testing.T) {
	p := refreshed(t, pays("", ""))
	p.Owner.Exec("SELECT prune_archived_to_offset(30)")
	p.Install(narrowed(pays("", ""), `.argument.onwer == "bob"`))
	blocked(t, p, "pays", "--carry-rows")
	must(t, p.Database().Resume(t.Context(), nil, runtime.CarryRows))
	blocked(t, p, "pays", "cindex promote pays")
	p.Strict().Expect(countPays, "4")
}

func TestRowsInDoubtAreNotServedForAnEmptyVersion(t *testing.T) {
	t.Parallel()
	for _, edited := range []bool{false, true} {
		t.Run(fmt.Sprint("edited=", edited), func(t *testing.T) {
			p := refreshed(t, narrowed(pays("", ""), `.argument.owner == "bob"`))
			if edited {
				p.Install(narrowed(pays("", ""), `.argument.onwer == "bob"`))
				blocked(t, p, "pays", "cindex promote pays")
			}
			// The same transactions come again, without bob's payments.
			p.Owner.Exec("SELECT reset_to_offset(20)")
			p.Ingest(harness.Tx(30, createFor("g", "bob", "1")), paidLedger[3], harness.Tx(50, createFor("f", "bob", "32")))
			if edited {
				blocked(t, p, "pays", "cindex promote pays")
				mentions(t, p.Strict().TryExec(countPays), "not current")
				apply(p, narrowed(pays("", ""), `.argument.owner == "bob"`))
			}
			p.Refresh()
			p.Strict().Expect(countPays, "0")
		})
	}
}

func TestRestoredParameterTakesUpItsRows(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(paidLedger...)
	p.Install(narrowed(pays("", paid), `.argument.owner == "{{OWNER}}"`))
	use := func(owner string) { p.Run("params", "set", "OWNER="+owner) }
	use("alice")
	p.Refresh()
	use("alcie")
	blocked(t, p, "pays", "cindex promote pays")
	use("bob")
	p.Refresh()
	p.Ingest(harness.Tx(60, payFor("e", "alice", "16")))
	p.Refresh()
	use("alice")
	p.Strict().Expect(allPaid, "bob|10|2")
	p.Refresh()
	p.Expect(servingGeneration, "1")
	p.Strict().Expect(allPaid, "alice|21|1")
}

func TestRestoredFilterIsTheDeclaredOne(t *testing.T) {
	p := refreshed(t, pays("", ""))
	apply(p, pays("", offsetLine))
	p.Install(pays("", ""))
	must(t, p.Database().Rebuild(t.Context(), "pays"))
	p.Refresh()
	mentions(t, p.TryExec("SELECT note FROM cindex.pays"), "does not exist")
}

func TestRestoredFilterIsRightWhateverHappenedMeanwhile(t *testing.T) {
	t.Parallel()
	later := harness.Tx(60, payFor("e", "alice", "16"))
	sameIDs := []harness.Transaction{harness.Tx(30, payFor("b", "bob", "2"), payFor("e", "alice", "16")), paidLedger[3], paidLedger[4]}
	withLater := []string{"alice|21|1", "bob|10|2"}
	for name, c := range map[string]struct {
		keys, restoredKeys string
		options            []harness.Option
		// meanwhile has SQL for PQS, cindex commands and transactions. A refresh follows each group.
		meanwhile [][]any
		takenUp   bool
		want      []string
	}{
		"new transactions": {meanwhile: [][]any{{later}}, takenUp: true, want: withLater},
		"on PQS 3.4":       {options: []harness.Option{harness.Dialect34}, meanwhile: [][]any{{later}}, takenUp: true, want: withLater},
		"a prune behind its cursor": {
			meanwhile: [][]any{{later, "SELECT prune_to_offset(30)"}}, takenUp: true, want: withLater},
		"a prune past its cursor": {
			meanwhile: [][]any{{later, harness.Tx(70), harness.Tx(80)}, {"SELECT prune_archived_to_offset(60)"}}, want: withLater},
		"a prune past its cursor on PQS 3.4": {options: []harness.Option{harness.Dialect34},
			meanwhile: [][]any{{later, harness.Tx(70, payFor("f", "bob", "32")), harness.Tx(80)}, {"SELECT prune_archived_to_offset(60)"}},
			want:      []string{"alice|21|1", "bob|42|2"}},
		"a reset": {
			meanwhile: [][]any{{"SELECT reset_to_offset(30)", harness.Tx(45, payFor("e", "alice", "16")), harness.Tx(55)}},
			takenUp:   true, want: []string{"alice|17|1", "bob|2|2"}},
		"a reset after its cursor": {
			meanwhile: [][]any{{harness.Tx(55), later}, {"SELECT reset_to_offset(55)"}}, takenUp: true, want: wholePaid},
		"a reset into expired rows": {keys: keepLast, restoredKeys: keepLast,
			meanwhile: [][]any{{"SELECT reset_to_offset(20)"}}, want: []string{"alice|1|1"}},
		"other records": {
			meanwhile: [][]any{{"SELECT reset_to_offset(20)", sameIDs[0], sameIDs[1], sameIDs[2]}}, want: withLater},
		"other records, pruned since": {
			meanwhile: [][]any{{"SELECT reset_to_offset(20)", sameIDs[0], sameIDs[1], sameIDs[2]}, {"SELECT prune_archived_to_offset(40)"}}, want: withLater},
		"a redaction": {meanwhile: [][]any{{[]string{"redact", "20:0"}}}, takenUp: true, want: []string{"alice|4|4", "bob|10|2"}},
		"a redaction of an expired row": {keys: keepLast, restoredKeys: keepLast,
			meanwhile: [][]any{{[]string{"redact", "20:0"}}}, want: []string{"alice|4|4", "bob|10|2"}},
		"the same retention": {keys: keepLast, restoredKeys: keepLast, meanwhile: [][]any{{later}}, takenUp: true, want: withLater},
		"less retention":     {keys: keepLast, want: wholePaid},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t, c.options...)
			p.Ingest(paidLedger...)
			apply(p, pays(c.keys, paid))
			apply(p, pays("", offsetLine+paid))
			for _, group := range c.meanwhile {
				for _, step := range group {
					switch step := step.(type) {
					case string:
						p.Owner.Exec(step)
					case []string:
						p.Run(step...)
					case harness.Transaction:
						p.Ingest(step)
					}
				}
				p.Refresh()
			}
			apply(p, pays(c.restoredKeys, paid))
			swapped(t, p, "pays")
			p.Strict().Expect(allPaid, c.want...)
			if got := p.Value(servingGeneration) == "1"; got != c.takenUp {
				t.Errorf("taken up: %v, want %v", got, c.takenUp)
			}
		})
	}
}

func TestRestoredContractsFollowAResetAndLaterArchives(t *testing.T) {
	p := refreshed(t, contracts("coins", "active", "", byOwner("held", "total = 'sum(amount)'")))
	apply(p, contracts("coins", "active", "", offsetLine))
	p.Owner.Exec("SELECT reset_to_offset(30)")
	p.Ingest(harness.Tx(45, payFor("e", "alice", "16")))
	p.Refresh()
	apply(p, contracts("coins", "active", "", byOwner("held", "total = 'sum(amount)'")))
	p.Expect(servingGeneration, "1")
	p.Strict().Expect("TABLE cindex.held ORDER BY 1", "alice|4", "bob|8")
	p.Run("verify")
}
