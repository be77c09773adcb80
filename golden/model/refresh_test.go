package model_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cindex-project/cindex/golden/internal/harness"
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
	if h.sync(); h.oneIn(4) {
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
		stopped = stopped || s.State != "live" || s.Next != nil && s.Next.State != "live"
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
	h.blurMark()
	statuses := h.refresh()
	for round := 0; h.resolve(statuses); round++ {
		if round == 12 {
			h.t.Fatalf("no answer lets the indexes go on: %+v", statuses)
		}
		statuses = h.refresh()
	}
	h.stopped = false
	for _, x := range h.indexes {
		s := statuses[x.name]
		if x.building {
			h.swapped(x)
		}
		h.checkState(x, s)
		h.stopped = h.stopped || s.State != "live"
		if s.State == "live" {
			x.regain(&h.pqs)
		}
		if err := h.strict().TryExec("SELECT FROM cindex." + x.name); (err == nil) != (s.State == "live") {
			h.fail(x, s, "reading it gave %v", err)
		}
		// One that has halted is right as far as it goes, unless it is waiting to be read again.
		if s.Next == nil {
			h.checkTable(x, s)
		}
		if x.source == "active" {
			h.checkAgainstPQS(x.version)
		}
		x.read, x.endangered = cursor(s), false
	}
	h.verify(statuses)
	h.checkErased()
	if h.readers.rand.IntN(2) == 0 {
		h.checkClient(h.views())
	}
	h.pqs.fork, h.pqs.doubtful, h.pqs.unswept, h.pqs.justLost, h.pqs.undone = 0, false, set{}, set{}, set{}
	h.pqs.seen, h.pqs.seenLost, h.pqs.unredacted, h.pqs.intoPruned, h.pqs.widened = slices.Clone(h.ledger), h.pqs.lost, set{}, false, false
}

// regain notes that an index which is current must have all that PQS has.
func (x *index) regain(s *pqs) {
	for _, marks := range []set{x.unread, x.unlabelled} {
		maps.DeleteFunc(marks, func(key string, _ bool) bool { return !s.gone[key] && !s.moved[key] })
	}
}

// revoke takes away the grant that each upgrade of PQS drops. Nothing may be served as current until it is back.
func (h *history) revoke() {
	h.note("revoke SELECT on transactions")
	h.p.Owner.Exec("REVOKE SELECT ON transactions FROM " + harness.Role)
	h.grow()
	for name, s := range h.refresh() {
		if s.State != "failed" || h.strict().TryExec("SELECT FROM cindex."+name) == nil {
			h.t.Fatalf("%s is %s, or is served as current", name, s.State)
		}
	}
	h.p.GrantReading()
}

// swapped notes that a new generation serves.
func (h *history) swapped(x *index) {
	if x.changed && len(x.resolutions) == 0 {
		maps.Copy(x.unlabelled, h.pqs.gone)
	}
	// A different filter that was overtaken by pruning has only what it read itself.
	if x.changed && len(x.resolutions) > 0 && x.interrupted && x.endangered {
		maps.Copy(x.unread, h.pqs.gone)
		maps.Copy(x.unread, h.pqs.moved)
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

// interrupt kills a refresh at some moment. What it committed must be right as far as it goes.
func (h *history) interrupt() {
	const backends = "FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'doomed'"
	terminate, delay := h.oneIn(2), time.Duration(h.rand.IntN(150))*time.Millisecond
	h.blurMark()
	h.sync()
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
		if quiet && !x.building && !x.endangered && statuses[x.name].Next == nil {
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
