package feed

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// The events of a view or a rollup are numbered. In a reader's place, Corrected is the number of the last that it has passed, and First that
// of the first which it asked for. Removed is how far the log was trimmed when it began. Its position only says how far the ledger had come.

//go:embed sql/log.sql
var logSQL string

// entry is a row of log.sql.
type entry struct {
	Number, Offset int64
	EffectiveAt    pgtype.Timestamptz
	Deleted, Whole bool
	Key, Tag       []byte
	Document       *string
}

func (e entry) stage() query.Stage {
	if e.Deleted {
		return deletedStage
	}
	return upsertedStage
}

// isFor reports whether an audience surely has the entry.
func (e entry) isFor(a audience) bool {
	if a == everybody {
		return e.Whole
	}
	return e.Tag != nil && (len(e.Tag) == 0 || a.lists(readerMark+tagOf(e.Tag)))
}

// partyIn returns the party of a scope that the entry is for, as a list.
func (e entry) partyIn(scope query.Scope) []string {
	parties, _ := scope.Lists()
	return slices.DeleteFunc(append([]string{}, parties...), func(party string) bool { return !bytes.Equal(rawTag(party), e.Tag) })
}

// isIn is isFor with a scope.
func (e entry) isIn(scope query.Scope) bool {
	if scope.IsEverything() {
		return e.Whole
	}
	return e.Tag != nil && (len(e.Tag) == 0 || len(e.partyIn(scope)) > 0)
}

func loggedKindBits(chosen []Kind, dropped bool) int {
	bits := 1 << rewoundStage
	for _, kind := range both([]Kind{Upserted, Deleted}, chosen) {
		if !dropped {
			bits |= 1 << kind.stage()
		}
	}
	return bits
}

// placeInLog is placeOf for a log.
func (r *reading) placeInLog(ctx context.Context, c Cursor, l *track) (at place, err error) {
	at, known := c.state.Places[l.key()]
	id, isID := parseID(c.state.ID)
	switch {
	case known:
	case !isID:
		at = place{Position: endOf(-1), Resets: l.resets(), Started: l.Started, Removed: l.Trimmed}
	case id.feed != l.Feed || id.sweep > 0 || id.Stage != rewoundStage && id.Stage < upsertedStage:
		return at, refuse(PositionLost, "that id is no position in the events of %s: resume with the answer's cursor", l.Name)
	default:
		at = place{Position: endOf(-1), Resets: id.epoch, Corrected: id.revision, Started: l.Started}
	}
	if at.Reach == (reach{}) {
		at.Reach = l.reach
	}
	if at.Resets < l.resets() {
		return at, nil
	}
	if at.Started < l.Started {
		var then int64
		if err := r.tx.QueryRow(ctx, startSQL, l.Feed, at.Started).Scan(nil, &then, nil, nil); err != nil {
			return at, err
		}
		if at.Started = l.Started; at.Corrected > then {
			return at, refuse(PositionLost, "the database was restored to before this cursor, and cannot tell what you hold of %s: drop that, and read from the beginning", l.Name)
		}
	}
	switch {
	case l.isBehind(at) && !l.Replica:
		return at, refuse(PositionLost, "this position is ahead of the events of %s, as after a restore of the database: drop what you hold, and read from the beginning", l.Name)
	case at.Corrected > 0 && l.Trimmed > max(at.Corrected, at.Removed) && !l.dropped:
		return at, refuse(HistoryRemoved, "the log of %s no longer has the deletions after this position: drop what you hold, and read from the beginning", l.Name)
	}
	return at, nil
}

// isSettled reports whether a reader of a log has nothing more to read.
func (l *track) isSettled(at place) bool {
	return l.isBehind(at) || at.Resets == l.resets() && at.Corrected == l.Corrected && at.Reach == l.reach && !at.Sweep.running()
}

// readLog returns the next events of a log, and the reader's place once it has them all.
func (r *reading) readLog(ctx context.Context, l *track, at place) (items []item, next place, err error) {
	switch {
	case at.Resets < l.resets():
		at = place{Position: endOf(-1), Resets: l.resets(), Started: l.Started, Removed: l.Trimmed, Reach: l.reach}
		return []item{{r.rewound(l, at.Resets, -1), l.key(), at}}, at, nil
	case l.isBehind(at):
		return nil, at, nil
	case at.Reach != l.reach || at.Sweep.running():
		return r.sweepLog(ctx, l, at)
	case at.Corrected == 0:
		if at.Removed = l.Trimmed; l.filter != nil {
			at.Sole = l.Compacted
		}
	}
	var entries []entry
	more := false
	if at.Corrected < l.Corrected && !l.dropped {
		wanted := l.kinds
		if l.filter != nil {
			wanted = []Kind{Upserted, Deleted}
		}
		if entries, more, err = r.entries(ctx, l, l.scope, wanted, at.Corrected, false); err != nil {
			return nil, at, err
		}
	}
	passes, held, err := r.filterLog(ctx, l, entries, at.Sole)
	for i := 0; err == nil && i < len(entries); i++ {
		e, id := entries[i], l.entryID(entries[i])
		event := r.loggedEvent(l, id, e)
		if !e.Deleted && !passes[i] {
			// The row has changed so that it no longer passes.
			id.Stage = deletedStage
			event = r.lostEvent(l, id)
		}
		if at.Corrected, at.Position = e.Number, endOf(e.Offset-1); (passes[i] || held[i]) && slices.Contains(l.kinds, event.Kind) {
			items = append(items, item{event, l.key(), at})
		}
	}
	if !more {
		at.Corrected, at.Position = l.Corrected, endOf(max(l.Offset, at.Offset))
	}
	return items, at, err
}

// sweepLog goes over the last event of each row, when a reader's reach has changed. It gives those that the reader lacks, and deletes the rows that it has lost.
func (r *reading) sweepLog(ctx context.Context, l *track, at place) (items []item, next place, err error) {
	if !at.Sweep.running() {
		at.Sweep.To, at.Sweep.At, at.Sweep.Number = l.reach, query.Position{}, at.Sweep.Number+1
	}
	from, to := at.Reach, at.Sweep.To
	entries, more, err := r.entries(ctx, l, l.wideScope, []Kind{Upserted, Deleted}, at.Sweep.At.Offset, true)
	if err != nil {
		return nil, at, err
	}
	verdicts, err := l.verdicts(from, to, func(filter query.Condition) ([]bool, error) { return r.matching(ctx, l, filter, documentsOf(entries)) })
	for i, v := range verdicts {
		e := entries[i]
		at.Sweep.At.Offset = e.Number
		// Of a row that has changed since, the reader may hold a version that passed the earlier filter.
		unread := e.Number > at.Corrected
		id, had := l.entryID(e), e.isFor(from.Parties)
		reached := to.Kinds != 1<<rewoundStage && (e.isFor(to.Parties) || to == l.reach && e.isIn(l.scope)) && (v.is || from.Filter == to.Filter && (unread || e.Deleted))
		switch gained := reached && to.has(e.stage()) && (!had || !from.has(e.stage()) || !v.was && !e.Deleted); {
		// One that has never lost a row has no use for an old deletion.
		case gained && at.First <= e.Number && e.Number <= at.Corrected && (e.Deleted && at.Sweep.Dropped != "" || !e.Deleted && e.Document != nil):
			if at.Sweep.Dropped != "" {
				id.sweep = at.Sweep.Number
			}
			items = append(items, item{r.loggedEvent(l, id, e), l.key(), at})
		case !reached && (had || from.Parties.isCrowd()) && from.has(deletedStage) && (!e.Deleted && v.mayHave || unread):
			id.Stage, id.sweep = deletedStage, at.Sweep.Number
			items = append(items, item{r.lostEvent(l, id), l.key(), at})
		}
	}
	if !more && err == nil {
		if at = at.swept(); !from.within(to) {
			at.Sweep.Dropped = everybody
		}
	}
	return items, at, err
}

// entries reads those after a number. More is set if it stopped short of the last.
func (r *reading) entries(ctx context.Context, l *track, scope query.Scope, wanted []Kind, after int64, lastOfEach bool) (entries []entry, more bool, err error) {
	parties, _ := scope.Lists()
	tags, deleted := [][]byte{{}}, []bool{}
	for _, party := range parties {
		tags = append(tags, rawTag(party))
	}
	for _, kind := range wanted {
		deleted = append(deleted, kind == Deleted)
	}
	lowest, highest := cmp.Or(r.selection.From, new(int64(0))), cmp.Or(r.selection.To, new(int64(math.MaxInt64)))
	rows, _ := r.tx.Query(ctx, logSQL, pgx.QueryExecModeCacheDescribe, l.Feed, after, scope.IsEverything(), tags, deleted, lowest, highest, lastOfEach, r.limit+1)
	defer rows.Close()
	for size := 0; rows.Next(); {
		if len(entries) == r.limit || size >= maxPageBytes {
			return entries, true, nil
		}
		e, err := pgx.RowToStructByPos[entry](rows)
		if err != nil {
			return nil, false, err
		}
		entries, size = append(entries, e), size+len(*cmp.Or(e.Document, new("")))
	}
	return entries, false, rows.Err()
}

func (l *track) entryID(e entry) identity {
	return identity{epoch: l.resets(), feed: l.Feed, revision: e.Number, Position: query.Position{Offset: e.Offset, Stage: e.stage(), Contract: hex.EncodeToString(e.Key)}}
}

func (r *reading) loggedEvent(l *track, id identity, e entry) Event {
	h := query.Happening{EffectiveAt: query.SpellTime(e.EffectiveAt), Parties: e.partyIn(l.scope)}
	if e.Document != nil {
		h.Document = query.AppendSpelt(nil, *e.Document)
	}
	var members map[string]json.RawMessage
	var viewer *string
	if l.scope.IsEverything() && len(e.Tag) > 0 && json.Unmarshal(h.Document, &members) == nil && json.Unmarshal(members[l.index.VisibleTo], &viewer) == nil && viewer != nil {
		h.Parties = []string{*viewer}
	}
	event := r.envelope(l, id, h)
	if e.Document == nil {
		event.Reason = redacted
	}
	return event
}

// lostEvent deletes a row that a reader no longer reaches. Its id says all that there is to say.
func (r *reading) lostEvent(l *track, id identity) Event {
	event := r.envelope(l, id, query.Happening{Parties: []string{}})
	event.Reason = Unsubscribed
	return event
}

// getLogged is get for a log. An upsert is absent once the log has dropped it for a later event of its row.
func (r *reading) getLogged(ctx context.Context, l *track, wanted []identity) (events []Event, err error) {
	var numbers []int64
	for _, id := range wanted {
		numbers = append(numbers, id.revision)
	}
	const sql = `SELECT number, "offset", effective_at, deleted, whole, key, tag, document FROM cindex_internal.changes WHERE feed = $1 AND number = ANY ($2)`
	rows, _ := r.tx.Query(ctx, sql, l.Feed, numbers) // CollectRows reports the error.
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[entry])
	if err != nil {
		return nil, err
	}
	passes, err := r.matching(ctx, l, l.filter, documentsOf(entries))
	byNumber, passing := map[int64]entry{}, map[int64]bool{}
	for i, passed := range passes {
		byNumber[entries[i].Number], passing[entries[i].Number] = entries[i], passed
	}
	for _, id := range wanted {
		e, found := byNumber[id.revision]
		own := l.entryID(e)
		switch own.sweep = id.sweep; {
		case found && own == id && e.isIn(l.scope) && !l.dropped && (e.Deleted || e.Document != nil && passing[e.Number]):
			events = append(events, r.loggedEvent(l, id, e))
		case id.Stage == deletedStage && (id.sweep > 0 || found && !e.Deleted && e.isIn(l.wideScope)):
			events = append(events, r.lostEvent(l, id))
		case found && own == id && e.Deleted && (l.wideScope.IsEverything() || e.isIn(l.wideScope)):
			// It was queued before the subscription lost the row, so no sweep deletes that.
			events = append(events, r.lostEvent(l, id))
		}
	}
	return events, err
}
