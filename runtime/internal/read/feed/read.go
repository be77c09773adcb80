package feed

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// found is an event that may go in a page.
type found struct {
	query.Happening
	track *track
	// cut is set on the last one read of a run that has more: the page must end there.
	cut bool
}

func inOrder(a, b found) int {
	return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Node, b.Node), cmp.Compare(a.Stage, b.Stage),
		strings.Compare(a.track.Name, b.track.Name), strings.Compare(a.Contract, b.Contract), strings.Compare(a.track.subscription, b.track.subscription))
}

// Read returns up to limit events after a cursor, in ledger order, holding only those within scope.
// It refuses with HistoryRemoved rather than pass over events that retention has removed.
func (f *Feed) Read(ctx context.Context, scope query.Scope, selection Selection, after Cursor, limit int) (page Page, err error) {
	if limit < 1 || limit > MaxLimit {
		return page, refuse(query.LimitExceeded, "limit must be from 1 to %d: follow next for more events", MaxLimit)
	}
	err = f.snapshot(ctx, selection, func(tx pgx.Tx, tracks []*track) error {
		if err := keepInStep(ctx, tx, tracks); err != nil {
			return err
		}
		r := reading{events: f.events, tx: tx, scope: scope, selection: selection, limit: limit, starts: map[string]place{}, ends: map[string]place{}}
		for _, l := range tracks {
			if err := r.readLane(ctx, l, after.placeOf(l)); err != nil {
				return err
			}
		}
		page = f.page(&r, after.state.Floor)
		return nil
	})
	return page, err
}

// reading gathers the first events of each track.
type reading struct {
	events    *query.EventReader
	tx        pgx.Tx
	scope     query.Scope
	selection Selection
	limit     int
	// found is in order, and ends where the page must.
	found []found
	more  bool
	// ends says where each track stands once all that it has is in the page.
	starts, ends map[string]place
}

func (r *reading) readLane(ctx context.Context, l *track, at place) error {
	if from := r.selection.From; from != nil && *from-1 >= at.Offset && at.Resets == l.resets() {
		at.Position, at.Removed = endOf(*from-1), 0
	}
	r.starts[l.key()], r.ends[l.key()] = at, at
	if at.Resets > l.resets() {
		return nil // The cursor comes from a server that is ahead of this replica.
	}
	if l.Removed > max(at.Removed, 0) && compare(at.Position, endOf(l.Removed)) < 0 {
		return refuse(HistoryRemoved, "retention has removed the events of index %s up to offset %d: read on from offset %d", l.Name, l.Removed, l.Removed+1)
	}
	through := l.ready
	if r.selection.To != nil {
		through = min(through, *r.selection.To)
	}
	// A reset is told in its place: after what it left standing, and before anything new.
	if at.Resets < l.resets() {
		if point := slices.Min(l.Rewinds[at.Resets:]); through >= point || compare(at.Position, endOf(point)) >= 0 {
			through = min(through, point)
			r.add(found{Happening: query.Happening{Position: endOf(point)}, track: l})
		}
	}
	if compare(at.Position, endOf(through)) >= 0 {
		return nil
	}
	r.ends[l.key()] = place{endOf(through), at.Resets, at.Removed}
	for _, kind := range l.kinds {
		request := query.EventRequest{Stage: kind.stage(), Parties: l.parties, After: at.Position, Through: through, Limit: r.limit}
		if r.more {
			request.Through = min(through, r.found[len(r.found)-1].Offset)
		}
		events, more, err := r.events.Read(ctx, r.tx, r.scope, l.index, request)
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

func (f *Feed) page(r *reading, floor *int64) Page {
	page := Page{Events: []Event{}, More: r.more, start: Cursor{cursorState{Places: r.starts, Floor: floor}}}
	next := r.ends
	if r.more {
		// Every track has been read up to the offset of the page's last event, or to its own end.
		passed := endOf(r.found[len(r.found)-1].Offset - 1)
		for key, end := range next {
			if compare(end.Position, passed) > 0 {
				end.Position = slices.MaxFunc([]query.Position{passed, r.starts[key].Position}, compare)
				next[key] = end
			}
		}
	}
	for _, e := range r.found {
		key := e.track.key()
		at := r.starts[key]
		if at.Position = e.Position; e.Stage == rewoundStage {
			at.Resets, at.Removed, page.More = e.track.resets(), min(at.Removed, e.track.Removed), true
		}
		if e.Stage == rewoundStage || compare(at.Position, next[key].Position) > 0 {
			next[key] = at
		}
		page.Events, page.steps = append(page.Events, f.envelope(e.track, e.Happening)), append(page.steps, step{key, at})
	}
	page.Next = Cursor{cursorState{Places: next, Floor: floor}}
	return page
}

func (f *Feed) envelope(l *track, h query.Happening) Event {
	id := identity{l.epoch(h.Offset), l.Name, h.Position}
	event := Event{
		Kind: kinds[h.Stage], Subscription: l.subscription, Index: l.Name, Offset: h.Offset, NodeID: h.Node, TransactionID: h.TransactionID,
		EffectiveAt: h.EffectiveAt, ContractID: h.Contract, TemplateFQN: h.Template, Parties: h.Parties, Document: h.Document,
	}
	if h.Stage == rewoundStage {
		id.epoch, event.NodeID, event.Parties = l.resets(), 0, []string{}
	}
	if event.ID = id.String(); f.options.ParticipantID != "" {
		event.ParticipantID = new(f.options.ParticipantID)
	}
	return event
}
