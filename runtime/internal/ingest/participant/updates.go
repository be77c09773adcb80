package participant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
)

const (
	pageSize       = 100
	filterInterval = 2 * time.Second
)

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
	var pruned struct{ ParticipantPrunedUpToInclusive int64 }
	if err := f.client.call(ctx, "/v2/state/latest-pruned-offsets", nil, &pruned); err != nil {
		return err
	}
	if through := pruned.ParticipantPrunedUpToInclusive; through > f.saved.Offset {
		return fmt.Errorf("the store needs offsets %d to %d of the participant: %s", f.saved.Offset+1, through, prunedAdvice)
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
		if err := f.stream(ctx); err != nil {
			return err
		}
		if err := f.confirmEnd(ctx); err != nil {
			return err
		}
	}
	f.warnIfLacking()
	return nil
}

func (f *follower) canBackfill() bool { return f.saved.wantsBackfill() && f.saved.Offset > f.last }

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

// confirmEnd reads a page over HTTP, because a stream that closes early looks like one that
// is complete. Only a page with nothing new lets the checkpoint jump to the goal.
func (f *follower) confirmEnd(ctx context.Context) error {
	before := f.saved.Offset
	if before >= *f.goal {
		return nil
	}
	var page []message
	for limit := pageSize; ; limit /= 2 {
		err := f.client.call(ctx, fmt.Sprint("/v2/updates?limit=", limit), f.request(), &page)
		if err == nil {
			break
		}
		if tooLong := hasStatus(err, http.StatusRequestEntityTooLarge) || errors.Is(err, errTooLarge); !tooLong || limit == 1 {
			return err
		}
	}
	for i := range page {
		if err := f.take(ctx, &page[i]); err != nil {
			return err
		}
	}
	if f.saved.Offset > before {
		return nil
	}
	return f.advance(*f.goal, ledger.Transaction{})
}

func (f *follower) take(ctx context.Context, m *message) error {
	wrapped := cmp.Or(m.Update.Transaction, m.Update.Reassignment, m.Update.OffsetCheckpoint)
	if wrapped == nil {
		return nil
	}
	u := &wrapped.Value
	if m.Update.OffsetCheckpoint != nil {
		if u.Offset <= f.saved.Offset || f.goal != nil && u.Offset > *f.goal {
			return nil
		}
		return f.advance(u.Offset, ledger.Transaction{})
	}
	if u.Offset <= f.saved.Offset {
		return fmt.Errorf("the participant sent offset %d after offset %d; offsets must increase", u.Offset, f.saved.Offset)
	}
	// A package uploaded since discover ran may bring a wanted interface, whose views this stream lacks.
	if f.showsNewPackage(u) && u.Offset > f.scope.end && len(f.scope.isInterface) < len(f.scope.wanted) {
		return errRescope
	}
	if f.saved.wantsBackfill() && u.Offset-1 > f.saved.Offset {
		return f.advance(u.Offset-1, ledger.Transaction{})
	}
	tx, err := f.transaction(ctx, u)
	if err != nil {
		return err
	}
	if m.Update.Reassignment != nil && len(tx.Events) == 0 {
		tx = ledger.Transaction{}
	}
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
