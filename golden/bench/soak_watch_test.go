package bench

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"strings"
	"time"
)

//go:embed testdata/lag.sql
var selectLag string

func every(ctx context.Context, interval time.Duration, do func()) {
	for tick := time.Tick(interval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			do()
		}
	}
}

// watchLag asks the database, so that it does not depend on what cindex says of itself.
func (s *soak) watchLag(ctx context.Context) {
	session := s.project.Admin.Another()
	every(ctx, 500*time.Millisecond, func() {
		began, lag := time.Now(), time.Duration(0)
		rows, err := session.TryRows(selectLag)
		if err == nil {
			lag, err = time.ParseDuration(rows[0])
		} else {
			session = session.Another()
		}
		s.tally.record(began, func(f *figures, steady bool) {
			if err == nil {
				f.indexLag.add(lag, steady)
			}
			if steady && err == nil {
				f.lagSamples++
			} else if steady {
				s.t.Errorf("measure the lag: %v", err)
			}
		})
	})
}

func (s *soak) watchMemory(ctx context.Context) {
	every(ctx, max(time.Second, *duration/300), func() {
		metrics, err := s.request(http.MethodGet, "/v1/metrics", "")
		started, resident := gauge(metrics, "process_start_time_seconds"), gauge(metrics, "process_resident_memory_bytes")
		if err != nil || resident == 0 {
			return // checkMemory fails if too few samples remain.
		}
		s.resident.Store(int64(resident))
		s.memory[started] = append(s.memory[started], resident)
	})
}

// gauge returns the value of a series without labels, or 0.
func gauge(metrics, name string) (value float64) {
	_, rest, _ := strings.Cut(metrics, "\n"+name+" ")
	_, _ = fmt.Sscan(rest, &value)
	return value
}

func (s *soak) printProgress(ctx context.Context) {
	every(ctx, time.Minute, func() {
		f := s.tally.snapshot()
		s.say("lag %.2fs (greatest %.2fs), webhook lag %.2fs (%.2fs), %d queries, %d failed, %d events, %d MiB",
			f.indexLag.latest.Seconds(), f.indexLag.steady.Seconds(), f.webhookLag.latest.Seconds(), f.webhookLag.steady.Seconds(),
			f.answered, f.failed, s.receiver.count(), s.resident.Load()/mebibyte)
	})
}
