package bench

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

var duration = flag.Duration("duration", 0, "how long the load lasts; 0 skips the soak")

const (
	transactionRate = 100
	soakQueryRate   = 50
	longestGrace    = 10 * time.Second
	shortestRun     = 30 * time.Second
	subscribed      = "spent_holdings"
)

var indexes = []string{"holdings", "cc_holdings", subscribed, "fees_burned"}

// soak is one run. The load's goroutines share it with the one that restarts things.
type soak struct {
	t        *testing.T
	project  *harness.Project
	server   *server
	receiver *receiver
	tally    *tally
	start    time.Time
	// memory holds the resident bytes of each cindex, by its start time. Only watchMemory writes it.
	memory map[float64][]float64
	// resident is the latest of those samples.
	resident atomic.Int64
}

// TestSoak keeps the real binary under a steady synthetic load while it and PostgreSQL are restarted.
// Rates, lag and query errors are judged in steady time: all of the run but each restart
// and a short grace after it. Deliveries and rows are judged over the whole run.
func TestSoak(t *testing.T) {
	if *duration == 0 {
		t.Skip("run `make soak`")
	}
	if *duration < shortestRun {
		t.Fatalf("a soak of %s has no room for its restarts: give it at least %s", *duration, shortestRun)
	}
	s := prepare(t)
	fmt.Printf("soaking for %s, with a grace of %s after each restart\n", *duration, s.tally.grace)
	s.run()
	s.checkLoad()
	s.checkMemory()
	verified := s.project.TryRun("verify")
	s.report(verified.Code == 0, "cindex verify: %s", verified)
	s.checkDeliveries()
	s.server.stop(syscall.SIGTERM)
}

func prepare(t *testing.T) *soak {
	p := harness.New(t)
	// The store's views need its schema on the path, in every session opened after a crash.
	p.Admin.Exec("ALTER ROLE CURRENT_USER SET search_path = " + harness.Schema)
	_, err := runtime.IngestSynthetic(t.Context(), p.Store(), runtime.SyntheticOptions{Seed: 1, Transactions: 200, Span: time.Second})
	must(t, err)
	p.WriteExamples(indexes...)
	p.Install()
	p.Refresh()
	s := &soak{t: t, project: p, server: &server{t: t, project: p}, tally: &tally{grace: min(longestGrace, *duration/20)}}
	s.memory = map[float64][]float64{}
	s.receiver = newReceiver(t, s.tally)
	p.ConfigureWebhooks((&harness.Receiver{URL: s.receiver.url}).Subscription("soak", subscribed, "beginning", ""))
	return s
}

// run applies the load for the whole duration, and restarts things on schedule.
func (s *soak) run() {
	ctx, cancel := context.WithCancel(s.t.Context())
	var load sync.WaitGroup
	defer load.Wait()
	defer cancel()
	s.tally.disturb(s.server.start)
	s.start = time.Now()
	for _, work := range []func(context.Context){s.write, s.ask, s.watchLag, s.watchMemory, s.printProgress} {
		load.Go(func() { work(ctx) })
	}
	for _, restart := range schedule {
		time.Sleep(time.Until(s.start.Add(*duration * restart.percent / 100)))
		began := time.Now()
		s.tally.disturb(func() { restart.do(s) })
		s.say("%s: back after %s", restart.name, time.Since(began).Round(time.Millisecond))
	}
	time.Sleep(time.Until(s.start.Add(*duration)))
	s.tally.finish()
}

func (s *soak) say(format string, args ...any) {
	fmt.Printf("%7s  %s\n", time.Since(s.start).Round(time.Second), fmt.Sprintf(format, args...))
}
