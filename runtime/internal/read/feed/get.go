package feed

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// Get returns the events of a selection that have the given ids, in that order. One whose row has gone or changed is absent,
// unless it is an archive. So is one that lies outside the selection, unless it is a retraction: that may be the reason for it.
func (f *Feed) Get(ctx context.Context, scope query.Scope, selection Selection, ids []string) (events []Event, err error) {
	wanted, held := map[string][]identity{}, map[string]place{}
	for _, text := range ids {
		if id, ok := parseID(text); ok {
			wanted[id.feed] = append(wanted[id.feed], id)
			for _, name := range selection.Subscriptions {
				held[trackKey(name, id.feed)] = place{}
			}
		}
	}
	byID := map[string]Event{}
	err = f.snapshot(ctx, scope, selection, held, func(tx pgx.Tx, tracks []*track) error {
		clear(byID)
		for _, l := range tracks {
			found, err := (&reading{Feed: f, tx: tx}).get(ctx, l, wanted[l.Feed])
			if err != nil {
				return err
			}
			for _, event := range found {
				byID[event.ID] = event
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

// get may return other events of the same rows too.
func (r *reading) get(ctx context.Context, l *track, wanted []identity) (events []Event, err error) {
	var positions []query.Position
	var keys []string
	for _, id := range wanted {
		switch {
		case id.Stage == rewoundStage:
			if slices.ContainsFunc(l.Rewinds, func(w rewind) bool { return w.Point == id.Offset && w.Number <= id.epoch }) || id.Offset == -1 {
				events = append(events, r.rewound(l, id.epoch, id.Offset))
			}
		case l.Logged:
		case id.Stage == retractedStage:
			keys, positions = append(keys, rowKey(id.as(query.Created)), rowKey(id.as(query.Exercised))), append(positions, id.as(query.Created), id.as(query.Exercised), id.as(query.Archived))
		case slices.Contains(l.kinds, kinds[id.Stage]):
			keys, positions = append(keys, rowKey(id.Position)), append(positions, id.Position)
		}
	}
	if l.Logged {
		logged, err := r.getLogged(ctx, l, wanted)
		return append(events, logged...), err
	}
	if len(keys) == 0 || l.gone() {
		return events, nil
	}
	gone, err := r.corrections(ctx, l, l.wideScope, "AND c.row_key = ANY ($5) AND c.reason IS NOT NULL", keys)
	if err != nil {
		return nil, err
	}
	logged, err := r.eventsOf(ctx, l, slices.DeleteFunc(gone, func(c correction) bool {
		return c.Stage != retractedStage && !l.reach.Parties.maySee(tags(c.Readers, c.Masked))
	}), 0)
	if err != nil {
		return nil, err
	}
	for _, event := range logged {
		events = append(events, *event)
	}
	standing, err := r.getRows(ctx, l, wanted, positions, keys)
	return append(events, standing...), err
}

// getRows gives the wanted events that come from the table.
func (r *reading) getRows(ctx context.Context, l *track, wanted []identity, positions []query.Position, keys []string) (events []Event, err error) {
	rows, err := r.rowsAt(ctx, l, l.scope, positions)
	if err != nil {
		return nil, err
	}
	var dropped map[query.Position]query.Happening
	if slices.ContainsFunc(wanted, func(id identity) bool { return id.Stage == retractedStage && id.sweep > 0 }) {
		if dropped, err = r.rowsAt(ctx, l, l.wideScope, positions); err != nil {
			return nil, err
		}
	}
	unwanted, err := r.unwanted(ctx, l, slices.Collect(maps.Values(rows)))
	if err != nil {
		return nil, err
	}
	removed, err := r.removalsOf(ctx, l, keys)
	for _, id := range wanted {
		row, stands := rows[id.Position]
		switch {
		case stands && !unwanted[id.Position] && id.epoch == l.epoch(id.Offset) && removed.stands(rowKey(id.Position), id.revision):
			events = append(events, r.envelope(l, id, row))
		case id.Stage == retractedStage && id.sweep > 0:
			// The id says enough if the row has gone meanwhile.
			for _, kind := range kindsOf(l.index) {
				if one, ok := dropped[id.as(kind.stage())]; ok {
					row = one
				}
			}
			events = append(events, r.unsubscribed(l, id, row))
		}
	}
	return events, err
}

// rowsAt reads the events of the table at some positions.
func (r *reading) rowsAt(ctx context.Context, l *track, scope query.Scope, positions []query.Position) (map[query.Position]query.Happening, error) {
	rows := map[query.Position]query.Happening{}
	for _, kind := range kindsOf(l.index) {
		for at := slices.DeleteFunc(slices.Clone(positions), func(p query.Position) bool { return p.Stage != kind.stage() }); len(at) > 0; {
			events, more, err := r.events.Read(ctx, r.tx, scope, l.index, query.EventRequest{Stage: kind.stage(), At: at, Limit: len(at)})
			if err != nil {
				return nil, err
			}
			for _, h := range events {
				rows[h.Position] = h
			}
			at = slices.DeleteFunc(at, func(p query.Position) bool { return !more || compare(p, events[len(events)-1].Position) <= 0 })
		}
	}
	return rows, nil
}
