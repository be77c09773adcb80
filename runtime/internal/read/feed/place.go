package feed

import (
	"context"
	_ "embed"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

//go:embed sql/start.sql
var startSQL string

// placeOf returns where a track goes on. It refuses a position from which events would be lost.
func (r *reading) placeOf(ctx context.Context, c Cursor, l *track) (at place, err error) {
	at, known := c.state.Places[l.key()]
	id, isID := parseID(c.state.ID)
	switch {
	case l.gone():
		return at, nil
	case l.Logged:
		return r.placeInLog(ctx, c, l)
	case known:
		if at.Reach == (reach{}) && at.First == 0 && c.state.Floor != nil {
			at.First = min(*c.state.Floor, at.Offset) + 1
		}
		at, err = r.sinceStart(ctx, l, at)
	case isID && id.Stage >= upsertedStage:
		return at, refuse(PositionLost, "the id of a view's or a rollup's event is no position in index %s: resume with the answer's cursor", l.Name)
	case isID:
		at, err = r.placeAfter(ctx, id, l)
	case c.state.Floor != nil:
		at = l.after(*c.state.Floor)
		at.Removed = l.Removed
	default:
		at = l.after(-1)
		at.Removed = l.Removed
	}
	if at.Reach == (reach{}) {
		at.Reach = l.reach
	}
	// A restore is news only to a reader that is beyond it, or whose cursor was restored too.
	if !r.selection.Stored && !slices.ContainsFunc(l.Rewinds, func(w rewind) bool { return w.Number > at.Resets && (w.Reset || at.Offset > w.Point) }) {
		at.Resets = max(at.Resets, l.resets())
	}
	_, rewound := l.rewoundSince(at.Resets)
	if from := r.selection.From; from != nil {
		if at.First = max(at.First, *from); *from-1 >= at.Offset && !rewound {
			at.Position, at.Removed = endOf(*from-1), 0
		}
	}
	if err == nil && !l.Replica && (l.isBehind(at) || !rewound && at.Offset > l.Offset && at.Offset >= at.First && l.Offset >= 0) {
		err = refuse(query.OffsetNotReached, "this position is ahead of index %s, as after a restore of the database: let a refresh run, and try again", l.Name)
	}
	return at, err
}

// isBehind reports whether a reader has been told of something that this database does not have.
func (h *head) isBehind(at place) bool { return at.Resets > h.resets() || at.Corrected > h.Corrected }

// sinceStart checks a place against how its feed stood when the server next started.
func (r *reading) sinceStart(ctx context.Context, l *track, at place) (place, error) {
	if at.Started >= l.Started {
		return at, nil
	}
	var then place
	var restored bool
	err := r.tx.QueryRow(ctx, startSQL, l.Feed, at.Started).Scan(&then.Offset, &then.Corrected, &then.Resets, &restored)
	if err != nil {
		return at, err
	}
	rewound := restored || slices.ContainsFunc(l.Rewinds, func(w rewind) bool { return w.Number > at.Resets && w.Number <= then.Resets })
	if at.Corrected > then.Corrected || at.Resets > then.Resets || !rewound && at.Offset > then.Offset && at.Offset >= at.First {
		return at, refuse(PositionLost, "the database was restored to before this cursor, and cannot tell what you hold of index %s: drop that, and read from the beginning", l.Name)
	}
	at.Started = l.Started
	return at, nil
}

// placeAfter takes an id as a position. Events of one node and stage are ordered by feed, then by contract.
func (r *reading) placeAfter(ctx context.Context, id identity, l *track) (place, error) {
	at := l.after(-1)
	at.Position = id.Position
	if l.epoch(id.Offset) > id.epoch {
		at.Resets = id.epoch
	}
	for _, w := range l.Rewinds {
		// The same rewind is told to each feed in turn.
		if id.Stage == rewoundStage && l.Feed > id.feed && w.Point == id.Offset && w.Number <= id.epoch {
			at.Resets = min(at.Resets, w.Number-1)
		}
	}
	if id.Stage != rewoundStage && l.Feed != id.feed {
		if at.Contract, at.Ordinal = "", 0; l.Feed < id.feed {
			at.Stage++
		}
	}
	const advice = ", so an id is no position there: resume with the answer's cursor, or with from_offset"
	corrected, err := r.corrections(ctx, l, l.scope, unsureSQL, at.Offset, at.Node, at.Stage, at.Contract, at.Ordinal)
	if len(corrected) > 0 || id.Stage == retractedStage || id.sweep > 0 {
		return at, refuse(PositionLost, "index %s has had corrections since that event"+advice, l.Name)
	}
	apart := func(other *track) bool {
		return other.Feed == id.feed && l.Feed != id.feed && (l.subscription == "" || other.subscription != l.subscription)
	}
	if err != nil || id.Offset > l.LateThrough || !slices.ContainsFunc(r.tracks, apart) {
		return at, err
	}
	// Any event of this track that comes before the id may have come too late for its reader.
	first := reading{Feed: r.Feed, tx: r.tx, limit: 1}
	err = first.gather(ctx, l, l.scope, l.kinds, endOf(-1), min(id.Offset, l.Offset))
	if len(first.found) > 0 && compare(first.found[0].Position, at.Position) <= 0 {
		return at, refuse(PositionLost, "index %s was not in step with that event's"+advice, l.Name)
	}
	at.Position = earlier(at.Position, endOf(l.Offset))
	return at, err
}
