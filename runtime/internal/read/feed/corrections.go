package feed

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

var (
	//go:embed sql/corrections.sql
	correctionsSQL string
	//go:embed sql/due.sql
	dueSQL string
	//go:embed sql/unsure.sql
	unsureSQL string
)

// maxCorrections bounds a page of them, whose documents are all read before its size is known.
const maxCorrections = 250

// correction is a row of corrections.sql.
type correction struct {
	Number int64
	Stage  query.Stage
	// Reason is empty when a row came in.
	Reason           Reason
	Offset           int64
	Node             int32
	Contract, RowKey string
	Ordinal          int32
	TransactionID    *string
	EffectiveAt      pgtype.Timestamptz
	Template         string
	Readers          []string
	Masked           bool
}

func (c correction) position() query.Position {
	return query.Position{Offset: c.Offset, Node: c.Node, Stage: c.Stage, Contract: c.Contract, Ordinal: c.Ordinal}
}

// rowKey names the row of an event, as the log does.
func rowKey(p query.Position) string {
	key := p.Contract
	if p.Stage == query.Exercised {
		key = fmt.Sprint(p.Offset, ":", p.Node)
	}
	if p.Ordinal > 0 {
		return fmt.Sprint(key, "#", p.Ordinal)
	}
	return key
}

// corrections reads those of a track within a scope. The rest of the query has its arguments from $5 on.
func (r *reading) corrections(ctx context.Context, l *track, scope query.Scope, rest string, args ...any) ([]correction, error) {
	if l.Corrected == 0 {
		return nil, nil
	}
	readers, observers := scope.Lists()
	rows, _ := r.tx.Query(ctx, correctionsSQL+rest, append([]any{l.Feed, scope.IsEverything(), readers, observers}, args...)...) // CollectRows reports the error.
	return pgx.CollectRows(rows, pgx.RowToStructByPos[correction])
}

// A removal is a correction that has taken a row out. After one that is brief, the row is given again at once, because its contract came back.
type removal struct {
	number int64
	brief  bool
}

// removals lists those of each row, in order.
type removals map[string][]removal

func (r *reading) removalsOf(ctx context.Context, l *track, keys []string) (removals, error) {
	all := removals{}
	if l.Corrected == 0 || len(keys) == 0 {
		return all, nil
	}
	const sql = "SELECT row_key, number, reason = 'reassigned' FROM cindex_internal.corrections WHERE row_key = ANY ($1) AND feed = $2 AND reason IS NOT NULL ORDER BY number"
	var key string
	var one removal
	rows, _ := r.tx.Query(ctx, sql, keys, l.Feed) // ForEachRow reports the error.
	_, err := pgx.ForEachRow(rows, []any{&key, &one.number, &one.brief}, func() error {
		all[key] = append(all[key], one)
		return nil
	})
	return all, err
}

// revision is the number of the last of a row's removals that is below a given one, or 0. It tells the row's ids from those that it had before.
// Brief ones count only for what the log gives again, so that the ids of the table's own events do not depend on where windows ended.
func (all removals) revision(key string, below int64, givenAgain bool) (last int64) {
	for _, one := range all[key] {
		if one.number < below && (givenAgain || !one.brief) {
			last = one.number
		}
	}
	return last
}

// stands reports whether a revision names events of the row as it is now.
func (all removals) stands(key string, revision int64) bool {
	last := all.revision(key, math.MaxInt64, false)
	return revision == last || revision > last && slices.Contains(all[key], removal{revision, true})
}

// correct returns the next corrections for a reader, and its place once it has them all.
func (r *reading) correct(ctx context.Context, l *track, at place) (items []item, next place, err error) {
	scope, limit := l.scope, min(r.limit, maxCorrections)
	steady := at.Reach == l.reach && !at.Sweep.running()
	if !steady {
		scope = l.wideScope
	}
	due, err := r.corrections(ctx, l, scope, dueSQL, at.Corrected, at.First, at.Offset, at.Node, at.Stage, at.Contract, at.Ordinal, limit)
	if err != nil {
		return nil, at, err
	}
	// A rewind that came later would undo an archive which stands beyond it.
	if point, rewound := l.rewoundSince(at.Resets); rewound && slices.ContainsFunc(due, func(c correction) bool { return c.Offset > point }) {
		items, next = r.rewind(l, at, point)
		return items, next, nil
	}
	next = at
	if next.Corrected = l.Corrected; len(due) == limit {
		next.Corrected = due[limit-1].Number
	}
	due = slices.DeleteFunc(due, func(c correction) bool {
		return r.selection.To != nil && c.Offset > *r.selection.To || c.Stage != retractedStage && !slices.Contains(l.kinds, kinds[c.Stage]) ||
			!steady && !c.concerns(at, l.reach)
	})
	events, err := r.eventsOf(ctx, l, due, at.Removed)
	size := 0
	for i, event := range events {
		if at.Corrected = due[i].Number; event != nil {
			items, size = append(items, item{*event, l.key(), at}), size+len(event.Document)
		}
		if size >= maxPageBytes {
			return items, at, err
		}
	}
	return items, next, err
}

// concerns reports whether a correction is for a reader whose reach is changing. What was taken out
// is told to whoever may hold it. What came in is left to the sweep, unless that will pass it over.
func (c correction) concerns(at place, now reach) bool {
	readers := tags(c.Readers, c.Masked)
	if c.Reason != "" {
		return at.Reach.Parties.maySee(readers) || now.Parties.maySee(readers) || at.Sweep.To.Parties.maySee(readers)
	}
	held := at.Reach
	if at.Sweep.running() && compare(c.position(), at.Sweep.At) <= 0 {
		held = at.Sweep.To
	}
	return now.Parties.maySee(readers) && held.has(c.Stage) && (held.Parties == now.Parties || held.Parties.sees(readers))
}

// eventsOf returns the event of each correction. It is nil for a row that came in and was taken out again.
// It refuses if retention has removed one, unless that stood at or before an offset which the reader did not ask for.
func (r *reading) eventsOf(ctx context.Context, l *track, due []correction, unasked int64) ([]*Event, error) {
	var keys []string
	var broughtIn []query.Position
	for _, c := range due {
		if keys = append(keys, c.RowKey); c.Reason == "" {
			broughtIn = append(broughtIn, c.position())
		}
	}
	removed, err := r.removalsOf(ctx, l, keys)
	if err != nil {
		return nil, err
	}
	rows, err := r.rowsAt(ctx, l, l.scope, broughtIn)
	if err != nil {
		return nil, err
	}
	unwanted, err := r.unwanted(ctx, l, slices.Collect(maps.Values(rows)))
	if err != nil {
		return nil, err
	}
	events := make([]*Event, len(due))
	for i, c := range due {
		id := l.identity(c.position())
		id.revision = removed.revision(c.RowKey, c.Number, c.Reason == "")
		if c.Stage == retractedStage {
			id.revision = c.Number
		}
		switch row, stands := rows[c.position()]; {
		case c.Reason != "":
			events[i] = new(r.envelope(l, id, c.happening(l.scope)))
			events[i].Reason = c.Reason
		case !removed.stands(c.RowKey, id.revision) || unwanted[c.position()]:
		case stands:
			events[i] = new(r.envelope(l, id, row))
		case c.Offset <= l.Removed && c.Offset > unasked:
			return nil, l.refuseRemoved()
		}
	}
	return events, nil
}

// happening is what the log keeps of a row that has gone.
func (c correction) happening(scope query.Scope) query.Happening {
	h := query.Happening{Position: c.position(), TransactionID: c.TransactionID, EffectiveAt: query.SpellTime(c.EffectiveAt), Template: c.Template, Parties: scope.Named(c.Readers)}
	if c.Masked {
		readers, observers := scope.Lists()
		kept := tags(c.Readers, true)
		h.Parties = slices.DeleteFunc(append(append([]string{}, readers...), observers...), func(party string) bool { return !slices.Contains(kept, tag(party)) })
		slices.Sort(h.Parties)
		h.Parties = slices.Compact(h.Parties)
	}
	return h
}
