package feed

import (
	"context"
	"slices"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// A sweep goes over the events that a reader has passed, when its reach has changed. It gives those that it lacks, and retracts the rows that it has lost.
type sweep struct {
	// The events up to At are as To has them. To is zero between sweeps.
	To reach          `json:"h,omitzero"`
	At query.Position `json:"p,omitzero"`
	// Number counts the reader's sweeps. They have retracted rows of the parties in Dropped, up
	// to the offset DroppedAt. If such a row is given again, its events need ids that are new.
	Number    int      `json:"n,omitempty"`
	Dropped   audience `json:"d,omitempty"`
	DroppedAt int64    `json:"o,omitempty"`
	// Hidden are the parties that the caller lost, and HiddenAt the last correction of which it was told before the first of them went.
	Hidden   audience `json:"i,omitempty"`
	HiddenAt int64    `json:"k,omitempty"`
}

func (s sweep) running() bool { return s.To != reach{} }

func (p place) swept() place {
	p.Reach, p.Sweep.To, p.Sweep.At = p.Sweep.To, reach{}, query.Position{}
	return p
}

// sweep returns the next events of a reader whose reach is not its track's, and its place once it has them all.
func (r *reading) sweep(ctx context.Context, l *track, at place) (items []item, next place, err error) {
	begins := !at.Sweep.running()
	if begins {
		at.Sweep.To, at.Sweep.At, at.Sweep.Number = l.reach, endOf(at.First-1), at.Sweep.Number+1
	}
	from, to, scope := at.Reach, at.Sweep.To, l.wideScope
	switch {
	case begins && to.within(from) && (!l.narrows || from.Parties == to.Parties) && from.Filter == to.Filter:
		// There is nothing to give, and a caller cannot be told of rows that it may no longer see.
		return nil, at.swept(), nil
	case from.Parties.within(to.Parties) && to == l.reach:
		scope = l.scope
	}
	page := reading{Feed: r.Feed, tx: r.tx, limit: r.limit}
	stages := slices.DeleteFunc(kindsOf(l.index), func(kind Kind) bool { return !from.has(kind.stage()) && !to.has(kind.stage()) })
	if err := page.gather(ctx, l, scope, stages, at.Sweep.At, at.Offset); err != nil {
		return nil, at, err
	}
	ids, err := r.identities(ctx, page.found)
	if err != nil {
		return nil, at, err
	}
	verdicts, err := l.verdicts(from, to, func(filter query.Condition) ([]bool, error) {
		return r.passing(ctx, l, filter, happenings(page.found, l))
	})
	if err != nil {
		return nil, at, err
	}
	// A row is retracted once, at the first of its events that the reader took.
	first := slices.IndexFunc(stages, func(kind Kind) bool { return from.has(kind.stage()) })
	for i, e := range page.found {
		if compare(e.Position, at.Position) > 0 {
			return items, at.swept(), nil
		}
		at.Sweep.At = e.Position
		id, readers := ids[i], tags(e.Parties, false)
		// A crowd is known only while it is the track's own.
		reached := verdicts[i].is && to.Parties.maySee(readers) && (to != l.reach || l.scope.IsEverything() || len(l.scope.Named(e.Parties)) > 0)
		had := verdicts[i].was && from.has(e.Stage) && (from.Parties == to.Parties || from.Parties.sees(readers))
		switch {
		case reached && to.has(e.Stage) && slices.Contains(l.kinds, kinds[e.Stage]) && !had:
			if e.Offset <= at.Sweep.DroppedAt && at.Sweep.Dropped.maySee(readers) {
				id.sweep = at.Sweep.Number
			}
			e.Parties = l.scope.Named(e.Parties)
			items = append(items, item{r.envelope(l, id, e.Happening), l.key(), at})
		case !reached && verdicts[i].mayHave && from.Parties.maySee(readers) && first >= 0 && e.Stage == stages[first].stage():
			at.Sweep.Dropped, at.Sweep.DroppedAt = at.Sweep.Dropped.or(from.Parties.without(to.Parties)), at.Offset
			if id.sweep = at.Sweep.Number; from.Filter != to.Filter {
				at.Sweep.Dropped = everybody
			}
			items = append(items, item{r.unsubscribed(l, id, e.Happening), l.key(), at})
		}
	}
	if !page.more {
		at = at.swept()
	}
	return items, at, nil
}

// noteHidden notes the parties that a reader has lost, of whose rows it hears no more. It refuses if one is back whose rows were taken out meanwhile.
func (r *reading) noteHidden(ctx context.Context, l *track, at place) (sweep, error) {
	s := at.Sweep
	if at.Reach == l.reach || at.Reach.Parties.isCrowd() || l.gone() {
		return s, nil
	}
	if s.Hidden != "" && !l.reach.Parties.within(at.Reach.Parties) {
		missed, err := r.corrections(ctx, l, l.scope, "AND c.number > $5 AND c.number <= $6 AND c.reason IS NOT NULL", s.HiddenAt, at.Corrected)
		if err != nil {
			return s, err
		}
		if slices.ContainsFunc(missed, func(c correction) bool {
			return s.Hidden.maySee(tags(c.Readers, c.Masked)) && !at.Reach.Parties.sees(tags(c.Readers, c.Masked))
		}) {
			return s, refuse(PositionLost, "rows of index %s were retracted while you could not see them: drop what you hold of it, and read from the beginning", l.Name)
		}
	}
	if lost := at.Reach.Parties.without(l.seen); lost != "" {
		if s.Hidden == "" {
			s.HiddenAt = at.Corrected
		}
		s.Hidden = s.Hidden.or(lost)
	}
	return s, nil
}

// unsubscribed retracts a row that a reader no longer reaches. It names no party, since none is the reader's.
func (r *reading) unsubscribed(l *track, id identity, row query.Happening) Event {
	id.Stage, row.Document, row.Parties = retractedStage, nil, []string{}
	event := r.envelope(l, id, row)
	event.Reason = Unsubscribed
	return event
}
