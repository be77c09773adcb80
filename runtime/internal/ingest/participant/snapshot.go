package participant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"net/http"
	"strings"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
)

// errUnwanted ends reading when the writer has stopped.
var errUnwanted = errors.New("the writer has stopped")

// snapshot seeds the store with the contracts active at the ledger end.
func (r *reader) snapshot(ctx context.Context, writer *store.Writer) error {
	if err := r.retry(ctx, func() error { return r.discover(ctx) }); err != nil || r.scope.end == 0 {
		return err
	}
	// From here on the store holds this participant's rows, which no other source may build on.
	if err := writer.SaveCheckpoint(ctx, encode(r.saved)); err != nil {
		return err
	}
	if err := r.retry(ctx, func() error { return r.anchor(ctx, r.scope.end) }); err != nil {
		return err
	}
	r.saved.Offset = r.scope.end
	return writer.WriteSnapshot(ctx, r.saved.Offset, r.active(ctx, r.saved.Offset, false), encode(r.saved))
}

// active gives the contracts that are active at an offset. With departures, the unassignments of those in flight follow them.
func (r *reader) active(ctx context.Context, offset int64, departures bool) iter.Seq2[ledger.Event, error] {
	return func(yield func(ledger.Event, error) bool) {
		r.Logger.Info("reading the active contracts", "offset", offset)
		set := &activeSet{reader: r, yield: yield, seed: maphash.MakeSeed(), reassigned: map[uint64]bool{}}
		err := set.read(ctx, offset)
		for _, left := range set.inFlight {
			if err == nil && departures && !set.reassigned[maphash.String(set.seed, left.ContractID)] && !yield(left, nil) {
				return
			}
		}
		if err != nil && !errors.Is(err, errUnwanted) {
			yield(ledger.Event{}, err)
		}
	}
}

// activeSet is one reading of the active contracts.
type activeSet struct {
	*reader
	yield   func(ledger.Event, error) bool
	request object
	// inFlight are the unassignments that have no assignment yet, and reassigned has a hash of each active contract that ever moved.
	inFlight   []ledger.Event
	seed       maphash.Seed
	reassigned map[uint64]bool
}

// read resumes a broken stream where the participant offers that, as 3.5 does.
// Otherwise it reads the same set again, and the writer drops what it already has.
func (s *activeSet) read(ctx context.Context, offset int64) error {
	s.request = object{"activeAtOffset": offset, "eventFormat": s.scope.format()}
	return s.retry(ctx, func() error {
		if err := cmp.Or(s.identify(ctx), s.askForIncomplete(ctx)); err != nil {
			return err
		}
		s.client.tokens.forget() // A stream ends with its token, so it starts with a new one.
		err := s.client.stream(ctx, "/v2/state/active-contracts", encode(s.request), func(m *message) error { return s.take(ctx, m) })
		if errors.Is(err, errSocketless) {
			return s.readPages(ctx)
		}
		return err
	})
}

// askForIncomplete sets a field without which Canton 3.7 leaves out the contracts in flight. 3.4 and 3.5 lack it.
func (s *activeSet) askForIncomplete(ctx context.Context) error {
	var found struct{ Version string }
	if err := s.client.call(ctx, "/v2/version", nil, &found); err != nil && !hasStatus(err, http.StatusNotFound) {
		return err
	}
	if !strings.HasPrefix(found.Version, "3.4.") && !strings.HasPrefix(found.Version, "3.5.") {
		s.request["includeIncompleteReassignments"] = true
	}
	return nil
}

func (s *activeSet) take(ctx context.Context, m *message) error {
	if left := m.ContractEntry.JsIncompleteUnassigned; left != nil {
		unassigned, err := s.event(ctx, ledger.Unassigned, &left.UnassignedEvent)
		if err != nil {
			return err
		}
		s.inFlight = append(s.inFlight, unassigned)
	}
	if entry := m.ContractEntry.JsActiveContract; entry != nil {
		kind := ledger.Created
		if entry.ReassignmentCounter > 0 {
			kind, s.reassigned[maphash.String(s.seed, entry.CreatedEvent.ContractID)] = ledger.Assigned, true
		}
		create, err := s.stay(ctx, kind, entry)
		if err != nil {
			return err
		}
		if err := create.Validate(); err != nil {
			return fmt.Errorf("the participant's active contract %.200q is incomplete: %w", create.ContractID, err)
		}
		if !s.yield(create, nil) {
			return errUnwanted
		}
	}
	if m.StreamContinuationToken != "" {
		s.request["streamContinuationToken"] = m.StreamContinuationToken
		s.steps++
	}
	return nil
}
