package webhook

import (
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// play sends requests through a throttle on a simulated clock. A receiver works on one that has timed out all the same.
func play(t *testing.T, requests int, receiver func() func(n int) int) (failed int64, took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		var failures atomic.Int64
		var sending, working sync.WaitGroup
		limit, handle, start := newThrottle(defaultTimeout), receiver(), time.Now()
		for n := range requests {
			limit.acquire(t.Context())
			f := limit.begin()
			sending.Go(func() {
				attempt, answer := Attempt{At: time.Now()}, make(chan int, 1)
				working.Go(func() { answer <- handle(n) })
				select {
				case attempt.Status = <-answer:
				case <-time.After(defaultTimeout):
					attempt.Error = timedOut
				}
				if attempt.Milliseconds = time.Since(attempt.At).Milliseconds(); !attempt.succeeded() {
					failures.Add(1)
				}
				limit.end(f, attempt, true)
			})
		}
		sending.Wait()
		failed, took = failures.Load(), time.Since(start)
		working.Wait()
	})
	return failed, took
}

// workers is a receiver that works on so many requests at once. Others wait, or get the status busy.
func workers(count int, each time.Duration, busy int) func() func(int) int {
	return func() func(int) int {
		slots := make(chan struct{}, count)
		return func(int) int {
			select {
			case slots <- struct{}{}:
			default:
				if busy != 0 {
					time.Sleep(time.Millisecond)
					return busy
				}
				slots <- struct{}{}
			}
			time.Sleep(each)
			<-slots
			return http.StatusOK
		}
	}
}

func TestThrottleFitsTheReceiver(t *testing.T) {
	const requests, ms = 2000, time.Millisecond
	hangsOnOneIn := func(every int) func() func(int) int {
		return func() func(int) int {
			return func(n int) int {
				if time.Sleep(100 * ms); n%every == 2 {
					time.Sleep(time.Hour)
				}
				return http.StatusOK
			}
		}
	}
	slowsDown := func() func(int) int {
		quick, slow := workers(100, 10*ms, 0)(), workers(1, 700*ms, 0)()
		return func(n int) int {
			if n < requests/2 {
				return quick(n)
			}
			return slow(n)
		}
	}
	refusesAtRandom := func() func(int) int {
		return func(n int) int {
			if time.Sleep(100 * ms); rand.New(rand.NewPCG(uint64(n), 1)).Float64() < 0.3 {
				return http.StatusServiceUnavailable
			}
			return http.StatusOK
		}
	}
	for name, c := range map[string]struct {
		receiver   func() func(int) int
		mostFailed int64
		longest    time.Duration
	}{
		"one at a time in 0.7 s":  {workers(1, 700*ms, 0), 0, requests * 701 * ms},
		"one at a time in 3 s":    {workers(1, 3000*ms, 0), requests / 50, requests * 3001 * ms},
		"one at a time in 6 s":    {workers(1, 6000*ms, 0), requests / 5, requests * 6100 * ms},
		"four at a time in 2 s":   {workers(4, 2000*ms, 0), 0, requests * 510 * ms},
		"one, and 503 for others": {workers(1, 700*ms, http.StatusServiceUnavailable), requests / 10, requests * 701 * ms},
		"any number, quickly":     {workers(100, 10*ms, 0), 0, 700 * ms},
		"any number, in 12 s":     {workers(100, 12000*ms, 0), 0, 14 * time.Minute},
		"hangs on some events":    {hangsOnOneIn(200), 10, 25 * time.Second},
		"hangs on a third":        {hangsOnOneIn(3), requests/3 + 1, 7 * time.Minute},
		"slows down at once":      {slowsDown, requests / 25, requests / 2 * 705 * ms},
		"refuses at random":       {refusesAtRandom, requests * 35 / 100, 15 * time.Second},
	} {
		if failed, took := play(t, requests, c.receiver); failed > c.mostFailed || took > c.longest {
			t.Errorf("%s: %d of %d failed, in %v of simulated time", name, failed, requests, took)
		}
	}
}
