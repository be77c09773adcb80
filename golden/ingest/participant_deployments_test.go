package ingest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/canton"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

const coins = "version = 2\nname = 'coins'\nsource = 'active'\nwhere = '.template_fqn == \"" + coin + "\"'\n[select]\namount = 'decimal(.payload.amount)'\n"

func worth(amount int) harness.Event {
	return harness.Create(coin, fmt.Sprint("c", amount), fmt.Sprintf(`{"amount": "%d"}`, amount))
}

// numbered is the nth update of a ledger, at whatever offset a participant gives it.
func numbered(offset, n int64, events ...harness.Event) canton.Element {
	transaction := harness.Tx(n, events...)
	transaction.Offset = offset
	return canton.Transaction(transaction)
}

func expectBalance(t *testing.T, p *harness.Project, want string) {
	t.Helper()
	succeeds(t, p)
	p.Refresh()
	p.Strict().Expect("SELECT sum(amount) FROM cindex.coins", want)
	p.Run("verify")
}

func deployed(t *testing.T, s *canton.Server, settings string) *harness.Project {
	p := harness.New(t)
	p.Install(coins)
	configure(p, s.Start(t), settings)
	return p
}

func TestAnUnassignedContractLeavesTheBalance(t *testing.T) {
	t.Parallel()
	s := &canton.Server{Release: "3.5", Updates: []canton.Element{tx(1, worth(100).On("A"), worth(10).On("A"))}}
	p := deployed(t, s, fromBeginning)
	for i, step := range []struct {
		event harness.Event
		want  string
	}{
		{harness.Unassign(coin, "c10", "A", 1), "100"}, {worth(10).AssignedTo("B", 1), "110"},
		{worth(100).AssignedTo("B", 1), "110"}, {harness.Unassign(coin, "c100", "A", 1), "110"},
		{harness.Exercise(coin, "Archive", "c100", "{}", "{}").Consuming().On("B"), "10"},
	} {
		s.Change(func() { s.Updates = append(s.Updates, tx(int64(i+2), step.event)) })
		expectBalance(t, p, step.want)
	}
}

func TestCanton37(t *testing.T) {
	t.Parallel()
	s := &canton.Server{Release: "3.7", Secret: secret, AnyParty: true, End: 5, Active: []canton.Object{
		canton.Active(1, worth(100).On("A")), canton.Active(2, worth(100).AssignedTo("B", 1)), canton.Active(1, worth(20).On("A")),
		canton.InFlight(worth(10), harness.Unassign(coin, "c10", "A", 1)),
	}}
	p := deployed(t, s, "")
	expectBalance(t, p, "120")
	if request := s.Requests[0]; !strings.Contains(request, "filtersForAnyParty") || !strings.Contains(request, `"includeIncompleteReassignments":true`) {
		t.Errorf("the active contracts were asked for with %s", request)
	}

	imported := harness.Tx(7, worth(1).AssignedTo("A", 0))
	imported.EffectiveAt = time.Time{}
	s.Change(func() {
		s.Updates = []canton.Element{tx(6, harness.Unassign(coin, "c100", "A", 1)), canton.Transaction(imported)}
	})
	expectBalance(t, p, "121")

	// The daily backfill finds an unassignment that was never read.
	s.Change(func() { s.End, s.Active[2] = 9, canton.InFlight(worth(20), harness.Unassign(coin, "c20", "A", 1)) })
	s.Change(func() { s.Active = s.Active[1:] })
	p.Owner.Exec("UPDATE __cindex_source SET checkpoint = checkpoint || jsonb_build_object('compared', now() - interval '25 hours')")
	expectBalance(t, p, "101")
}

func TestARestoredParticipantLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	imported := harness.Tx(1, worth(10), worth(100), worth(1000))
	imported.ID, imported.EffectiveAt = "import", time.Time{}
	for name, offsets := range map[string][]int64{
		"lower": {10, 11, 12, 13, 14}, "higher": {10, 35, 40, 45, 50}, "across the checkpoint": {10, 20, 30, 32, 50}, "from nothing": {1, 2, 3, 4, 60},
		"a hard migration": {0, 0, 0, 2, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ledger := func(offsets ...int64) (updates []canton.Element) {
				for i, amount := range []int{10, 100, 1000, 10_000, 100_000}[:len(offsets)] {
					if offsets[i] > 0 {
						updates = append(updates, numbered(offsets[i], int64(i+1), worth(amount), harness.Exercise(coin, "Look", "c10", "{}", "{}")))
					}
				}
				return updates
			}
			s := &canton.Server{Release: "3.5", End: 34, Updates: ledger(10, 20, 30)}
			p := deployed(t, s, fromBeginning)
			expectBalance(t, p, "1110")
			// It replays in two goes.
			for _, count := range []int{4, 5} {
				s.Change(func() {
					if s.End, s.Updates = 0, ledger(offsets[:count]...); offsets[0] == 0 {
						s.Updates = append([]canton.Element{canton.Transaction(imported)}, s.Updates...)
						s.Active = []canton.Object{canton.Active(1, worth(10)), canton.Active(1, worth(100)), canton.Active(1, worth(1000))}
					} else if name == "across the checkpoint" {
						s.End = 34
					}
				})
				succeeds(t, p)
			}
			expectBalance(t, p, "111110")
			p.Owner.Expect("SELECT count(*) FROM exercises()", "5")
		})
	}
}

func TestAnotherLedgerUnderTheSameIDIsRefused(t *testing.T) {
	t.Parallel()
	s := &canton.Server{Updates: []canton.Element{tx(10, worth(1))}}
	p := deployed(t, s, fromBeginning)
	succeeds(t, p)
	s.Change(func() { s.Updates = []canton.Element{numbered(12, 99, worth(2).On("a new network"))} })
	fails(t, ingestLedger(p), "ingest into a new database")
	p.Owner.Expect(active, "c1")
}

func TestBehindAProxyThatRefusesWebSockets(t *testing.T) {
	t.Parallel()
	for release, count := range map[string]int{"3.4": 200, "3.5": 450} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			s := &canton.Server{Release: release, Proxied: true, End: 5}
			for i := range count {
				s.Active = append(s.Active, canton.Active(1, create(fmt.Sprint("s", i))))
			}
			process := ingestLedger(deployed(t, &canton.Server{Release: "3.4", Proxied: true, End: 5, Active: append(s.Active[:200:200], s.Active[0])}, ""))
			fails(t, process, "have the proxy pass the Upgrade header")

			p := deployed(t, s, "")
			process = ingestLedger(p, "--follow")
			p.Owner.Await("SELECT count(*) FROM active()", fmt.Sprint(count))
			s.Change(func() { s.Updates = []canton.Element{tx(6, create("a")), tx(7, create("b")), tx(9, create("c"))} })
			p.Owner.Await("SELECT count(*) FROM active()", fmt.Sprint(count+3))
			process.Stop(os.Interrupt)
			s.Change(func() { s.Updates = append(s.Updates, tx(10, create("d"))) })
			succeeds(t, p)
			p.Owner.Expect("SELECT count(*) FROM active()", fmt.Sprint(count+4))
		})
	}
}

func TestAnEmptyLedgerIsWaitedFor(t *testing.T) {
	t.Parallel()
	s := &canton.Server{Release: "3.5"}
	p := deployed(t, s, "")
	succeeds(t, p)
	ingestLedger(p, "--follow").AwaitOutput("ledger is empty")
	s.Change(func() { s.Updates = []canton.Element{tx(1, create("a"))} })
	p.Owner.Await(active, "a")
}
