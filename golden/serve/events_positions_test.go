package serve_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func expectRefusal(t *testing.T, s *harness.Server, parameters string, status int, code string) {
	t.Helper()
	if response := s.Get("/v1/events?" + parameters); response.Status != status || !strings.Contains(response.Body, code) {
		t.Fatalf("%s: %+v", parameters, response)
	}
}

func payment(offset int64, amount string) harness.Transaction {
	tx := harness.Tx(offset, harness.Exercise(iou, "Pay", "rules", `{"n": `+amount+`}`, `{}`))
	tx.ID += "-" + amount
	return tx
}

// paidTwice has indexed one payment, taken a backup, and indexed another.
func paidTwice(t *testing.T) (p *harness.Project, restore func(), history []event, cursor string) {
	t.Helper()
	t.Parallel()
	p = harness.New(t)
	p.Ingest(payment(10, "1"))
	change(p, pays)
	restore = p.Backup()
	p.Ingest(payment(20, "2"))
	p.Refresh()
	server := p.Serve()
	defer server.Stop()
	history, cursor = drain(t, server, "", "")
	return p, restore, history, cursor
}

func TestARestoreRewindsTheReadersThatAreBeyondIt(t *testing.T) {
	p, restore, history, cursor := paidTwice(t)
	restore()
	server := p.Serve()
	expectRefusal(t, server, "after="+cursor, http.StatusServiceUnavailable, "offset_not_reached")
	behind := firstPage(t, server, "", 1)
	p.Ingest(payment(20, "7"))
	p.Refresh()
	for _, after := range []string{cursor, history[1].ID} {
		seen, _ := drain(t, server, "", after)
		expectEvents(t, seen, "10 pays rewound ", "20 pays exercised rules")
		if seen[1].ID == history[1].ID {
			t.Errorf("two payments have the id %s", seen[1].ID)
		}
	}
	seen, _ := drain(t, server, "", behind)
	expectEvents(t, seen, "20 pays exercised rules")
}

func TestACursorThatHasSeenALostCorrectionIsRefused(t *testing.T) {
	p, restore, _, cursor := paidTwice(t)
	p.Run("redact", "10:0")
	server := p.Serve()
	seen, cursor := drain(t, server, "", cursor)
	expectEvents(t, seen, "10 pays retracted rules (redacted)")
	server.Stop()
	restore()
	p.Refresh()
	expectRefusal(t, p.Serve(), "after="+cursor, http.StatusGone, "position_lost")
}

func TestACopyOfTheServersFilesIsFoundByItsReaders(t *testing.T) {
	p, restore, history, cursor := paidTwice(t)
	restore()
	// Such a copy differs from the original only in when its server started.
	p.Exec("UPDATE cindex_internal.lineage SET started = '2020-01-01', copy[1] = (SELECT oid FROM pg_database WHERE datname = current_database())")
	p.Ingest(payment(20, "7"), payment(30, "8"))
	p.Refresh()
	server := p.Serve()
	expectRefusal(t, server, "after="+cursor, http.StatusGone, "position_lost")
	p.Run("resume", "--restored")
	seen, _ := drain(t, server, "", cursor)
	expectEvents(t, seen, "10 pays rewound ", "20 pays exercised rules", "30 pays exercised rules")
	if seen[1].ID == history[1].ID {
		t.Errorf("two payments have the id %s", seen[1].ID)
	}
}

func TestAnIDIsAPositionOnlyInIndexesThatKeptInStep(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	both := func(offset int64, id string) harness.Transaction {
		return harness.Tx(offset, signedIou(id, "alice"), harness.Exercise(iou, "Pay", id, `{"n": 1}`, `{}`))
	}
	p.Ingest(both(10, "a"), both(20, "b"))
	change(p, contracts("ious", "creates", ""), pays)
	server := p.Serve()
	history, _ := drain(t, server, "", "")
	seen, _ := drain(t, server, "", history[1].ID)
	expectEvents(t, seen, "20 ious created b", "20 pays exercised b")

	p.Ingest(both(30, "c"), both(40, "d"))
	p.Refresh("ious")
	seen, cursor := drain(t, server, "", history[3].ID)
	expectEvents(t, seen, "30 ious created c", "40 ious created d")
	p.Refresh()
	expectRefusal(t, server, "after="+seen[1].ID, http.StatusGone, "position_lost")
	alone, _ := drain(t, server, "index=ious", seen[0].ID)
	expectEvents(t, alone, "40 ious created d")
	seen, _ = drain(t, server, "", cursor)
	expectEvents(t, seen, "30 pays exercised c", "40 pays exercised d")
}

func TestAnIDIsNoPositionAcrossACorrection(t *testing.T) {
	p := corrected(t, owned("creates", ofAlice, amountColumn))
	server := p.Serve()
	history, _ := drain(t, server, "", "")
	change(p, owned("creates", ofAll, amountColumn))
	expectRefusal(t, server, "after="+history[1].ID, http.StatusGone, "position_lost")

	p.Ingest(harness.Tx(60, holding("a3", "alice")), harness.Tx(70, holding("a4", "alice")))
	p.Refresh()
	later, _ := drain(t, server, "from_offset=60", "")
	seen, _ := drain(t, server, "", later[0].ID)
	expectEvents(t, seen, "70 ious created a4")
}

func TestAfterTheIDOfOneRewoundComeTheOthers(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	both := func(offset int64, id string) harness.Transaction {
		return harness.Tx(offset, signedIou(id, "alice"), harness.Exercise(iou, "Pay", id, `{"n": 1}`, `{}`))
	}
	p.Ingest(both(10, "a"), both(20, "b"))
	change(p, contracts("ious", "creates", ""), pays)
	server := p.Serve()
	history, _ := drain(t, server, "", "")
	p.Owner.Exec("SELECT reset_to_offset(10)")
	p.Refresh()
	seen, _ := drain(t, server, "", history[3].ID)
	expectEvents(t, seen, "10 ious rewound ", "10 pays rewound ")
	seen, _ = drain(t, server, "", seen[0].ID)
	expectEvents(t, seen, "10 pays rewound ")
}

func TestAnIDIsNoPositionInAnIndexAddedSince(t *testing.T) {
	p := corrected(t, owned("creates", ofAlice, amountColumn))
	server := p.Serve()
	history, _ := drain(t, server, "", "")
	change(p, named("'bobs'", owned("creates", ofBob, amountColumn)))
	expectRefusal(t, server, "after="+history[1].ID, http.StatusGone, "position_lost")
}
