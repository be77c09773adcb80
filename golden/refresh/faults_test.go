package refresh_test

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const (
	skippingIous = `name = "ious"
source = "lifecycle"
version = 1
on_error = "skip"
where = '.template_fqn == "app:Main:Iou"'
[select]
amount = 'decimal(.payload.amount)'
`
	payments = `name = "payments"
source = "exercises"
version = 1
where = '.choice_fqn == "app:Main:Iou:Pay"'
[select]
amount = 'decimal(.argument.amount)'
parsed = '.argument.note | fromjson'
`
)

var withPayments = harness.Prepared(func(p *harness.Project) { p.Install(skippingIous, payments) })

// transaction n pays n, creates contract n for that amount, and archives the one
// before. Every tenth also has a bad record, and a record that only gojq can read.
func transaction(n int) harness.Transaction {
	id, note := fmt.Sprint("c", n), "[1]"
	events := []harness.Event{harness.Create(iou, id, fmt.Sprintf(`{"amount": "%d"}`, n))}
	if n > 1 {
		events = append(events, harness.Archive(iou, fmt.Sprint("c", n-1)))
	}
	if n%10 == 0 {
		events, note = append(events, harness.Create(iou, "bad"+id, `{"amount": "lots"}`)), "[+1]"
	}
	events = append(events, harness.Exercise(iou, "Pay", id, fmt.Sprintf(`{"amount": "%d", "note": %q}`, n, note), "{}"))
	return harness.Tx(offset(n), events...)
}

func offset(n int) int64 { return 3 * int64(n) }

// A ledger is a project, and how many transactions its store has.
type growingLedger struct {
	*harness.Project
	t    *testing.T
	size int
}

func newLedger(t *testing.T, size int) *growingLedger {
	l := &growingLedger{Project: harness.New(t, withPayments), t: t}
	l.grow(size)
	return l
}

func (l *growingLedger) grow(count int) {
	l.t.Helper()
	var transactions []harness.Transaction
	for range count {
		l.size++
		transactions = append(transactions, transaction(l.size))
	}
	l.Ingest(transactions...)
}

// inconsistencies finds any index whose rows and counts are not exactly those up to its cursor.
const inconsistencies = `
	SELECT s.name, s."offset", s.documents, s.rejected, held.*
	FROM cindex._status AS s, LATERAL (SELECT coalesce(s."offset", 0) / 3) AS reached (n), LATERAL (
		SELECT count(*), count(DISTINCT amount), coalesce(sum(amount), 0),
			count(*) FILTER (WHERE _offset <> 3 * least(amount + 1, n) OR (_archived_at_offset IS NULL) <> (amount = n)),
			(SELECT count(*) FROM cindex._rejects), n / 10
		FROM cindex.ious HAVING s.name = 'ious'
		UNION ALL
		SELECT count(*), count(DISTINCT amount), coalesce(sum(amount), 0), count(*) FILTER (WHERE _offset <> 3 * amount), 0, 0
		FROM cindex.payments HAVING s.name = 'payments'
	) AS held (total, different, amount, misplaced, rejects, bad)
	WHERE (s.documents, total, different, amount, misplaced, s.rejected, rejects) <> (n, n, n, n * (n + 1) / 2, 0, bad, bad)`

// awaitComplete waits until both indexes have caught up, and checks what they hold.
func (l *growingLedger) awaitComplete() {
	l.t.Helper()
	at := fmt.Sprintf("live|%d", offset(l.size))
	l.Await(`SELECT state, "offset" FROM cindex._status`, at, at)
	l.Expect(inconsistencies)
}

// follow starts a follower that must outlast the test.
func (l *growingLedger) follow() *harness.Process {
	follower := l.Start("refresh", "--follow")
	l.t.Cleanup(func() {
		if l.t.Failed() {
			l.t.Log(follower.Stderr())
		}
	})
	return follower
}

func (l *growingLedger) stop(follower *harness.Process) {
	l.t.Helper()
	if follower.Ended() {
		l.t.Fatalf("the follower ended by itself: %s", follower.Wait())
	}
	if outcome := follower.Stop(os.Interrupt); outcome.Code != 0 {
		l.t.Errorf("the follower did not stop cleanly: %s", outcome)
	}
}

// repeat runs check in a loop. Finish lets it begin and end once more, and reports its first error.
func repeat(t *testing.T, check func() error) (finish func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var loop sync.WaitGroup
	var err error
	loop.Go(func() {
		for last := false; !last && err == nil; {
			last = ctx.Err() != nil
			err = check()
		}
	})
	t.Cleanup(loop.Wait)
	return func() {
		t.Helper()
		cancel()
		if loop.Wait(); err != nil {
			t.Error(err)
		}
	}
}
