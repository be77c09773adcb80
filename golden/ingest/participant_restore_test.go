package ingest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/canton"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestTheDailyLookDoesNotStopAProxiedIngest(t *testing.T) {
	t.Parallel()
	s := &canton.Server{Release: "3.4", Proxied: true, End: 5, Updates: []canton.Element{tx(1, worth(1))}}
	for i := range 201 {
		s.Active = append(s.Active, canton.Active(1, create(fmt.Sprint("s", i))))
	}
	p := deployed(t, s, fromBeginning)
	succeeds(t, p)
	p.Owner.Exec("UPDATE __cindex_source SET checkpoint = checkpoint || jsonb_build_object('compared', now() - interval '25 hours')")
	s.Change(func() { s.Updates = append(s.Updates, tx(7, worth(10))) })
	for range 2 {
		if outcome := ingestLedger(p).Wait(); outcome.Code != 0 {
			t.Error(outcome)
		}
	}
	p.Refresh()
	p.Strict().Expect("SELECT sum(amount) FROM cindex.coins", "11")
}

func TestAMigrationAfterUnreadUpdatesIsRefused(t *testing.T) {
	t.Parallel()
	s := &canton.Server{Release: "3.5", Updates: []canton.Element{numbered(10, 1, worth(10)), numbered(20, 2, worth(100))}}
	p := deployed(t, s, fromBeginning)
	succeeds(t, p)
	// Unread: c100 is spent for c99. Then the hard migration.
	imported := harness.Tx(1, worth(10), worth(99))
	imported.ID, imported.EffectiveAt = "import", time.Time{}
	s.Change(func() {
		s.Updates = []canton.Element{canton.Transaction(imported), numbered(2, 9, worth(1000))}
		s.Active, s.End = []canton.Object{canton.Active(1, worth(10)), canton.Active(1, worth(99)), canton.Active(2, worth(1000))}, 4
	})
	fails(t, ingestLedger(p), `without the contract "c100"`)
	p.Owner.Expect(active, "c10", "c100")
}

func TestARestoreJustAfterASeedLosesNothing(t *testing.T) {
	t.Parallel()
	s := &canton.Server{Release: "3.5", End: 30, Updates: []canton.Element{numbered(10, 1, worth(10)), numbered(30, 2, worth(100))},
		Active: []canton.Object{canton.Active(10, worth(10)), canton.Active(30, worth(100))}}
	p := deployed(t, s, "")
	succeeds(t, p)
	s.Change(func() {
		s.Updates = []canton.Element{numbered(10, 1, worth(10)), numbered(20, 2, worth(100)),
			numbered(28, 3, harness.Exercise(coin, "Archive", "c100", "{}", "{}").Consuming(), worth(1000)), numbered(40, 4, worth(10000))}
	})
	succeeds(t, p)
	p.Refresh()
	p.Strict().Expect("SELECT sum(amount) FROM cindex.coins", "11010")
}

func TestARestoreThatKeepsTheLastOffsetIsNoticed(t *testing.T) {
	t.Parallel()
	look := harness.Exercise(coin, "Look", "c1", "{}", "{}")
	a1, a2 := numbered(10, 1, worth(1).On("A")), numbered(30, 4, worth(100).On("A"))
	s := &canton.Server{Release: "3.5", Updates: []canton.Element{a1, numbered(20, 2, worth(10).On("B"), look), a2}}
	p := deployed(t, s, fromBeginning)
	succeeds(t, p)
	s.Change(func() {
		s.Updates = []canton.Element{a1, numbered(20, 3, worth(1000).On("C")), a2, numbered(40, 2, worth(10).On("B"), look)}
	})
	succeeds(t, p)
	p.Refresh()
	p.Strict().Expect("SELECT sum(amount) FROM cindex.coins", "1111")
	p.Owner.Expect("SELECT count(*) FROM exercises()", "1")
}

func TestAPurgeByArchiveEndsTheContract(t *testing.T) {
	t.Parallel()
	imported, purge := harness.Tx(1, worth(10), worth(100)), harness.Tx(2, harness.Exercise(coin, "Archive", "c10", "{}", "{}").Consuming())
	imported.EffectiveAt, purge.EffectiveAt = time.Time{}, time.Time{}
	p := deployed(t, &canton.Server{Release: "3.5", Updates: []canton.Element{canton.Transaction(imported), canton.Transaction(purge)}}, fromBeginning)
	expectBalance(t, p, "100")
}
