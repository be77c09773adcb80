package query

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	contract "github.com/cindex-project/cindex/sqlgen/catalog"
)

// Stage is what happened to a contract. Stages of one node are ordered by it.
type Stage int

// The stages. Event ids and cursors hold these numbers.
const (
	Created Stage = iota
	Exercised
	Archived
)

var stageEvents = map[Stage]contract.Event{Created: contract.Created, Exercised: contract.Exercised, Archived: contract.Archived}

// Position orders the events of one index.
type Position struct {
	Offset   int64  `json:"o"`
	Node     int32  `json:"n"`
	Stage    Stage  `json:"s,omitempty"`
	Contract string `json:"c,omitempty"`
	// Ordinal is one more than the row's _item, or 0 if it has none.
	Ordinal int32 `json:"i,omitempty"`
}

// Happening is a row as one event left it.
type Happening struct {
	Position
	TransactionID, EffectiveAt *string
	Template                   string
	// Parties are those of the row's readers that the scope names.
	Parties  []string
	Document json.RawMessage
}

// EventRequest asks for the events of one stage of an index.
type EventRequest struct {
	Stage Stage
	// The events lie after After and at offsets up to Through.
	After   Position
	Through int64
	// At, unless nil, asks for exactly these events in place of a range.
	At    []Position
	Limit int
}

// Within returns the part of the scope that it has through the given parties. Nil stands for all.
func (s Scope) Within(parties []string) Scope {
	switch {
	case parties == nil:
		return s
	case s.everything:
		return Parties(parties...)
	}
	return Scope{parties: common(s.parties, parties), observers: common(s.observers, parties)}
}

// Named returns those of the parties that the scope has rows through.
func (s Scope) Named(parties []string) []string {
	if s.everything {
		return append([]string{}, parties...)
	}
	return common(parties, slices.Concat(s.parties, s.observers))
}

func common(list, other []string) []string {
	return slices.DeleteFunc(append([]string{}, list...), func(party string) bool { return !slices.Contains(other, party) })
}

// EventReader reads events. It is safe for concurrent use.
type EventReader struct{ breadths *breadths }

// NewEventReader returns a reader for the events of one database.
func NewEventReader() *EventReader { return &EventReader{newBreadths()} }

// Read returns events in order, within scope, even if the index is public. The index must have been read in tx, which
// must keep one snapshot. More is set when the limit or the size of a page cut them short.
func (e *EventReader) Read(ctx context.Context, tx pgx.Tx, scope Scope, index *catalog.Index, request EventRequest) (events []Happening, more bool, err error) {
	for {
		breadth, err := e.breadths.of(ctx, tx, index, scope)
		if err == nil {
			events, more, err = readEvents(ctx, tx, scope, &builder{index: index, approach: eventApproach(index, breadth, request)}, request)
		}
		if !errors.Is(err, errOutdated) {
			return events, more, explain(err, index.Name, Request{})
		}
		e.breadths.forget(index, scope)
	}
}

// eventApproach is chooseApproach for events.
func eventApproach(index *catalog.Index, scope breadth, request EventRequest) approach {
	if request.After.Offset >= request.Through-int64(request.Limit) {
		// So few transactions, as a subscriber that keeps up asks for, are best read whoever may see them.
		scope.merged, scope.narrow = 0, false
	}
	// The database index that has audiences in ledger order leaves out the rows that an index hides.
	hides, moved := index.Shape.HidesEnded, isMoved(index, request.Stage)
	switch {
	case request.At != nil:
		return approach{planning: planEachTime, walks: true}
	case !scope.indexed || scope.narrow && hides:
		return approach{planning: planEachTime}
	case scope.merged > 0 && !hides && !moved:
		return approach{planning: planOnce, merged: scope.merged, walks: true}
	case scope.narrow:
		return approach{planning: planOnce, narrow: true, walks: true}
	case moved:
		// The database index on creates is there only while the index is subscribed.
		return approach{planning: planEachTime, walks: true}
	}
	return approach{planning: planOnce, walks: true}
}

// isMoved reports whether a row leaves the position of an event, so that ledger order in a database index is not that of such events.
func isMoved(index *catalog.Index, stage Stage) bool {
	return stage == Created && index.Shape.EndedBy != ""
}

func readEvents(ctx context.Context, tx pgx.Tx, scope Scope, b *builder, request EventRequest) (events []Happening, more bool, err error) {
	outputs, err := b.outputs(nil)
	if err != nil {
		return nil, false, err
	}
	var batch pgx.Batch
	batch.Queue(settingsSQL, settings(scope, b.planning, true)...)
	complete := true
	if with, enough := b.withAudiences(); with != "" {
		batch.Queue(with + " SELECT " + enough).QueryRow(func(row pgx.Row) error { return row.Scan(&complete) })
	}
	sql := b.events(scope, outputs, request)
	batch.Queue(sql, b.args...).Query(func(rows pgx.Rows) error {
		r, size := newScanner(&statement{outputs: outputs}), 0
		for rows.Next() {
			if more = len(events) == request.Limit || size >= maxPageBytes; more {
				break
			}
			event, err := r.happening(rows, request.Stage)
			if err != nil {
				return err
			}
			event.Parties = scope.Named(event.Parties)
			events, size = append(events, event), size+len(event.Document)
		}
		return rows.Err()
	})
	// What the caller does next in tx is planned as usual.
	batch.Queue(settingsSQL, settings(scope, planAsNeeded, true)...)
	if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, false, err
	}
	if !complete {
		return nil, false, errOutdated
	}
	return events, more, nil
}

func (r *scanner) happening(rows pgx.Rows, stage Stage) (Happening, error) {
	event, at := Happening{Position: Position{Stage: stage}}, pgtype.Timestamptz{}
	targets := []any{&event.Offset, &event.Node, &event.Contract, &event.Ordinal, &event.TransactionID, &at, &event.Template, &event.Parties}
	for _, c := range r.outputs {
		targets = append(targets, c.target())
	}
	if err := rows.Scan(targets...); err != nil {
		return event, err
	}
	event.EffectiveAt, event.Document = SpellTime(at), r.document()
	return event, nil
}

// SpellTime returns a time as documents spell it, or nil for null.
func SpellTime(at pgtype.Timestamptz) *string {
	if !at.Valid {
		return nil
	}
	return new(strings.Trim(string(appendTime(nil, at.Time.UTC())), `"`))
}

// eventOrder is the order of one stage's events.
var eventOrder = []term{{sql: `d."_offset"`, kind: catalog.Bigint}, {sql: `d."_node_id"`, kind: catalog.Integer}, {sql: `d."_contract_id"`, kind: catalog.Text}}

var itemTerm = term{sql: `d."` + contract.ItemColumn + `"`, kind: catalog.Integer}

// ordinal is the SQL for a row's Position.Ordinal.
func (b *builder) ordinal() string {
	if b.index.Shape.Items {
		return itemTerm.sql + " + 1"
	}
	return "0"
}

func (b *builder) events(scope Scope, outputs []output, request EventRequest) string {
	views := b.index.Objects.Events[stageEvents[request.Stage]]
	view := views.Rows
	if !scope.everything {
		view = views.Scoped
	}
	cells := make([]string, len(outputs))
	for i, o := range outputs {
		cells[i] = cellSQL(o.sql, o.kind)
	}
	after := request.After
	terms, position := slices.Clip(eventOrder), []*string{new(fmt.Sprint(after.Offset)), new(fmt.Sprint(after.Node)), &after.Contract}
	if b.index.Shape.Items {
		terms, position = append(terms, itemTerm), append(position, new(fmt.Sprint(after.Ordinal-1)))
	}
	terms, position = b.withTie(terms, position)
	rows := b.rowsOf(internalName(view), scope, b.eventRange(request, terms, position))
	if !b.byContract(eventOrder[2].sql) {
		terms = slices.Delete(slices.Clone(terms), 2, 3) // The offset and the node tell records apart.
	}
	with, _ := b.withAudiences()
	return fmt.Sprintf("%s SELECT d._offset, d._node_id, d._contract_id, %s, d._transaction_id, d._effective_at, d._template_fqn, d._readers, %s FROM (%s) AS d ORDER BY %s",
		with, b.ordinal(), strings.Join(cells, ", "), b.first("*", rows, terms, request.Limit+1), orderBy(terms))
}

func (b *builder) number(n int64) string { return b.bind(literal{fmt.Sprint(n), catalog.Bigint}) }

// eventRange takes request.After as a position in the order of terms.
func (b *builder) eventRange(request EventRequest, terms []term, position []*string) string {
	if request.At != nil {
		return b.eventsAt(request.At)
	}
	after := request.After
	var beyond string
	switch {
	case request.Stage < after.Stage:
		beyond = b.afterRow(terms[:2], position)
	case request.Stage > after.Stage:
		beyond = fmt.Sprintf("(d._offset, d._node_id) >= (%s, %s)", b.number(after.Offset), b.number(int64(after.Node)))
	default:
		beyond = b.afterRow(terms, position)
	}
	if isMoved(b.index, request.Stage) {
		// This is implied, and finds the latest creates of an index that has no database index on them.
		beyond += " AND d._stored_offset >= " + b.number(after.Offset)
	}
	return beyond + " AND d._offset <= " + b.number(request.Through)
}

func (b *builder) eventsAt(positions []Position) string {
	var offsets, nodes, contracts, ordinals []string
	for _, at := range positions {
		offsets, nodes, contracts = append(offsets, fmt.Sprint(at.Offset)), append(nodes, fmt.Sprint(at.Node)), append(contracts, at.Contract)
		ordinals = append(ordinals, fmt.Sprint(at.Ordinal))
	}
	o, n, c := b.bind(arrayLiteral(offsets, catalog.Bigint)), b.bind(arrayLiteral(nodes, catalog.Bigint)), b.bind(arrayLiteral(contracts, catalog.Text))
	key := "d._offset = ANY (" + o + ")"
	if b.byContract(eventOrder[2].sql) {
		key = amongContracts(c)
	}
	// IS TRUE keeps this a test of the rows that the key finds, and not a join that the planner might start from.
	return fmt.Sprintf("%s AND ((d._offset, d._node_id, d._contract_id, %s) IN (SELECT * FROM unnest(%s, %s, %s, %s))) IS TRUE",
		key, b.ordinal(), o, n, c, b.bind(arrayLiteral(ordinals, catalog.Bigint)))
}
