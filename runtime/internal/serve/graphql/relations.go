package graphql

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/cindex-project/cindex/sqlgen/catalog"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// maxJoined is how many relations the reader includes in one statement.
const maxJoined = 8

// relatives is what one relation gives for one row.
type relatives struct {
	rows []*row
	more bool
}

// level is all the rows at one place in the query, with the fields selected on them.
type level struct {
	table  *table
	rows   []*row
	fields []*selection
	// joined lists the relations that came with the rows.
	joined []*selection
}

// identity names the columns by which a row is found again. An archive moves a contract's row, but keeps its id.
func (t *table) identity() []string {
	if !t.HoldsRecords() {
		return t.Key
	}
	if t.Shape.Items {
		return append(slices.Clip(t.Shape.Key), catalog.ItemColumn)
	}
	return t.Shape.Key
}

func (t *table) identify(d document) string {
	var key []byte
	for _, column := range t.identity() {
		key = fmt.Appendf(key, "%#v ", d.operand(column))
	}
	return string(key)
}

// join adds to a request those relations among fields that one statement can hold, and returns them.
func (t *table) join(request *query.Request, fields []*selection) (joined []*selection, err error) {
	for _, field := range fields {
		l, ok := t.Links[field.name]
		if !ok || len(joined) == maxJoined || slices.Contains(request.Fields, l.relation) ||
			slices.ContainsFunc(joined, func(other *selection) bool { return other.name == field.name }) {
			continue
		}
		r, err := l.Target.shape(field)
		if err != nil {
			return nil, err
		}
		joined = append(joined, field)
		request.Include = append(request.Include,
			query.Include{Relation: l.relation, Filter: r.Filter, Sort: r.Sort, Limit: r.Limit, Fields: r.Fields, Live: r.Live})
	}
	return joined, nil
}

// relate answers every relation below a level, for all of its rows at once.
func (e *execution) relate(ctx context.Context, at level, root query.Request) error {
	for _, field := range at.fields {
		l, ok := at.table.Links[field.name]
		if !ok {
			continue
		}
		holder := func(r *row) document { return r.document }
		if !slices.Contains(at.joined, field) {
			found, err := e.revisit(ctx, at, field, root)
			if err != nil {
				return err
			}
			holder = func(r *row) document { return found[at.table.identify(r.document)] }
		}
		below := level{table: l.Target, fields: field.under("nodes")}
		for _, r := range at.rows {
			found, err := included(holder(r), l.relation)
			if err != nil {
				return err
			}
			r.related[field], below.rows = found, append(below.rows, found.rows...)
		}
		if err := e.relate(ctx, below, root); err != nil {
			return err
		}
	}
	return nil
}

func included(holder document, relation string) (relatives, error) {
	if holder == nil {
		return relatives{}, nil // The row has gone since it was read.
	}
	var documents []document
	var cut []string
	_ = json.Unmarshal(holder[query.TruncatedKey], &cut) // It is absent when nothing was cut.
	err := json.Unmarshal(holder[relation], &documents)
	return relatives{rowsOf(documents), slices.Contains(cut, relation)}, err
}

// revisit reads a level's rows again with one relation included: a statement for each thousand.
func (e *execution) revisit(ctx context.Context, at level, field *selection, root query.Request) (map[string]document, error) {
	t := at.table
	request := query.Request{Limit: query.MaxLimit, Fields: append([]string(nil), t.identity()...), AsOf: root.AsOf, MinOffset: root.MinOffset, AllowStale: root.AllowStale}
	if _, err := t.join(&request, []*selection{field}); err != nil {
		return nil, err
	}
	wanted, found := map[string]document{}, map[string]document{}
	for _, r := range at.rows {
		wanted[t.identify(r.document)] = r.document
	}
	for keys := range slices.Chunk(slices.Sorted(maps.Keys(wanted)), query.MaxLimit) {
		var among query.All
		for _, column := range t.identity() {
			values := make([]any, len(keys))
			for i, key := range keys {
				values[i] = wanted[key].operand(column)
			}
			among = append(among, query.Test{Field: column, Operator: query.In, Operand: values})
		}
		request.Filter = among
		documents, err := e.readUpTo(ctx, t.Name, request, math.MaxInt)
		if err != nil {
			return nil, err
		}
		for _, d := range documents {
			found[t.identify(d)] = d
		}
	}
	return found, nil
}
