package bench

import (
	"testing"
	"time"
)

// idleRefresh refreshes indexes that have nothing new to read, over open connections.
func idleRefresh(t *testing.T, results *table) {
	idle := func(indexes int) func() time.Duration {
		p := caughtUp(t, wideCopies(indexes))
		return func() time.Duration { return timed(func() { p.Refresh() }) }
	}
	times := interleave(30**rounds, idle(1), idle(100))
	results.milliseconds("1 index", times[0].median(), target{})
	results.milliseconds("100 indexes", times[1].median(), target{})
	results.ratio("100 / 1", times[1], times[0], atMost(3))
}

// idleHistory runs the command with nothing new to read, on the ledger and on one of a tenth its size.
func idleHistory(t *testing.T, results *table) {
	var contenders []func() time.Duration
	for _, size := range []int{*records / 10, *records} {
		p := inPlace(t, ledger(t, size), exampleFilters)
		refreshAfresh(t, p)()
		refresh := func() time.Duration {
			took, _ := command(t, p, "refresh")
			return took
		}
		contenders = append(contenders,
			func() time.Duration { refresh(); return refresh() },
			func() time.Duration { p.Exec("SELECT pg_current_xact_id()"); return refresh() })
	}
	times := interleave(5**rounds, contenders...)
	results.milliseconds("the whole history, with no commit since the last refresh", times[2].median(), target{})
	results.ratio("whole / tenth", times[2], times[0], atMost(2))
	results.milliseconds("the whole history, after any commit on the server", times[3].median(), target{})
	results.ratio("whole / tenth", times[3], times[1], atMost(2))
}
