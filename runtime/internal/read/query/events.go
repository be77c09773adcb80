package query

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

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
	// Parties, unless nil, narrows the scope to these.
	Parties []string
	// The events lie after After and at offsets up to Through.
	After   Position
	Through int64
	// At, unless nil, asks for exactly these events in place of a range.
	At    []Position
	Limit int
}

// Within returns the part of the scope that it has through the given parties.
func (s Scope) Within(parties []string) Scope {
	if s.everything {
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

// Events reads events in order, within scope. The index must have been read in tx, which
// must keep one snapshot. More is set when the limit or the size of a page cut them short.
func Events(ctx context.Context, tx pgx.Tx, scope Scope, index *catalog.Index, request EventRequest) (events []Happening, more bool, err error) {
	if index.Public {
		scope = Everything()
	}
	if request.Parties != nil {
		scope = scope.Within(request.Parties)
	}
	b := &builder{index: index}
	outputs, err := b.outputs(nil)
	if err != nil {
		return nil, false, err
	}
	sql := b.events(scope, outputs, request)
	var batch pgx.Batch
	batch.Queue(settingsSQL, settings(scope, planEachTime, true)...)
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
	if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, false, explain(err, index.Name, Request{})
	}
	return events, more, nil
}

func (r *scanner) happening(rows pgx.Rows, stage Stage) (Happening, error) {
	event, at := Happening{Position: Position{Stage: stage}}, &cell{kind: catalog.Time}
	targets := []any{&event.Offset, &event.Node, &event.Contract, &event.TransactionID, at.target(), &event.Template, &event.Parties}
	for _, c := range r.outputs {
		targets = append(targets, c.target())
	}
	if err := rows.Scan(targets...); err != nil {
		return event, err
	}
	if !at.null() {
		event.EffectiveAt = new(strings.Trim(string(at.appendJSON(nil)), `"`))
	}
	event.Document = r.document()
	return event, nil
}

func (b *builder) events(scope Scope, outputs []output, request EventRequest) string {
	views := b.index.Objects.Events[stageEvents[request.Stage]]
	view, readers := views.Rows, "true"
	if !scope.everything {
		view, readers = views.Scoped, b.maySee(scope)
	}
	cells := make([]string, len(outputs))
	for i, o := range outputs {
		cells[i] = cellSQL(o.sql, o.kind)
	}
	return fmt.Sprintf("SELECT d._offset, d._node_id, d._contract_id, d._transaction_id, d._effective_at, d._template_fqn, d._readers, %s "+
		"FROM %s AS d WHERE d._generation = %d AND %s AND %s ORDER BY d._offset, d._node_id, d._contract_id LIMIT %s",
		strings.Join(cells, ", "), internalName(view), b.index.Generation, readers, b.eventRange(request), b.number(int64(request.Limit)+1))
}

func (b *builder) number(n int64) string { return b.bind(literal{fmt.Sprint(n), catalog.Bigint}) }

func (b *builder) eventRange(request EventRequest) string {
	if request.At != nil {
		var offsets, nodes, contracts []string
		for _, at := range request.At {
			offsets, nodes, contracts = append(offsets, fmt.Sprint(at.Offset)), append(nodes, fmt.Sprint(at.Node)), append(contracts, at.Contract)
		}
		o, n, c := b.bind(arrayLiteral(offsets, catalog.Bigint)), b.bind(arrayLiteral(nodes, catalog.Bigint)), b.bind(arrayLiteral(contracts, catalog.Text))
		return fmt.Sprintf("d._offset = ANY (%s) AND d._contract_id = ANY (%[3]s) AND "+
			"(d._offset, d._node_id, d._contract_id) IN (SELECT * FROM unnest(%[1]s, %[2]s, %[3]s))", o, n, c)
	}
	after := request.After
	offset, node := b.number(after.Offset), b.number(int64(after.Node))
	var beyond string
	switch {
	case request.Stage < after.Stage:
		beyond = fmt.Sprintf("(d._offset, d._node_id) > (%s, %s)", offset, node)
	case request.Stage > after.Stage:
		beyond = fmt.Sprintf("(d._offset, d._node_id) >= (%s, %s)", offset, node)
	default:
		beyond = fmt.Sprintf("(d._offset, d._node_id, d._contract_id) > (%s, %s, %s)", offset, node, b.bind(literal{after.Contract, catalog.Text}))
	}
	if request.Stage == Created && b.index.Shape.EndedBy != "" {
		// This is implied, and finds the latest creates of an index that has no database index on them.
		beyond += " AND d._stored_offset >= " + offset
	}
	return beyond + " AND d._offset <= " + b.number(request.Through)
}
