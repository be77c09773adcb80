package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// seedIx is the ix of the transaction that holds a seed.
const seedIx = 0

// rows is a batch of transactions, laid out as the store's tables.
type rows struct {
	options     WriteOptions
	keys        registry
	lastEventPK int64
	// stays is set if the store has that dialect.
	stays       bool
	whereabouts map[string]*whereabouts
	// stored holds those of the batch's creates that the store already has.
	stored map[string]*held
	// activated lists those of them that were only witnessed, and now become active.
	activated []string

	transactions, exercises, archives [][]any
	events                            eventColumns
	contracts                         []*contract
	created                           map[string]*contract
}

// contract is a create, and its archive if that is in the same batch. Joining
// the two here saves updating the rows just after they are written.
type contract struct {
	*ledger.Event
	createPK, createdIx   int64
	archivePK, archivedIx *int64
	// viewsOnly means that the row of its template is stored already.
	viewsOnly    bool
	assigned     bool
	synchronizer string
}

// ledgerError is a fault in what a source said, as opposed to one of the database.
type ledgerError string

func (e ledgerError) Error() string { return string(e) }

func (r *rows) addTransaction(ix int64, tx *ledger.Transaction) error {
	// As in PQS, a reassignment has only a record time, and the transactions from before the dialect with stays have none.
	effectiveAt := pgtype.Timestamptz{Time: tx.EffectiveAt.Truncate(time.Millisecond), Valid: !tx.Reassigns()}
	r.transactions = append(r.transactions, []any{
		ix, tx.Offset, tx.ID, effectiveAt, nullIfEmpty(tx.WorkflowID), tx.PaidTrafficCost,
		pgtype.Text{String: tx.Synchronizer, Valid: r.stays && tx.Synchronizer != ""}, pgtype.Timestamptz{Time: cmp.Or(tx.RecordTime, tx.EffectiveAt), Valid: r.stays},
	})
	return r.addEvents(ix, tx)
}

func (r *rows) addEvents(ix int64, tx *ledger.Transaction) error {
	// Keys count down within a transaction, because PQS's do not follow ledger order either.
	r.lastEventPK += 2 * int64(len(tx.Events))
	nodes := map[int32]bool{}
	for i := range tx.Events {
		e := &tx.Events[i]
		if nodes[e.NodeID] && ix != seedIx {
			return ledgerError(fmt.Sprintf("two events have node_id %d", e.NodeID))
		}
		nodes[e.NodeID] = true
		offset := tx.Offset
		if ix == seedIx && e.Offset != 0 {
			offset = e.Offset
		}
		if err := r.addEvent(r.lastEventPK-2*int64(i), ix, eventID{offset, e.NodeID}, e, cmp.Or(e.Synchronizer, tx.Synchronizer)); err != nil {
			return err
		}
	}
	return nil
}

// addEvent uses the keys pk and pk-1: a consuming exercise is two events with one id.
func (r *rows) addEvent(pk, ix int64, id eventID, e *ledger.Event, synchronizer string) error {
	switch e.Kind {
	case ledger.Created, ledger.Assigned:
		return r.addCreate(&contract{Event: e, createPK: pk, createdIx: ix, synchronizer: synchronizer}, id)
	case ledger.Exercised:
		r.events.add(pk, ix, id, "exercise")
		r.exercises = append(r.exercises, []any{
			r.keys[choiceOf(e)], r.keys[choiceOwnerOf(e)], pk, ix, e.ContractID, []byte(e.Argument), []byte(e.Result),
			r.keys[packageOf(e)], list(e.Controllers), max(e.LastDescendant, e.NodeID), list(e.Witnesses),
		})
	}
	if e.Archives() || e.Kind == ledger.Unassigned && (!e.Late || r.staysBefore(e)) {
		r.events.add(pk-1, ix, id, "archive")
		r.addEnd(pk-1, ix, e, synchronizer)
	}
	return nil
}

// addEnd adds an archive or an unassignment. Where a contract can have several stays, the store finds the one that ends.
func (r *rows) addEnd(pk, ix int64, e *ledger.Event, synchronizer string) {
	if known := r.whereabouts[e.ContractID]; known != nil {
		known.archived = known.archived || e.Archives()
		known.leave(synchronizer)
	}
	switch c := r.created[e.ContractID]; {
	case c == nil || r.stays && (c.createdIx != ix || !e.Archives()):
		r.archives = append(r.archives, []any{r.keys[templateOf(e)], e.ContractID, pk, ix, !e.Archives(), nullIfEmpty(synchronizer), e.ReassignmentCounter})
		if stored := r.stored[e.ContractID]; stored != nil {
			stored.archived = stored.archived || e.Archives()
		}
	case c.archivedIx == nil:
		c.archivePK, c.archivedIx = &pk, &ix
	}
}

// contractRows gives each contract a row for its template and one for each view.
func (r *rows) contractRows() (all [][]any) {
	for _, c := range r.contracts {
		packagePK := r.keys[packageOf(c.Event)]
		divulged := c.WitnessedOnly() || c.archivedIx != nil && *c.archivedIx == c.createdIx
		add := func(tpe registration, payload, key []byte) {
			all = append(all, []any{
				r.keys[tpe], c.createPK, c.createdIx, c.archivePK, c.archivedIx, c.ContractID, payload, key, c.Metadata, packagePK,
				list(c.Signatories), list(c.Observers), list(c.Witnesses), divulged, nullIfEmpty(c.CreationPackageID), c.KeyHash,
				c.assigned, nullIfEmpty(c.synchronizer), c.ReassignmentCounter, pgtype.Timestamptz{Time: c.CreatedAt.Truncate(time.Millisecond), Valid: c.assigned && !c.CreatedAt.IsZero()},
			})
		}
		if !c.viewsOnly {
			add(templateOf(c.Event), c.Payload, present(c.Key))
		}
		for _, view := range c.Views {
			if present(view.Value) != nil {
				add(interfaceOf(c.Event, view.Interface), view.Value, nil)
			}
		}
	}
	return all
}

func (r *rows) copyInto(ctx context.Context, tx pgx.Tx) error {
	if err := r.noteRevisions(ctx, tx); err != nil {
		return err
	}
	if err := r.dropWitnessed(ctx, tx); err != nil {
		return err
	}
	for _, table := range []struct {
		name, columns string
		rows          [][]any
	}{
		{"__transactions", "ix offset transaction_id effective_at workflow_id paid_traffic_cost domain_id record_time", r.transactions},
		{"__contracts", `tpe_pk create_event_pk created_at_ix archive_event_pk archived_at_ix contract_id payload contract_key
			metadata package_pk signatories observers witnesses divulged_only creation_package_id contract_key_hash
			assigned synchronizer_id reassignment_counter created_at`, r.contractRows()},
		{"__exercises", `tpe_pk contract_tpe_pk exercise_event_pk exercised_at_ix contract_id argument result
			package_pk controllers last_descendant_node_id witnesses`, r.exercises},
		{"__tmp_archived_contracts", "tpe_pk contract_id archive_event_pk archived_at_ix unassigned synchronizer_id reassignment_counter", r.archives},
	} {
		if len(table.rows) == 0 {
			continue
		}
		_, err := tx.CopyFrom(ctx, pgx.Identifier{table.name}, strings.Fields(table.columns), pgx.CopyFromRows(table.rows))
		if err != nil {
			return err
		}
	}
	return r.events.insert(ctx, tx)
}

// newRows starts a batch, and looks up which of its contracts are stored already.
func (w *Writer) newRows(ctx context.Context, tx pgx.Tx, head Head, transactions []ledger.Transaction) (*rows, error) {
	r := &rows{
		options: w.options, keys: w.keys, lastEventPK: head.eventPK, stays: head.dialect == DialectStays,
		created: map[string]*contract{}, stored: map[string]*held{}, whereabouts: map[string]*whereabouts{},
	}
	return r, r.findStored(ctx, tx, transactions)
}

// list keeps an absent party list from becoming SQL NULL.
func list(parties []string) []string {
	if parties == nil {
		return []string{}
	}
	return parties
}

func nullIfEmpty(text string) pgtype.Text { return pgtype.Text{String: text, Valid: text != ""} }

// present turns JSON null into SQL NULL.
func present(value json.RawMessage) []byte {
	if string(value) == "null" {
		return nil
	}
	return value
}
