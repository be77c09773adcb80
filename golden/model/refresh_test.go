package model_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cindex-project/cindex/runtime"
)

func (h *history) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

// refresh runs one whole refresh, by either route, and returns the status after it.
func (h *history) refresh() map[string]runtime.IndexStatus {
	if h.oneIn(4) {
		h.note("CALL cindex.refresh()")
		h.p.Exec("CALL cindex.refresh()")
		return h.statuses()
	}
	options := runtime.RefreshOptions{Window: pick(h, []int{0, 0, 1, 2, 3, 5, 8}), Workers: 1 + h.rand.IntN(2)}
	h.note("refresh, window %d", options.Window)
	ctx, cancel := context.WithTimeout(h.t.Context(), time.Minute)
	defer cancel()
	err := h.p.Database().Refresh(ctx, options)
	statuses, stopped := h.statuses(), false
	for _, s := range statuses {
		// One whose PQS has read the ledger again is backfilling until its new version may take over.
		waits := s.State == "backfilling" && nextState(s) == "blocked"
		stopped = stopped || s.State != "live" && !waits || nextState(s) == "gap" || nextState(s) == "halted"
	}
	if stopped != (err != nil) || ctx.Err() != nil {
		h.t.Fatalf("the refresh returned %v, with the status %+v", err, statuses)
	}
	return statuses
}

func (h *history) statuses() map[string]runtime.IndexStatus {
	statuses := map[string]runtime.IndexStatus{}
	for _, s := range h.p.Statuses() {
		statuses[s.Name] = s
	}
	return statuses
}

func nextState(s runtime.IndexStatus) string {
	if s.Next == nil {
		return ""
	}
	return string(s.Next.State)
}

func cursor(s runtime.IndexStatus) int64 {
	if s.Offset == nil {
		return 0
	}
	return *s.Offset
}

// settle refreshes, answers whatever the model agrees that an operator must, and compares every table.
func (h *history) settle() {
	statuses := h.refresh()
	for round := 0; h.resolve(statuses); round++ {
		if round == 12 {
			h.t.Fatalf("no answer lets the indexes go on: %+v", statuses)
		}
		statuses = h.refresh()
	}
	if h.strict == nil {
		h.strict = h.p.Strict()
	}
	for _, x := range h.indexes {
		s := statuses[x.name]
		if x.building {
			h.swapped(x)
		}
		h.checkState(x, s)
		if err := h.strict.TryExec("SELECT FROM cindex." + x.name); (err == nil) != (s.State == "live") {
			h.fail(x, s, "reading it gave %v", err)
		}
		h.checkTable(x, s)
		if x.source == "active" {
			h.checkAgainstPQS(x.version)
		}
		x.read, x.endangered = cursor(s), false
	}
	h.verify()
	h.checkErased()
	h.pqs.fork, h.pqs.pruned, h.pqs.doubtful, h.pqs.unswept = 0, false, false, set{}
}

// resolve answers the first thing that holds up an index, and reports whether there was one.
func (h *history) resolve(statuses map[string]runtime.IndexStatus) bool {
	for _, x := range h.indexes {
		s := statuses[x.name]
		switch {
		case s.State == "diverged":
			if !h.pqs.doubtful {
				h.t.Fatalf("PQS can deliver everything again, yet: %s", s.Message)
			}
			for _, other := range h.indexes {
				other.incomplete = true
			}
			h.resume(x, runtime.AcceptGap, s.Message)
		case s.State == "gap" || nextState(s) == "gap":
			if !x.endangered && !h.pqs.doubtful {
				h.t.Fatalf("%s can have lost nothing, yet: %+v, next %+v", x.name, s, s.Next)
			}
			h.resume(x, runtime.AcceptGap, s.Message)
		case nextState(s) == "blocked":
			h.unblock(x, s.Next.Message)
		case s.State == "halted" && h.oneIn(2):
			h.erase(h.culprit(x, s).key)
		case s.State != "halted" && nextState(s) == "halted":
			// A rebuild reads history that PQS has regained, and so can meet a bad record that the old version never saw.
			s.Offset = s.Next.Offset
			h.erase(h.culprit(x, s).key)
		default:
			continue
		}
		return true
	}
	return false
}

func (h *history) resume(x *index, resolution runtime.Resolution, message string) {
	h.note("resume %s --%s (%.70s)", x.name, resolution, message)
	h.must(h.p.Database().Resume(h.t.Context(), []string{x.name}, resolution))
	x.incomplete = true
}

func (h *history) unblock(x *index, message string) {
	if !x.changed || len(x.resolutions) == 0 || len(h.pqs.gone) == 0 {
		h.t.Fatalf("nothing should block the swap of %s, yet: %s", x.name, message)
	}
	resolution := pick(h, x.resolutions)
	h.resume(x, resolution, message)
	if resolution == runtime.CarryRows {
		maps.Copy(x.unlabelled, h.pqs.gone)
	} else {
		maps.Copy(x.unread, h.pqs.gone)
		maps.Copy(x.unread, h.pqs.moved)
	}
}

// swapped notes that a new generation serves.
func (h *history) swapped(x *index) {
	maps.Copy(x.carried, h.pqs.gone)
	maps.Copy(x.carried, h.pqs.moved)
	if x.changed && len(x.resolutions) == 0 {
		maps.Copy(x.unlabelled, h.pqs.gone)
	}
	// A different filter that was overtaken by pruning has only what it read itself.
	if x.changed && len(x.resolutions) > 0 && x.interrupted && x.endangered {
		maps.Copy(x.unread, x.carried)
	}
	// Rejects alone block no swap, and a different filter does not inherit them unasked.
	for _, r := range h.ledger.records() {
		if x.changed && len(x.resolutions) > 0 && r.bad() && h.pqs.gone[r.key] {
			x.unread[r.key] = true
		}
	}
	// A filter that selects or computes otherwise cannot vouch for the pruned range.
	x.incomplete = x.incomplete || x.changed && len(x.resolutions) > 0 && h.pqs.lost > 0
	x.building, x.changed, x.interrupted = false, false, false
}

// erase redacts a record through cindex.
func (h *history) erase(key string) {
	h.note("cindex redact %s", key)
	_, err := h.p.Database().Redact(h.t.Context(), key[strings.Index(key, "@")+1:])
	h.must(err)
	h.pqs.erased[key] = true
	delete(h.pqs.unswept, key)
}

// interrupt kills a refresh at some moment. What it committed must be right as far as it goes.
func (h *history) interrupt() {
	const backends = "FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'doomed'"
	terminate, delay := h.oneIn(2), time.Duration(h.rand.IntN(150))*time.Millisecond
	h.note("refresh, killed after %s (terminate: %t)", delay, terminate)
	separator := "?"
	if strings.Contains(h.p.URL, "?") {
		separator = "&"
	}
	ctx, cancel := context.WithCancel(h.t.Context())
	defer cancel()
	database, err := runtime.Open(ctx, runtime.Options{URL: h.p.URL + separator + "application_name=doomed"})
	h.must(err)
	ended := make(chan error, 1)
	go func() { ended <- database.Refresh(ctx, runtime.RefreshOptions{Window: 1, Follow: true}) }()
	time.Sleep(delay)
	if terminate {
		h.p.Exec("SELECT pg_terminate_backend(pid) " + backends)
	}
	cancel()
	<-ended
	database.Close()
	h.p.Await("SELECT pid " + backends)

	quiet := h.pqs.fork == 0 && !h.pqs.doubtful && len(h.pqs.unswept) == 0
	statuses := h.statuses()
	for _, x := range h.indexes {
		x.interrupted = x.building
		if quiet && !x.building && !x.endangered {
			h.checkTable(x, statuses[x.name])
			x.read = cursor(statuses[x.name])
		}
	}
}

// expectDiverged refreshes against a PQS that is empty or half filled, which must change no table.
func (h *history) expectDiverged() {
	h.note("PQS has read again up to %v", h.pqs.offsets)
	tables := func() (rows []string) {
		for _, x := range h.indexes {
			rows = append(rows, h.p.Rows(fmt.Sprintf("SELECT * FROM cindex.%s", x.name))...)
		}
		return slices.Sorted(slices.Values(rows))
	}
	before := tables()
	for name, s := range h.refresh() {
		if s.State != "diverged" {
			h.t.Fatalf("%s is %s, want diverged", name, s.State)
		}
	}
	if after := tables(); !slices.Equal(before, after) {
		h.t.Fatalf("the tables changed from\n%q to\n%q", before, after)
	}
}
