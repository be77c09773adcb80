package feed

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// A subscription's filter tests documents. A reach holds its JSON, or in a cursor that leaves the database only a tag of that.

func filterMark(filter string, stored bool) string {
	if filter == "" || stored {
		return filter
	}
	return crowdMark + tag(filter)
}

// parseFilter gives nil for no filter.
func parseFilter(text string) (query.Condition, error) {
	if text == "" {
		return nil, nil
	}
	return query.ParseFilter([]byte(text))
}

// filterOf returns the filter of a reach, unless only its tag is known or the index no longer has its columns.
func (l *track) filterOf(r reach) (filter query.Condition, known bool) {
	if r.Filter == l.reach.Filter {
		return l.filter, true
	}
	filter, err := parseFilter(r.Filter)
	return filter, err == nil && (filter == nil || query.CheckFilter(l.index, filter) == nil)
}

// matching reports for each of some documents whether a filter, which may be nil, lets it pass.
func (r *reading) matching(ctx context.Context, l *track, filter query.Condition, documents []json.RawMessage) ([]bool, error) {
	if filter == nil {
		return slices.Repeat([]bool{true}, len(documents)), nil
	}
	matches, err := query.Match(ctx, r.tx, l.index, filter, documents)
	if refusal, worded := errors.AsType[*query.Refusal](err); worded {
		err = refuse(refusal.Reason, "the filter of subscription %s no longer fits index %s: %s", l.subscription, l.Name, refusal.Detail)
	}
	return matches, err
}

// passing is matching for events. It tests a contract as its create left it, so that whoever gets the create also gets the archive.
func (r *reading) passing(ctx context.Context, l *track, filter query.Condition, events []query.Happening) ([]bool, error) {
	documents, creates := make([]json.RawMessage, len(events)), map[int]query.Position{}
	for i, e := range events {
		var created struct {
			Offset *int64 `json:"_created_at_offset"`
			Node   int32  `json:"_created_node_id"`
		}
		documents[i] = e.Document
		if filter != nil && e.Stage == query.Archived && json.Unmarshal(e.Document, &created) == nil && created.Offset != nil {
			creates[i] = query.Position{Offset: *created.Offset, Node: created.Node, Stage: query.Created, Contract: e.Contract, Ordinal: e.Ordinal}
		}
	}
	if len(creates) > 0 {
		rows, err := r.rowsAt(ctx, l, l.wideScope, slices.Collect(maps.Values(creates)))
		if err != nil {
			return nil, err
		}
		for i, at := range creates {
			if row, stored := rows[at]; stored {
				documents[i] = row.Document
			}
		}
	}
	return r.matching(ctx, l, filter, documents)
}

// unwanted returns the positions of those events that their track's filter leaves out.
func (r *reading) unwanted(ctx context.Context, l *track, events []query.Happening) (map[query.Position]bool, error) {
	left := map[query.Position]bool{}
	if l.filter == nil {
		return left, nil
	}
	passes, err := r.passing(ctx, l, l.filter, events)
	for i, passed := range passes {
		left[events[i].Position] = !passed
	}
	return left, err
}

// happenings returns the rows of one track among some events.
func happenings(events []found, l *track) (rows []query.Happening) {
	for _, e := range events {
		if e.track == l && e.Stage != rewoundStage {
			rows = append(rows, e.Happening)
		}
	}
	return rows
}

// A verdict is how a row fares under the filters from which and to which a sweep goes. Was is set if it surely passed the first, and mayHave if it can have.
type verdict struct{ was, mayHave, is bool }

// verdicts takes a function that applies one filter to all of a page.
func (l *track) verdicts(from, to reach, apply func(query.Condition) ([]bool, error)) ([]verdict, error) {
	next, known := l.filterOf(to)
	if !known {
		next = l.filter
	}
	is, err := apply(next)
	was := is
	earlier, known := l.filterOf(from)
	if err == nil && known && from.Filter != to.Filter {
		was, err = apply(earlier)
	}
	if err != nil {
		return nil, err
	}
	all := make([]verdict, len(is))
	for i := range all {
		all[i] = verdict{was: known && was[i], mayHave: !known || was[i], is: is[i]}
	}
	return all, nil
}

//go:embed sql/previous.sql
var previousSQL string

func documentsOf(entries []entry) []json.RawMessage {
	documents := make([]json.RawMessage, len(entries))
	for i, e := range entries {
		if e.Document != nil && !e.Deleted {
			documents[i] = json.RawMessage(*e.Document)
		}
	}
	return documents
}

// filterLog says of each entry whether it passes, and whether the reader may hold its row from the entry before.
// Up to the number sole, the log had one entry for each row when the reader began.
func (r *reading) filterLog(ctx context.Context, l *track, entries []entry, sole int64) (passes, held []bool, err error) {
	if passes, err = r.matching(ctx, l, l.filter, documentsOf(entries)); err != nil || l.filter == nil {
		return passes, passes, err
	}
	numbers := make([]int64, len(entries))
	for i, e := range entries {
		numbers[i] = e.Number
	}
	var unsure []bool
	var documents []json.RawMessage
	var one bool
	var document []byte
	rows, _ := r.tx.Query(ctx, previousSQL, l.Feed, numbers, sole, l.scope.IsEverything()) // ForEachRow reports the error.
	if _, err := pgx.ForEachRow(rows, []any{&one, &document}, func() error {
		unsure, documents = append(unsure, one), append(documents, document)
		return nil
	}); err != nil {
		return nil, nil, err
	}
	held, err = r.matching(ctx, l, l.filter, documents)
	for i := range held {
		held[i] = held[i] || unsure[i]
	}
	return passes, held, err
}
