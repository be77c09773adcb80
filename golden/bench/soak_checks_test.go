package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const (
	lagLimit = 10 * time.Second
	// rateShare is how much of each rate the run must reach.
	rateShare = 0.95
	// growthLimit is late memory over early memory. It allows for the collector's swings.
	growthLimit = 1.2
	mebibyte    = 1 << 20
)

// report prints a finding, and fails the run unless it is good.
func (s *soak) report(good bool, format string, args ...any) {
	verdict := "ok  "
	if !good {
		verdict = "FAIL"
		s.t.Fail()
	}
	fmt.Println(verdict, fmt.Sprintf(format, args...))
}

func (s *soak) count(sql string, args ...any) int {
	n, err := strconv.Atoi(s.project.Admin.Another().Value(sql, args...))
	must(s.t, err)
	return n
}

func (s *soak) checkLoad() {
	f := s.tally.snapshot()
	var seconds, written float64
	for _, stretch := range f.steady {
		seconds += stretch.to.Sub(stretch.from).Seconds()
		written += float64(s.count("SELECT count(*) FROM ledger.transactions WHERE effective_at BETWEEN $1 AND $2", stretch.from, stretch.to))
	}
	answered := float64(f.answered) / seconds
	s.report(seconds >= duration.Seconds()/3, "steady time: %.0fs of %s, around %d restarts", seconds, *duration, len(schedule))
	s.report(written/seconds >= transactionRate*rateShare, "transactions: %.1f a second; %d in all, from %d starts of the writer",
		written/seconds, s.count("SELECT count(*) FROM ledger.transactions"), f.writerStarts)
	s.report(answered >= soakQueryRate*rateShare, "queries: %.1f a second", answered)
	s.report(f.failed == 0, "query errors: %d, and %d around restarts", f.failed, f.excused)
	if f.firstFailure != nil {
		fmt.Println("     the first:", f.firstFailure)
	}
	s.report(f.lagSamples > 0 && f.indexLag.steady < lagLimit, "greatest index lag: %.2fs in %d samples, and %.2fs with restarts",
		f.indexLag.steady.Seconds(), f.lagSamples, f.indexLag.ever.Seconds())
	s.report(f.webhookLag.steady < lagLimit, "greatest webhook lag: %.2fs, and %.2fs with restarts",
		f.webhookLag.steady.Seconds(), f.webhookLag.ever.Seconds())
}

// checkMemory compares the second and last quarters of the longest life. The first is its warm-up.
func (s *soak) checkMemory() {
	var longest []float64
	for _, samples := range s.memory {
		if len(samples) > len(longest) {
			longest = samples
		}
	}
	quarter := len(longest) / 4
	if quarter < 2 {
		s.report(false, "memory: only %d samples of process_resident_memory_bytes", len(longest))
		return
	}
	early, late := median(longest[quarter:2*quarter]), median(longest[len(longest)-quarter:])
	s.report(late <= early*growthLimit, "resident memory of the longest-lived cindex: %.1f MiB early, %.1f late, %.1f at most, in %d samples",
		early/mebibyte, late/mebibyte, slices.Max(longest)/mebibyte, len(longest))
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

// checkDeliveries expects an event for each row of the index, with the ids that the history gives.
func (s *soak) checkDeliveries() {
	s.project.Admin.Another().Await(selectLag, "0s")
	rows := s.count("SELECT count(*) FROM cindex." + subscribed)
	for deadline := time.Now().Add(time.Minute); s.receiver.count() < rows && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	listed, missing := 0, 0
	for after, more := "", true; more; {
		var page struct {
			Events []event `json:"events"`
			Next   string  `json:"next"`
		}
		body, err := s.request(http.MethodGet, "/v1/events?subscription=soak&limit=1000"+after, "")
		must(s.t, err)
		must(s.t, json.Unmarshal([]byte(body), &page))
		listed, missing = listed+len(page.Events), missing+s.receiver.lacks(page.Events)
		after, more = "&after="+url.QueryEscape(page.Next), page.Next != ""
	}
	s.report(rows > 0 && listed == rows && missing == 0 && s.receiver.count() == rows,
		"events: %d delivered for %d rows; %d of %d in the history missing; %d repeats",
		s.receiver.count(), rows, missing, listed, s.receiver.repeats())
}
