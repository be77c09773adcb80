package refresh_test

import (
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/golden/pgtest"
)

func TestKilledAtRandomMoments(t *testing.T) {
	t.Parallel()
	l, random := newLedger(t, 1), rand.New(rand.NewPCG(1, 0))
	for range 10 {
		l.grow(150)
		follower := l.follow()
		// The delay counts from the first write, so that a slow start does not spare the process.
		harness.Eventually(t, func() error {
			return l.TryExec(`SELECT 1 / count(*) FROM (
				SELECT FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user AND backend_xid IS NOT NULL
				UNION ALL SELECT FROM cindex._status WHERE lag = 0) AS begun`)
		})
		time.Sleep(time.Duration(random.IntN(80)) * time.Millisecond)
		if outcome := follower.Stop(os.Kill); outcome.Code != -1 {
			t.Fatalf("the follower ended by itself: %s", outcome)
		}
		l.Expect(inconsistencies)
	}
	l.Run("refresh")
	l.awaitComplete()
}

func TestOverlappingRuns(t *testing.T) {
	t.Parallel()
	l := newLedger(t, 600)
	var runs []*harness.Process
	for range 3 {
		runs = append(runs, l.Start("refresh"), l.Start("refresh", "--workers", "1"))
		l.grow(50)
	}
	l.Exec("CALL cindex.refresh()")
	for _, run := range append(runs, l.Start("refresh")) {
		if outcome := run.Wait(); outcome.Code != 0 {
			t.Error(outcome)
		}
	}
	l.awaitComplete()
}

func TestTwoFollowers(t *testing.T) {
	t.Parallel()
	l := newLedger(t, 300)
	first, second := l.follow(), l.follow()
	for range 20 {
		l.grow(7)
		l.Expect(inconsistencies)
	}
	l.awaitComplete()
	l.stop(first)
	l.grow(20)
	l.awaitComplete()
	l.stop(second)
}

func TestPostgreSQLCrashesUnderAFollower(t *testing.T) {
	l := newLedger(t, 20)
	follower := l.follow()
	l.awaitComplete()
	l.grow(1500)
	// A checkpoint keeps PQS's side of the test from depending on the cluster's commit settings.
	l.Admin.Exec("CHECKPOINT")
	pgtest.Crash(t)
	harness.Eventually(t, func() error { return l.TryExec("SELECT") })
	l.Expect(inconsistencies)
	l.awaitComplete()
	harness.Eventually(t, func() error { return l.TryIngestLines("") })
	l.grow(20)
	l.awaitComplete()
	l.stop(follower)
}
