package feed

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// Get returns the events of a selection that have the given ids, in that order. One that was
// redacted, undone by a reset or removed, or that lies outside the scope, is absent.
func (f *Feed) Get(ctx context.Context, scope query.Scope, selection Selection, ids []string) (events []Event, err error) {
	var wanted []identity
	for _, text := range ids {
		if id, ok := parseID(text); ok {
			wanted = append(wanted, id)
		}
	}
	byID := map[string]Event{}
	err = f.snapshot(ctx, selection, func(tx pgx.Tx, tracks []*track) error {
		clear(byID)
		for _, l := range tracks {
			if err := f.getFrom(ctx, tx, scope, l, wanted, byID); err != nil {
				return err
			}
		}
		return nil
	})
	for _, id := range ids {
		if event, ok := byID[id]; ok && err == nil {
			events = append(events, event)
		}
	}
	return events, err
}

func (f *Feed) getFrom(ctx context.Context, tx pgx.Tx, scope query.Scope, l *track, wanted []identity, byID map[string]Event) error {
	positions := map[query.Stage][]query.Position{}
	for _, id := range wanted {
		switch {
		case id.index != l.Name:
		case id.Stage != rewoundStage:
			positions[id.Stage] = append(positions[id.Stage], id.Position)
		case id.epoch <= l.resets() && slices.Contains(l.Rewinds[:id.epoch], id.Offset):
			event := f.envelope(l, query.Happening{Position: id.Position})
			event.ID = id.String()
			byID[event.ID] = event
		}
	}
	for _, kind := range l.kinds {
		for at := positions[kind.stage()]; len(at) > 0; {
			events, more, err := f.events.Read(ctx, tx, scope, l.index, query.EventRequest{Stage: kind.stage(), Parties: l.parties, At: at, Limit: len(at)})
			if err != nil {
				return err
			}
			for _, h := range events {
				event := f.envelope(l, h)
				byID[event.ID] = event
			}
			at = slices.DeleteFunc(at, func(p query.Position) bool { return !more || compare(p, events[len(events)-1].Position) <= 0 })
		}
	}
	return nil
}
