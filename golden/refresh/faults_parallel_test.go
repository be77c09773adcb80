package refresh_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func consistent(l *growingLedger) error {
	rows, err := l.TryRows(inconsistencies)
	if len(rows) > 0 {
		return fmt.Errorf("a reader saw rows that do not match the offset: %q", rows)
	}
	return err
}

func TestParallelWindowsShowOnlyWholeOffsets(t *testing.T) {
	t.Parallel()
	l := newLedger(t, 400)
	finish := repeat(t, func() error { return consistent(l) })
	l.RefreshWith(runtime.RefreshOptions{Workers: 4, Window: 9})
	finish()
	l.awaitComplete()
}

func TestKilledInAParallelBackfill(t *testing.T) {
	t.Parallel()
	l, random := newLedger(t, 2400), rand.New(rand.NewPCG(2, 0))
	for round := range 3 {
		l.Exec("UPDATE cindex_internal.generations SET window_size = 50")
		run := l.Start("refresh", "ious", "--workers", "4", "--follow")
		harness.Eventually(t, func() error {
			return l.TryExec(`SELECT 1 / count(*) FROM cindex._status WHERE "offset" > $1`, offset(200*round))
		})
		time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond)
		run.Stop(os.Kill)
		l.Expect(inconsistencies)
	}
	l.Run("refresh", "--workers", "4")
	l.awaitComplete()
}

func TestNoWindowAheadPassesAHalt(t *testing.T) {
	t.Parallel()
	l := &growingLedger{Project: harness.New(t), t: t}
	l.Install(strings.Replace(skippingIous, `"skip"`, `"halt"`, 1))
	l.grow(60)
	if err := l.TryRefresh(runtime.RefreshOptions{Workers: 4, Window: 4}); err == nil || !strings.Contains(err.Error(), "badc10") {
		t.Errorf("the refresh did not halt at the first bad record: %v", err)
	}
	l.Expect(`SELECT state, "offset", (SELECT max(_offset) FROM cindex.ious), documents FROM cindex._status`, "halted|27|27|9")
}
