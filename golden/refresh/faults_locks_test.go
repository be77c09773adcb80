package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

// Registering a package locks PQS's two tables one after the other. Here the refresh
// holds the second and waits for the first, so one of the two must give way.
func TestDeadlockWithPackageRegistration(t *testing.T) {
	t.Parallel()
	l := newLedger(t, 30)
	l.Refresh()
	l.grow(30)
	// With ious up to date, the run begins by reading exercises.
	l.Refresh("ious")

	l.Owner.Exec("BEGIN; LOCK TABLE ONLY __contracts IN ACCESS EXCLUSIVE MODE")
	run := l.Start("refresh", "payments")
	l.Admin.Await(`
		SELECT DISTINCT true FROM pg_locks AS wanted JOIN pg_locks AS held USING (pid, database)
		WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
			AND wanted.relation = 'ledger.__contracts'::regclass AND NOT wanted.granted
			AND held.relation = 'ledger.__exercises'::regclass AND held.granted`, "t")
	deadlocks := "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()"
	if err := l.Owner.TryExec("SELECT __register_choice($1, 'Split', true)", iou); err != nil {
		t.Fatalf("PQS's writer lost: %v", err)
	}
	l.Owner.Exec("COMMIT")

	if outcome := run.Wait(); outcome.Code != 0 {
		t.Fatal(outcome)
	}
	l.awaitComplete()
	// The refresh let go by itself, before PostgreSQL had to choose between the two.
	l.Admin.Expect(deadlocks, "0")
}

// A follower that is shut out for longer than its patience with one lock keeps trying.
func TestFollowerOutlastsALongRegistration(t *testing.T) {
	t.Parallel()
	l := newLedger(t, 30)
	l.Owner.Exec("BEGIN")
	l.Owner.Exec("SELECT __register_type('app:Main:New', 'template')")
	follower := l.follow()
	follower.AwaitOutput("trying again")
	l.Owner.Exec("COMMIT")
	l.Ingest(harness.Tx(offset(l.size)+1, harness.Create("app:Main:New", "new", "{}")))
	l.grow(30)
	l.awaitComplete()
	l.stop(follower)
}
