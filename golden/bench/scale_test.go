package bench

import (
	"testing"
	"time"
)

// scale backfills the wide and the lifecycle filter from the ledger, and from one of a tenth its size.
func scale(t *testing.T, results *table) {
	var peaks [2]float64
	backfill := func(size int, peak *float64) func() time.Duration {
		p := inPlace(t, ledger(t, size), wideFilter, lifecycleFilter)
		return func() time.Duration {
			reinstall(p)
			took, megabytes := command(t, p, "refresh")
			*peak = max(*peak, megabytes)
			return took
		}
	}
	times := interleave(*rounds, backfill(*records/10, &peaks[0]), backfill(*records, &peaks[1]))
	results.seconds("a tenth of the ledger", times[0])
	results.seconds("the whole ledger", times[1])
	results.ratio("whole / tenth", times[1], times[0], atMost(11))
	if peaks[0] == 0 || peaks[1] == 0 {
		t.Log("peak memory was not measured: that needs /proc")
		return
	}
	results.figure("peak resident memory, a tenth", peaks[0], "MB", target{})
	results.figure("peak resident memory, whole", peaks[1], "MB", under(100))
}
