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
