package ingest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/canton"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

func ids(name, source, fqn string) string {
	return fmt.Sprintf("version = 2\nname = %q\nsource = %q\nwhere = '.template_fqn == %q'\n[select]\nid = '.contract_id'\n", name, source, fqn)
}

func archive(id string) harness.Event {
	return harness.Exercise(note, "Archive", id, "{}", "{}").Consuming()
}

func warns(t *testing.T, outcome harness.Outcome, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(outcome.Stderr, want) {
			t.Errorf("want %q in %s", want, outcome)
		}
	}
}

func TestWitnessedContractIsAssignedAfterItWasIndexed(t *testing.T) {
	t.Parallel()
	p, s := harness.New(t), &canton.Server{Updates: []canton.Element{witnessed(1, "c")}}
	configure(p, s.Start(t), fromBeginning)
	succeeds(t, p)
	p.Install(ids("notes", "active", note), ids("lives", "lifecycle", note))
	p.Refresh()
	p.Expect("SELECT id FROM cindex.notes")

	s.Change(func() {
		s.Updates = append(s.Updates, assigned(2, create("c")))
	})
	succeeds(t, p)
	p.Refresh()
	p.Expect("SELECT id, _offset FROM cindex.notes", "c|2")
	p.Expect("SELECT id, _offset, _divulged_only::int FROM cindex.lives", "c|2|0")

	s.Change(func() { s.Updates = append(s.Updates, tx(3, archive("c"))) })
	succeeds(t, p)
	p.Refresh()
	p.Expect("SELECT id FROM cindex.notes")
	p.Expect("SELECT id, _archived_at_offset FROM cindex.lives", "c|3")
	p.Run("verify")
}

func TestNewInterfacesAndPartiesGetTheirActiveContracts(t *testing.T) {
	t.Parallel()
	const rows = "SELECT contract_id, payload_type, created_at_offset, archived_at_offset FROM creates() ORDER BY 1, 2"
	p := harness.New(t)
	s := &canton.Server{Release: "3.5", Interfaces: []string{titled}, Updates: []canton.Element{tx(1, create("a"), create("b")), witnessed(2, "w")}}
	configure(p, s.Start(t), fromBeginning+"parties = ['alice']")
	succeeds(t, p)

	// Every offset so far has a transaction, so the backfill waits, through a restart too.
	p.Install(ids("titles", "active", titled), ids("lives", "lifecycle", titled))
	configure(p, s, fromBeginning+"parties = ['alice', 'bob']\ninterfaces = ['"+titled+"']")
	s.Change(func() { s.Updates = append(s.Updates, tx(3, create("c").WithView(titled, "{}"))) })
	warns(t, succeeds(t, p), "parties have changed", "an interface is new", "lacks the active contracts")
	s.Change(func() {
		s.Updates = append(s.Updates, tx(9, archive("b")))
		for _, id := range []string{"a", "b", "c", "w", "bobs", "bobs"} {
			s.Active = append(s.Active, canton.Active(1, create(id).WithView(titled, "{}")))
		}
	})
	want := []string{
		"a|template|1|NULL", "a|interface|8|NULL", "b|template|1|9", "b|interface|8|9", "bobs|template|8|NULL", "bobs|interface|8|NULL",
		"c|template|3|NULL", "c|interface|3|NULL", "w|template|8|NULL", "w|interface|8|NULL",
	}
	warns(t, succeeds(t, p), "was read for other parties", "offset=2")
	p.Owner.Expect(rows, want...)
	if request := s.Requests[len(s.Requests)-2]; !strings.Contains(request, `"activeAtOffset":8`) || !strings.Contains(request, `"bob"`) || !strings.Contains(request, titled) {
		t.Errorf("want the new scope at offset 8 in %s", request)
	}
	p.Refresh()
	p.Expect("SELECT id, _transaction_id FROM cindex.titles WHERE id <> 'c' ORDER BY 1", "a|active-contracts-8", "bobs|active-contracts-8", "w|active-contracts-8")
	p.Run("verify")

	p.Owner.Exec("SELECT reset_to_offset(3)")
	succeeds(t, p)
	p.Owner.Expect(rows, want...)
}

func TestContractsThatCameWithNoUpdateAreFoundWithinADay(t *testing.T) {
	t.Parallel()
	p, s := harness.New(t), &canton.Server{End: 5, Updates: []canton.Element{tx(1, create("a"))}}
	configure(p, s.Start(t), fromBeginning)
	succeeds(t, p)
	s.Change(func() { s.Active = []canton.Object{canton.Active(1, create("a")), canton.Active(1, create("moved"))} })
	succeeds(t, p)
	p.Owner.Expect(active, "a")
	p.Owner.Exec("UPDATE __cindex_source SET checkpoint = checkpoint || jsonb_build_object('compared', now() - interval '25 hours')")
	succeeds(t, p)
	p.Owner.Expect(active, "a", "moved")
}

func TestKilledBackfillShowsNothingAndStartsAgain(t *testing.T) {
	t.Parallel()
	p, s := harness.New(t), &canton.Server{End: 5, StallAfter: 10, Updates: []canton.Element{tx(1, create("a")), witnessed(2, "w")}}
	s.Active = []canton.Object{canton.Active(2, create("w"))}
	for i := range 10 {
		s.Active = append(s.Active, canton.Active(2, harness.Create(note, fmt.Sprint("s", i), `{"text": "`+strings.Repeat("x", 1<<20)+`"}`)))
	}
	configure(p, s.Start(t), fromBeginning)
	succeeds(t, p)
	configure(p, s, "parties = ['bob']")
	process := ingestLedger(p)
	p.Owner.Await("SELECT (count(*) > 2)::int FROM __contracts", "1")
	process.Stop(os.Kill)
	p.Owner.Expect(active, "a")
	p.Owner.Expect("SELECT contract_id, created_at_offset FROM creates() ORDER BY 1", "a|1", "w|2")
	s.Change(func() { s.Active = []canton.Object{s.Active[0], s.Active[10]} })
	succeeds(t, p)
	p.Owner.Expect(active, "a", "s9", "w")
}

// Synchronizers are not ordered against each other, so an assignment can come after the archive.
func TestLateAssignmentRevivesNothing(t *testing.T) {
	t.Parallel()
	p, s := harness.New(t), &canton.Server{Interfaces: []string{titled}, Updates: []canton.Element{witnessed(1, "w"), tx(2, create("a"))}}
	configure(p, s.Start(t), fromBeginning+"interfaces = ['"+titled+"']")
	succeeds(t, p)
	s.Change(func() {
		s.Updates = append(s.Updates, tx(3, archive("w"), archive("a")),
			assigned(4, create("w")),
			assigned(5, create("a").WithView(titled, "{}")))
	})
	succeeds(t, p)
	p.Install(ids("lives", "lifecycle", note))
	p.Refresh()
	p.Expect("SELECT id, _created_at_offset, _archived_at_offset FROM cindex.lives ORDER BY 1", "a|2|3", "w|1|3")
}
