package participant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const filterInterval = 2 * time.Second

// errRescope ends a stream that may no longer ask for the right things.
var errRescope = errors.New("the scope may have changed")

// follower turns the update stream, over any number of connections, into one ledger.Stream.
type follower struct {
	*reader
	yield func(ledger.Transaction, error) bool
	// goal is the ledger end that a run which does not follow saw first.
	goal *int64
	// seen holds the package ids that events have shown.
	seen map[string]bool
	// last is the offset of the last transaction given to the store. A backfill needs a later one to itself.
	last int64
	// pruned is how far the participant has pruned.
	pruned int64
	waits  sync.Once
}

// write stores updates until the goal, a failure or errBackfill.
func (f *follower) write(ctx context.Context, writer *store.Writer) (store.Result, error) {
	head, err := f.store.Head(ctx)
	if err != nil {
		return store.Result{}, err
	}
	f.last = head.Offset
	reading, stop := context.WithCancel(ctx)
	defer stop()
	return writer.Write(ctx, f.updates(reading))
}

func (f *follower) updates(ctx context.Context) ledger.Stream {
	return func(yield func(ledger.Transaction, error) bool) {
		f.yield = yield
		err := errRescope
		for errors.Is(err, errRescope) {
			err = f.retry(ctx, func() error { return f.connect(ctx) })
		}
		if err != nil && !errors.Is(err, errUnwanted) {
			yield(ledger.Transaction{}, err)
		}
	}
}

func (f *follower) connect(ctx context.Context) error {
	if err := f.discover(ctx); err != nil {
		return err
	}
	if f.scope.end == 0 {
		return f.awaitLedger(ctx)
	}
	if err := f.checkNumbering(ctx, f.scope.end); err != nil {
		return err
	}
	if f.canBackfill() {
		return errBackfill
	}
	if f.Follow {
		if f.saved.Offset == f.scope.end {
			f.warnIfLacking()
		}
		return f.follow(ctx)
	}
	f.goal = cmp.Or(f.goal, new(f.scope.end))
	for f.saved.Offset < *f.goal {
		if err := f.stream(ctx); err != nil && !errors.Is(err, errSocketless) {
			return err
		}
		// A stream that closes early looks like one that is complete.
		if err := f.takePage(ctx, *f.goal); err != nil {
			return err
		}
	}
	if f.saved.Unproven {
		return errOtherLedger
	}
	f.warnIfLacking()
	return nil
}

// awaitLedger deals with a participant that has no offset yet.
func (f *follower) awaitLedger(ctx context.Context) error {
	if !f.Follow && f.last > 0 {
		return errOtherLedger
	}
	f.waits.Do(func() { f.Logger.Info("the participant's ledger is empty, as it is before it joins a synchronizer") })
	if f.Follow && pace.Wait(ctx, pollInterval) {
		return errRescope
	}
	return ctx.Err()
}

func (f *follower) canBackfill() bool {
	return f.saved.wantsBackfill() && f.saved.Offset+f.saved.Shift > f.last
}

func (f *follower) request() []byte { return updatesRequest(f.scope.format(), f.saved.Offset, f.goal) }

func (f *follower) stream(ctx context.Context) error {
	return f.client.stream(ctx, "/v2/updates", f.request(), func(m *message) error { return f.take(ctx, m) })
}

// follow streams until the connection or the set of installed filters changes.
func (f *follower) follow(ctx context.Context) error {
	f.Logger.Info("following the participant", "participant_id", f.participantID, "offset", f.saved.Offset)
	streaming, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go f.watchFilters(streaming, f.scope.filters, stop)
	began := time.Now()
	err := f.stream(streaming)
	if errors.Is(err, errSocketless) {
		err = f.poll(streaming)
	}
	if time.Since(began) > maxBackoff {
		f.steps++ // A quiet stream that lasted is no failure.
	}
	if cause := context.Cause(streaming); cause != nil && !errors.Is(err, errUnwanted) {
		return cause
	}
	return cmp.Or(err, interrupted(errors.New("the participant closed the stream")))
}

func (r *reader) watchFilters(ctx context.Context, known []string, stop context.CancelCauseFunc) {
	for ticks := time.Tick(filterInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		// The writer reports a failing database.
		if names, err := r.filterNames(ctx); err == nil && !slices.Equal(names, known) {
			stop(errRescope)
		}
	}
}

// takePage reads the next updates over HTTP. Only a page with nothing new lets the checkpoint jump to the end.
func (f *follower) takePage(ctx context.Context, end int64) error {
	before := f.saved.Offset
	if before >= end {
		return nil
	}
	page, err := f.list(ctx, before, end, pageSize)
	for i := 0; i < len(page) && err == nil; i++ {
		err = f.take(ctx, &page[i])
	}
	if err != nil || f.saved.Offset > before {
		return err
	}
	return f.advance(end, ledger.Transaction{})
}

func (f *follower) take(ctx context.Context, m *message) error {
	if wrapped := m.Update.OffsetCheckpoint; wrapped != nil {
		u := &wrapped.Value
		if u.Offset <= f.saved.Offset || f.goal != nil && u.Offset > *f.goal {
			return nil
		}
		f.saved.note(u)
		return f.advance(u.Offset, ledger.Transaction{})
	}
	u := m.transaction()
	switch {
	case u == nil:
		return nil
	case u.Offset <= f.saved.Offset:
		return fmt.Errorf("the participant sent offset %d after offset %d; offsets must increase", u.Offset, f.saved.Offset)
	case f.showsNewPackage(u) && u.Offset > f.scope.end && len(f.scope.isInterface) < len(f.scope.wanted):
		// A package uploaded since discover ran may bring a wanted interface, whose views this stream lacks.
		return errRescope
	case f.saved.wantsBackfill() && u.Offset-1 > f.saved.Offset && u.Offset-1+f.saved.Shift > f.last:
		return f.advance(u.Offset-1, ledger.Transaction{})
	}
	pace.Report(ctx, "offsets", u.Offset, pace.Share(0, u.Offset, f.scope.end))
	// The conversion can fail and be tried again, so it comes before anything is noted.
	tx, err := f.transaction(ctx, u)
	if err != nil {
		return err
	}
	read, err := f.wasRead(ctx, u)
	if err != nil {
		return err
	}
	if f.saved.note(u); read || m.Update.Reassignment != nil && len(tx.Events) == 0 {
		return f.advance(u.Offset, ledger.Transaction{})
	}
	f.saved.Shift = max(f.saved.Shift, f.last+1-u.Offset)
	tx.Offset += f.saved.Shift
	return f.advance(u.Offset, tx)
}

func (f *follower) showsNewPackage(u *update) (found bool) {
	for _, one := range u.Events {
		e := cmp.Or(one.CreatedEvent, one.ExercisedEvent)
		if one.JsAssignmentEvent != nil {
			e = &one.JsAssignmentEvent.CreatedEvent
		}
		if e == nil {
			continue
		}
		if id, _, _ := strings.Cut(e.TemplateID, ":"); !f.seen[id] {
			f.seen[id], found = true, true
		}
	}
	return found
}

// advance hands a transaction to the writer. With an empty one only the checkpoint moves, and a backfill that is due ends the stream.
func (f *follower) advance(offset int64, tx ledger.Transaction) error {
	f.saved.Offset = offset
	f.steps++
	if tx.Checkpoint = encode(f.saved); !f.yield(tx, nil) {
		return errUnwanted
	}
	if f.last = max(f.last, tx.Offset); f.canBackfill() {
		return errBackfill
	}
	return nil
}
