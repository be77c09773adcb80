package serve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

// owned is a filter of the contracts for which a condition holds.
func owned(source, condition, columns string) string {
	return fmt.Sprintf("name = 'ious'\nsource = %q\nversion = 2\nwhere = '.template_fqn == %q and %s'\n[select]\n%s\n", source, iou, condition, columns)
}

const (
	ofAlice, ofBob, ofAll = `.payload.owner == "alice"`, `.payload.owner == "bob"`, `.payload.owner != "nobody"`
	amountColumn          = "amount = 'decimal(.payload.amount)'"
)

func holding(id, owner string) harness.Event {
	return harness.Create(iou, id, `{"owner": "`+owner+`", "amount": "5", "net": "4"}`).SignedBy(owner)
}

// corrected has indexed two contracts of alice's and two of bob's, of which the second ones have ended.
func corrected(t *testing.T, filter string) *harness.Project {
	t.Helper()
	t.Parallel()
	p := harness.New(t)
	p.Params["OWNER"] = "alice"
	p.Ingest(harness.Tx(10, holding("a1", "alice"), holding("b1", "bob")), harness.Tx(20, holding("a2", "alice"), holding("b2", "bob")),
		harness.Tx(30, harness.Archive(iou, "a2"), harness.Archive(iou, "b2")), harness.Tx(40), harness.Tx(50))
	change(p, filter)
	return p
}

func change(p *harness.Project, filters ...string) {
	p.Install(filters...)
	p.Refresh()
}

// firstPage reads so many events, and returns the cursor after them.
func firstPage(t *testing.T, s *harness.Server, parameters string, limit int) string {
	t.Helper()
	_, rest, _ := strings.Cut(s.Get(fmt.Sprintf("/v1/events?%s&limit=%d", parameters, limit)).Body, `"cursor":"`)
	cursor, _, _ := strings.Cut(rest, `"`)
	return cursor
}

func TestACorrectedWhereReachesEachReaderWhereItStands(t *testing.T) {
	p := corrected(t, owned("active", ofAlice, amountColumn))
	server := p.Serve()
	_, current := drain(t, server, "", "")
	behind := firstPage(t, server, "", 1)
	_, fromNow := drain(t, server, "", "now")
	change(p, owned("active", ofBob, amountColumn))

	seen, current := drain(t, server, "limit=2", current)
	expectEvents(t, seen, "10 ious retracted a1 (changed)", "10 ious created b1", "20 ious retracted a2 (changed)", "20 ious created b2", "30 ious archived b2")
	seen, _ = drain(t, server, "", behind)
	expectEvents(t, seen, "10 ious retracted a1 (changed)", "10 ious created b1", "20 ious created b2", "30 ious archived b2")
	seen, _ = drain(t, server, "", fromNow)
	expectEvents(t, seen, "10 ious retracted a1 (changed)")
	seen, _ = drain(t, server, "", "")
	expectEvents(t, seen, "10 ious created b1", "20 ious created b2", "30 ious archived b2")
	seen, _ = drain(t, server, "", current)
	expectEvents(t, seen)
}

func TestARowThatComesBackHasNewIDs(t *testing.T) {
	p := corrected(t, owned("lifecycle", `.payload.owner == "{{OWNER}}"`, amountColumn))
	first, cursor := drain(t, p.Serve(), "", "")
	for _, owner := range []string{"bob", "alice"} {
		p.Params["OWNER"] = owner
		p.Run("params", "--apply")
		p.Refresh()
	}
	server := p.Serve()
	seen, _ := drain(t, server, "party=alice", cursor)
	expectEvents(t, seen, "10 ious retracted a1 (changed)", "20 ious retracted a2 (changed)", "10 ious created a1", "20 ious created a2", "30 ious archived a2")
	history, _ := drain(t, server, "", "")
	for i, e := range history {
		if e.ID == first[i].ID || e.ID != seen[2+i].ID {
			t.Errorf("%s was %s at first, %s as a correction, and is %s in history", e, first[i].ID, seen[2+i].ID, e.ID)
		}
	}
}

func TestOnlyAChangedValueIsSentAgain(t *testing.T) {
	p := corrected(t, owned("creates", ofAlice, amountColumn))
	server := p.Serve()
	_, cursor := drain(t, server, "", "")
	change(p, owned("creates", ofAlice, "owner = '.payload.owner'\n"+amountColumn))
	p.Run("rebuild", "ious")
	p.Refresh()
	seen, cursor := drain(t, server, "", cursor)
	expectEvents(t, seen)

	change(p, owned("creates", ofAlice, "amount = 'decimal(.payload.net)'"))
	seen, _ = drain(t, server, "", cursor)
	expectEvents(t, seen, "10 ious retracted a1 (changed)", "10 ious created a1", "20 ious retracted a2 (changed)", "20 ious created a2")
	if amount := seen[1].Document["amount"]; amount != "4" {
		t.Error(amount)
	}
}

func TestCallersGetOnlyTheirOwnCorrections(t *testing.T) {
	p := corrected(t, owned("creates", ofAlice, amountColumn))
	server := p.ServeAuth()
	_, alices := drain(t, server.As("alice"), "", "")
	_, bobs := drain(t, server.As("bob"), "", "")
	change(p, owned("creates", ofBob, amountColumn))
	seen, _ := drain(t, server.As("alice"), "", alices)
	expectEvents(t, seen, "10 ious retracted a1 (changed)", "20 ious retracted a2 (changed)")
	seen, _ = drain(t, server.As("bob"), "", bobs)
	expectEvents(t, seen, "10 ious created b1", "20 ious created b2")
	seen, _ = drain(t, server.As("carol"), "", alices)
	expectEvents(t, seen)
}

func TestAnOwedArchiveOutlivesARedaction(t *testing.T) {
	p := corrected(t, owned("lifecycle", ofAlice, amountColumn))
	server := p.ServeAuth()
	alice := server.As("alice")
	history, current := drain(t, alice, "", "")
	behind, bobs := firstPage(t, alice, "", 2), firstPage(t, server.As("bob"), "", 1)
	// The index has read one of these archives, and not the other.
	p.Ingest(harness.Tx(60, harness.Archive(iou, "a1")))
	p.Owner.Exec("SELECT redact_contract('a2', 'request'), redact_contract('a1', 'request')")
	p.Refresh()

	seen, _ := drain(t, alice, "", behind)
	expectEvents(t, seen, "60 ious archived a1 (redacted)", "30 ious archived a2 (redacted)")
	if e := seen[1]; e.ID != history[2].ID || e.Document != nil || fmt.Sprint(e.Parties) != "[alice]" {
		t.Errorf("%+v", e)
	}
	seen, current = drain(t, alice, "", current)
	expectEvents(t, seen, "60 ious archived a1 (redacted)", "20 ious retracted a2 (redacted)")
	seen, _ = drain(t, server.As("bob"), "", bobs)
	expectEvents(t, seen)
	p.Expect("SELECT count(*) FROM cindex_internal.corrections AS c WHERE c::text ~ 'alice'", "0")

	// A reset undoes the archive, and the row cannot come back.
	p.Owner.Exec("SELECT reset_to_offset(50)")
	_ = p.TryRefresh(runtime.RefreshOptions{}) // The index stops for the contract that is live with no payload.
	seen, _ = drain(t, alice, "", current)
	expectEvents(t, seen, "50 ious rewound ", "10 ious retracted a1 (redacted)")
}

func TestAnOwedArchiveOutlivesPruningAndAChange(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ filter, want string }{
		"a column": {owned("active", ofAlice, "amount = 'decimal(.payload.amount // .payload.net)'"), "30 ious archived a2"},
		"where":    {owned("active", `.payload.owner != "bob"`, amountColumn), "30 ious archived a2 (discarded)"},
	} {
		t.Run(name, func(t *testing.T) {
			p := corrected(t, owned("active", ofAlice, amountColumn))
			server := p.Serve()
			_, current := drain(t, server, "", "")
			behind := firstPage(t, server, "", 2)
			p.Owner.Exec("SELECT prune_archived_to_offset(40)")
			change(p, c.filter)
			seen, _ := drain(t, server, "", behind)
			expectEvents(t, seen, c.want)
			seen, _ = drain(t, server, "", current)
			expectEvents(t, seen)
		})
	}
}

func TestAChangedReachIsMadeUpFor(t *testing.T) {
	p := corrected(t, owned("lifecycle", ofAll, amountColumn))
	p.Install(pays)
	p.Refresh()
	var cursor string
	ids := map[string]bool{}
	read := func(s runtime.Subscription, want ...string) {
		t.Helper()
		s.Name = "s"
		server := p.ServeWith(runtime.ServeOptions{Subscriptions: []runtime.Subscription{s}})
		defer server.Stop()
		var seen []event
		seen, cursor = drain(t, server, "subscription=s&limit=2", cursor)
		expectEvents(t, seen, want...)
		for _, e := range seen {
			if ids[e.ID] {
				t.Errorf("%s comes twice", e.ID)
			}
			ids[e.ID] = true
		}
	}
	ious, creates := []string{"ious"}, runtime.EventKinds([]string{"created"})
	read(runtime.Subscription{Indexes: ious, Parties: []string{"alice"}, Kinds: creates}, "10 ious created a1", "20 ious created a2")
	read(runtime.Subscription{Indexes: ious, Parties: []string{"alice"}}, "30 ious archived a2")
	read(runtime.Subscription{Indexes: ious, Parties: []string{"bob"}},
		"10 ious retracted a1 (unsubscribed)", "10 ious created b1", "20 ious retracted a2 (unsubscribed)", "20 ious created b2", "30 ious archived b2")
	read(runtime.Subscription{Indexes: ious}, "10 ious created a1", "20 ious created a2", "30 ious archived a2")
	read(runtime.Subscription{Indexes: []string{"pays"}},
		"10 ious retracted a1 (unsubscribed)", "10 ious retracted b1 (unsubscribed)", "20 ious retracted a2 (unsubscribed)", "20 ious retracted b2 (unsubscribed)")
	read(runtime.Subscription{Indexes: ious, Parties: []string{"bob"}}, "10 ious created b1", "20 ious created b2", "30 ious archived b2")
}

func TestACallerGetsTheEarlierEventsOfANewParty(t *testing.T) {
	p := corrected(t, owned("creates", ofAll, amountColumn))
	server := p.ServeAuth()
	_, cursor := drain(t, server.As("alice"), "", "")
	seen, cursor := drain(t, server.As("alice", "bob"), "", cursor)
	expectEvents(t, seen, "10 ious created b1", "20 ious created b2")
	seen, _ = drain(t, server.As("bob"), "", cursor)
	expectEvents(t, seen)
}

func TestAnIndexThatIsDroppedAndMadeAgainStartsOver(t *testing.T) {
	p := corrected(t, owned("creates", ofAlice, amountColumn))
	server := p.Serve()
	_, cursor := drain(t, server, "index=ious", "")
	p.RemoveFilter("ious")
	p.Install(pays)
	p.Run("drop", "ious")
	change(p, owned("creates", ofBob, amountColumn))
	seen, _ := drain(t, server, "index=ious", cursor)
	expectEvents(t, seen, "-1 ious rewound ", "10 ious created b1", "20 ious created b2")
}

func TestASwapThatMustWaitLogsNothing(t *testing.T) {
	p := corrected(t, owned("creates", ofAlice, amountColumn))
	server := p.Serve()
	_, cursor := drain(t, server, "", "")
	reader := p.Another()
	reader.Exec("BEGIN; SELECT FROM cindex.ious")
	p.Install(owned("creates", ofAll, amountColumn))
	if p.TryRefresh(runtime.RefreshOptions{}) == nil {
		t.Fatal("the swap was not blocked")
	}
	seen, cursor := drain(t, server, "", cursor)
	expectEvents(t, seen)
	reader.Exec("COMMIT")
	p.Refresh()
	seen, _ = drain(t, server, "", cursor)
	expectEvents(t, seen, "10 ious created b1", "20 ious created b2")
}

func TestARenameKeepsIDsAndCursors(t *testing.T) {
	filter := owned("creates", ofAlice, amountColumn)
	p := corrected(t, filter)
	server := p.Serve()
	history, cursor := drain(t, server, "index=ious", "")
	// Another filter takes the old name.
	p.Ingest(harness.Tx(60, holding("a3", "alice")))
	change(p, strings.Replace(filter, "'ious'", "'deposits'\nrenamed_from = 'ious'", 1), owned("creates", ofAll, amountColumn))
	seen, _ := drain(t, server, "index=deposits", cursor)
	expectEvents(t, seen, "60 deposits created a3")
	renamed, _ := drain(t, server, "index=deposits", "")
	other, _ := drain(t, server, "index=ious", "")
	if renamed[0].ID != history[0].ID || other[0].ID == history[0].ID {
		t.Errorf("%s became %s, and the other index has %s", history[0].ID, renamed[0].ID, other[0].ID)
	}
}

func TestARemovedIndexGivesNoEventThatAResetHasUndone(t *testing.T) {
	p := corrected(t, owned("creates", ofAlice, amountColumn))
	server := p.Serve()
	_, cursor := drain(t, server, "index=ious", "")
	p.RemoveFilter("ious")
	p.Install(pays)
	p.Owner.Exec("SELECT reset_to_offset(10)")
	p.Refresh()
	seen, _ := drain(t, server, "index=ious", cursor)
	expectEvents(t, seen, "10 ious rewound ")
}
