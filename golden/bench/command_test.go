package bench

import (
	"fmt"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// command runs the real binary, and returns its time and peak resident megabytes,
// or 0 without /proc. The peak that wait4 reports would include this process's own, from before the exec.
func command(t *testing.T, p *harness.Project, args ...string) (took time.Duration, megabytes float64) {
	t.Helper()
	cindex := p.Command(harness.Binary(t), args...)
	start, process, ended := time.Now(), p.StartCommand(cindex), make(chan harness.Outcome)
	go func() { ended <- process.Wait() }()
	for poll := time.Tick(20 * time.Millisecond); ; {
		select {
		case outcome := <-ended:
			if outcome.Code != 0 {
				t.Fatalf("cindex %s: %s", args[0], outcome)
			}
			return time.Since(start), megabytes
		case <-poll:
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cindex.Process.Pid)) // It may have just ended.
			if match := highWaterMark.FindSubmatch(status); match != nil {
				_, err := fmt.Sscan(string(match[1]), &megabytes)
				must(t, err)
				megabytes *= 1024 / 1e6
			}
		}
	}
}

// ingestTransactions is the length of a history that is ingested.
func ingestTransactions() int { return *records / 10 }
