package participant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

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
	r.saved.Offset = r.scope.end
	return writer.WriteSnapshot(ctx, r.saved.Offset, r.active(ctx), encode(r.saved))
}

// active gives the contracts that are active at the checkpoint.
func (r *reader) active(ctx context.Context) iter.Seq2[ledger.Event, error] {
	return func(yield func(ledger.Event, error) bool) {
		r.Logger.Info("reading the active contracts", "offset", r.saved.Offset)
		if err := r.readActive(ctx, yield); err != nil && !errors.Is(err, errUnwanted) {
			yield(ledger.Event{}, err)
		}
	}
}

// readActive resumes a broken stream where the participant offers that, as 3.5 does.
// Otherwise it reads the same set again, and the writer drops what it already has.
func (r *reader) readActive(ctx context.Context, yield func(ledger.Event, error) bool) error {
	request := object{"activeAtOffset": r.saved.Offset, "eventFormat": r.scope.format(), "verbose": false}
	return r.retry(ctx, func() error {
		if err := r.identify(ctx); err != nil {
			return err
		}
		r.client.tokens.forget() // A stream ends with its token, so it starts with a new one.
		return r.client.stream(ctx, "/v2/state/active-contracts", encode(request), func(m *message) error {
			if entry := cmp.Or(m.ContractEntry.JsActiveContract, m.ContractEntry.JsIncompleteUnassigned); entry != nil {
				entry.CreatedEvent.AcsDelta = nil
				create, err := r.event(ctx, ledger.Created, &entry.CreatedEvent)
				if err != nil {
					return err
				}
				if err := create.Validate(); err != nil {
					return fmt.Errorf("the participant's active contract %.200q is incomplete: %w", create.ContractID, err)
				}
				if !yield(create, nil) {
					return errUnwanted
				}
			}
			if m.StreamContinuationToken != "" {
				request["streamContinuationToken"] = m.StreamContinuationToken
				r.steps++
			}
			return nil
		})
	})
}
