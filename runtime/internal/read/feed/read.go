package feed

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// found is an event of the ledger's forward movement that may go in a page.
type found struct {
	query.Happening
	track *track
	// cut is set on the last one read of a run that has more: the page must end there.
	cut bool
}

func inOrder(a, b found) int {
	return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Node, b.Node), cmp.Compare(a.Stage, b.Stage),
		strings.Compare(a.track.Feed, b.track.Feed), strings.Compare(a.Contract, b.Contract), cmp.Compare(a.Ordinal, b.Ordinal),
		strings.Compare(a.track.subscription, b.track.subscription))
}

// Read returns up to limit events after a cursor, holding only those within scope. Whatever has changed about those
// before the cursor comes first, and the rest is in ledger order. It refuses rather than pass over an event.
func (f *Feed) Read(ctx context.Context, scope query.Scope, selection Selection, after Cursor, limit int) (page Page, err error) {
	if limit < 1 || limit > MaxLimit {
		return page, refuse(query.LimitExceeded, "limit must be from 1 to %d: follow next for more events", MaxLimit)
	}
	var late lateness
	err = f.snapshot(ctx, scope, selection, after.state.Places, func(tx pgx.Tx, tracks []*track) (err error) {
		r := reading{Feed: f, tx: tx, tracks: tracks, selection: selection, limit: limit, starts: map[string]place{}, floor: after.state.Floor}
		for _, l := range tracks {
			if r.starts[l.key()], err = r.placeOf(ctx, after, l); err != nil {
				return err
			}
		}
		page, err = r.read(ctx)
		late = r.overtaken()
		return err
	})
	f.noteLate(ctx, late)
	return page, err
}

// reading gathers the first events of each track.
type reading struct {
	*Feed
	tx        pgx.Tx
	tracks    []*track
	selection Selection
	limit     int
	starts    map[string]place
	floor     *int64
	// found is in order, and ends where the page must.
	found []found
	more  bool
}

func (r *reading) read(ctx context.Context) (Page, error) {
	for _, l := range r.tracks {
		items, next, again, err := r.amend(ctx, l, r.starts[l.key()])
		if err != nil || again {
			ends := maps.Clone(r.starts)
			ends[l.key()] = next
			// A log's whole course is read here.
			return r.page(items, ends, len(r.tracks) > 1 || !l.Logged || !l.isSettled(next)), err
		}
		r.starts[l.key()] = next
	}
	if err := keepInStep(ctx, r.tx, r.tracks); err != nil {
		return Page{}, err
	}
	ends := map[string]place{}
	for _, l := range r.tracks {
		end, err := r.readOn(ctx, l, r.starts[l.key()])
		if err != nil {
			return Page{}, err
		}
		ends[l.key()] = end
	}
	return r.forwardPage(ctx, ends)
}

// amend brings what a reader holds of a track in line with the table, before its position moves. Again is set if that takes a page.
func (r *reading) amend(ctx context.Context, l *track, at place) (items []item, next place, again bool, err error) {
	if l.Logged {
		items, next, err = r.readLog(ctx, l, at)
		return items, next, len(items) > 0 || !l.isSettled(next), err
	}
	if at.Sweep, err = r.noteHidden(ctx, l, at); err != nil {
		return nil, at, false, err
	}
	unchanged := at.Reach == l.reach && !at.Sweep.running()
	point, rewound := l.rewoundSince(at.Resets)
	switch {
	case l.isBehind(at), unchanged && at.Corrected == l.Corrected && !l.dropped:
		return nil, at, false, nil
	case l.gone():
		items, at = r.rewind(l, at, -1)
	case rewound && at.Offset > point && l.dropped:
		// A webhook's retractions of rows beyond that point may not have gone out yet, and now cannot.
		items, at = r.rewind(l, at, point)
	case unchanged && l.dropped:
		if rewound {
			at = at.rewound(l.head, point)
		}
		at.Corrected, at.Removed = l.Corrected, l.Removed
		return nil, at, false, nil
	case rewound && at.Offset > point:
		// It is told of that in its place, and gets no further in this page.
		return nil, at, false, nil
	case at.Corrected < l.Corrected:
		items, at, err = r.correct(ctx, l, at)
	default:
		items, at, err = r.sweep(ctx, l, at)
	}
	return items, at, len(items) > 0 || at.Corrected < l.Corrected || at.Reach != l.reach || at.Sweep.running(), err
}

// rewind tells a reader at once of the rewinds that it has yet to hear of.
func (r *reading) rewind(l *track, at place, point int64) ([]item, place) {
	at = at.rewound(l.head, point)
	return []item{{r.rewound(l, l.resets(), point), l.key(), at}}, at
}

// readOn gathers a track's next events, and returns where it stands once they are all in the page.
func (r *reading) readOn(ctx context.Context, l *track, at place) (place, error) {
	if l.Logged || l.dropped || l.isBehind(at) {
		return at, nil // The second is a cursor from a server that is ahead of this replica.
	}
	if l.Removed > max(at.Removed, 0) && compare(at.Position, endOf(l.Removed)) < 0 {
		return at, l.refuseRemoved()
	}
	through := l.ready
	if r.selection.To != nil {
		through = min(through, *r.selection.To)
	}
	// A reset is told in its place: after what it left standing, and before anything new.
	if point, rewound := l.rewoundSince(at.Resets); rewound && (through >= point || compare(at.Position, endOf(point)) >= 0) {
		through = min(through, point)
		r.add(found{Happening: query.Happening{Position: endOf(point)}, track: l})
	}
	if compare(at.Position, endOf(through)) >= 0 {
		return at, nil
	}
	err := r.gather(ctx, l, l.scope, l.kinds, at.Position, through)
	at.Position = endOf(through)
	return at, err
}

// gather adds the events of the table that come after a position, up to an offset.
func (r *reading) gather(ctx context.Context, l *track, scope query.Scope, kinds []Kind, after query.Position, through int64) error {
	for _, kind := range kinds {
		request := query.EventRequest{Stage: kind.stage(), After: after, Through: through, Limit: r.limit}
		if r.more {
			request.Through = min(through, r.found[len(r.found)-1].Offset)
		}
		events, more, err := r.events.Read(ctx, r.tx, scope, l.index, request)
		if err != nil {
			return err
		}
		run := make([]found, len(events))
		for i, event := range events {
			run[i] = found{event, l, more && i == len(events)-1}
		}
		r.add(run...)
	}
	return nil
}

// maxPageBytes ends a page of large documents early.
const maxPageBytes = 16 << 20

// add merges a run in, and drops what the page has no room for.
func (r *reading) add(run ...found) {
	r.found = append(r.found, run...)
	slices.SortFunc(r.found, inOrder)
	size := 0
	for i := range r.found {
		e := &r.found[i]
		size += len(e.Document)
		if full := i+1 == r.limit || size >= maxPageBytes; e.cut || full && i+1 < len(r.found) {
			r.found, r.more, e.cut = r.found[:i+1], true, true
			return
		}
	}
}

// identities returns the id of each event.
func (r *reading) identities(ctx context.Context, events []found) (ids []identity, err error) {
	keys, removed := map[*track][]string{}, map[*track]removals{}
	for _, e := range events {
		if e.track.Corrected > 0 {
			keys[e.track] = append(keys[e.track], rowKey(e.Position))
		}
	}
	for l := range keys {
		if removed[l], err = r.removalsOf(ctx, l, keys[l]); err != nil {
			return nil, err
		}
	}
	for _, e := range events {
		id := e.track.identity(e.Position)
		if len(removed[e.track]) > 0 {
			id.revision = removed[e.track].revision(rowKey(e.Position), e.track.Corrected+1, false)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// forwardPage makes a page of what was gathered. next says where each track stands if that is all that it has.
func (r *reading) forwardPage(ctx context.Context, next map[string]place) (Page, error) {
	ids, err := r.identities(ctx, r.found)
	if err != nil {
		return Page{}, err
	}
	more := r.more
	if more {
		// Every track has been read up to the offset of the page's last event, or to its own end.
		passed := endOf(r.found[len(r.found)-1].Offset - 1)
		for key, end := range next {
			if compare(end.Position, passed) > 0 {
				end.Position = slices.MaxFunc([]query.Position{passed, r.starts[key].Position}, compare)
				next[key] = end
			}
		}
	}
	unwanted := map[*track]map[query.Position]bool{}
	for _, l := range r.tracks {
		if unwanted[l], err = r.unwanted(ctx, l, happenings(r.found, l)); err != nil {
			return Page{}, err
		}
	}
	var items []item
	for i, e := range r.found {
		key := e.track.key()
		at := r.starts[key]
		if at.Position = e.Position; e.Stage == rewoundStage {
			at, more = at.rewound(e.track.head, e.Offset), true
			items = append(items, item{r.rewound(e.track, at.Resets, e.Offset), key, at})
		} else if !unwanted[e.track][e.Position] {
			items = append(items, item{r.envelope(e.track, ids[i], e.Happening), key, at})
		}
		if e.Stage == rewoundStage || compare(at.Position, next[key].Position) > 0 {
			next[key] = at
		}
	}
	return r.page(items, next, more), nil
}
