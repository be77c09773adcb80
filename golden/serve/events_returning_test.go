package serve_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const (
	netColumn    = "amount = 'decimal(.payload.net)'"
	stillPending = "SELECT count(*) FROM cindex_internal.deliveries WHERE state = 'pending'"
)

// expectBooks enters what a receiver accepted by the manual's four rules.
func expectBooks(t *testing.T, r *harness.Receiver, want ...string) {
	t.Helper()
	books := harness.NewBooks(t)
	for _, e := range r.Accepted() {
		books.Apply(harness.ParseEntry(t, []byte(e.Body)))
	}
	if got := slices.Sorted(maps.Keys(books.Held())); !slices.Equal(got, want) {
		t.Errorf("the receiver holds %q, want %q", got, want)
	}
}

func expectHeld(t *testing.T, events []event, want ...string) {
	t.Helper()
	books := harness.NewBooks(t)
	for _, e := range events {
		books.Apply(harness.Entry{ID: e.ID, Kind: e.Kind, Reason: e.Reason, Index: e.Index, Offset: e.Offset, Contract: e.Contract, Document: e.Document})
	}
	if got := slices.Sorted(maps.Keys(books.Held())); !slices.Equal(got, want) {
		t.Errorf("the reader holds %q, want %q", got, want)
	}
}

// subscriber follows one cursor through servers with different settings.
type subscriber struct {
	t      *testing.T
	p      *harness.Project
	cursor string
	seen   []event
}

func (r *subscriber) read(index string, parties ...string) {
	r.t.Helper()
	server := r.p.ServeWith(runtime.ServeOptions{Subscriptions: []runtime.Subscription{{Name: "s", Indexes: []string{index}, Parties: parties}}})
	defer server.Stop()
	seen, cursor := drain(r.t, server, "subscription=s", r.cursor)
	r.seen, r.cursor = append(r.seen, seen...), cursor
}

func named(name, filter string) string { return strings.Replace(filter, "'ious'", name, 1) }

func retained(filter string, offsets int) string {
	return strings.Replace(filter, "[select]", fmt.Sprintf("retention = { max_offsets = %d }\n[select]", offsets), 1)
}

func TestRetentionDoesNotTakeHalfOfACorrection(t *testing.T) {
	p := corrected(t, retained(owned("creates", ofAlice, amountColumn), 45))
	server := p.Serve()
	first, cursor := drain(t, server, "", "")
	change(p, retained(owned("creates", ofAlice, netColumn), 45))
	p.Ingest(harness.Tx(60))
	p.Refresh()
	p.Run("prune")
	expectRefusal(t, server, "after="+cursor, http.StatusGone, "history_removed")
	seen, _ := drain(t, server, "from_offset=16", cursor)
	expectEvents(t, seen, "20 ious retracted a2 (changed)", "20 ious created a2")
	expectHeld(t, append(first, seen...), "a1", "a2")
}

func TestAnExpiredRowThatReturnsWithAnotherValueHasANewID(t *testing.T) {
	p := corrected(t, retained(owned("creates", ofAlice, amountColumn), 45))
	server := p.Serve()
	first, cursor := drain(t, server, "", "")
	p.Ingest(harness.Tx(60))
	p.Refresh()
	p.Run("prune")
	change(p, owned("creates", ofAlice, netColumn))
	seen, _ := drain(t, server, "", cursor)
	history, _ := drain(t, server, "", "")
	expectHeld(t, slices.Concat(first, seen, history), "a1", "a2")
}

func TestASubscriptionReturnsToItsFirstIndex(t *testing.T) {
	p := corrected(t, owned("creates", ofAlice, amountColumn))
	change(p, named("'wider'", owned("creates", ofAll, amountColumn)))
	r := subscriber{t: t, p: p}
	r.read("ious")
	r.read("wider")
	r.read("ious")
	expectHeld(t, r.seen, "a1", "a2")
}

func TestAnIndexTakesTheNameOfADroppedOne(t *testing.T) {
	p := corrected(t, owned("creates", ofAll, amountColumn))
	next := owned("creates", ofAlice, amountColumn)
	change(p, named("'next'", next))
	r := subscriber{t: t, p: p}
	r.read("ious")
	p.RemoveFilter("ious")
	p.Install()
	p.Run("drop", "ious")
	p.RemoveFilter("next")
	change(p, named("'ious'\nrenamed_from = 'next'", next))
	r.read("ious")
	expectHeld(t, r.seen, "a1", "a2")
}

func TestDiscardedRowsAreRetractedBeforeTheyReturn(t *testing.T) {
	filter := owned("active", ofAlice, amountColumn)
	p := corrected(t, filter)
	r := subscriber{t: t, p: p}
	r.read("ious")
	p.Owner.Exec("SELECT prune_archived_to_offset(40)")
	change(p, owned("active", `.payload.owner != "bob"`, amountColumn))
	r.read("ious")
	change(p, filter)
	r.read("ious")
	expectHeld(t, r.seen, "a1", "a2")
}

func TestANewRowOfAReturningPartyComesOnce(t *testing.T) {
	p := corrected(t, owned("creates", `.contract_id != "b2"`, amountColumn))
	r := subscriber{t: t, p: p}
	r.read("ious", "alice", "bob")
	r.read("ious", "alice")
	change(p, owned("creates", ofAll, amountColumn))
	r.read("ious", "alice", "bob")
	expectHeld(t, r.seen, "a1", "a2", "b1", "b2")
}

func TestACallerThatMissedARetractionIsRefused(t *testing.T) {
	p := corrected(t, owned("creates", ofAll, amountColumn))
	server := p.ServeAuth()
	_, cursor := drain(t, server.As("alice", "bob"), "", "")
	change(p, owned("creates", `.contract_id != "b2"`, amountColumn))
	_, cursor = drain(t, server.As("alice"), "", cursor)
	expectRefusal(t, server.As("alice", "bob"), "after="+cursor, http.StatusGone, "position_lost")
	seen, _ := drain(t, server.As("alice", "carol"), "", cursor)
	expectEvents(t, seen)
}

func TestASweepThatHasBegunIsFinished(t *testing.T) {
	p := corrected(t, owned("creates", ofAll, amountColumn))
	r := subscriber{t: t, p: p}
	r.read("ious")
	narrow := p.ServeWith(runtime.ServeOptions{Subscriptions: []runtime.Subscription{{Name: "s", Indexes: []string{"ious"}, Parties: []string{"bob"}}}})
	r.cursor = firstPage(t, narrow, "subscription=s&after="+r.cursor, 1)
	narrow.Stop()
	r.seen = nil
	r.read("ious")
	expectEvents(t, r.seen, "20 ious retracted a2 (unsubscribed)", "10 ious created a1", "20 ious created a2")
}
