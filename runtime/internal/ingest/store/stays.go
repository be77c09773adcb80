package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// A stay is a contract's time on one synchronizer. That is empty where it is not known.
type stay struct {
	synchronizer string
	counter      int64
}

// whereabouts is what the store, and the batch so far, have of a contract's stays.
type whereabouts struct {
	open []stay
	// created is set once its create was seen, and whole once one stay was more than witnessed.
	created, whole, archived bool
}

// expectReassignments gives the store the dialect with stays before its first reassignment. Until then it has the cheaper one.
func (w *Writer) expectReassignments(ctx context.Context, transactions []ledger.Transaction) error {
	if w.stays || !slices.ContainsFunc(transactions, func(tx ledger.Transaction) bool { return tx.Reassigns() }) {
		return nil
	}
	err := w.store.exclusively(ctx, func(tx pgx.Tx) error {
		head, err := scanHead(tx.QueryRow(ctx, headSQL))
		if err != nil || head.dialect == DialectStays {
			return err
		}
		return become(ctx, tx, variant{dialect: DialectStays})
	})
	w.stays = err == nil
	return err
}

// beginsStay reports whether an assignment, or a create of a contract that is known, is news. A list of active contracts can repeat an open stay.
func (r *rows) beginsStay(c *contract) bool {
	known := r.whereabouts[c.ContractID]
	switch {
	case !r.stays || c.WitnessedOnly():
		return false
	case known == nil:
		return c.Kind == ledger.Assigned
	case !c.Late && c.createdIx != seedIx:
		return c.Kind == ledger.Assigned || !known.created
	}
	return !known.archived && (known.whole || c.Kind == ledger.Assigned) && !slices.ContainsFunc(known.open, func(s stay) bool {
		return s.synchronizer == "" || s.synchronizer == c.synchronizer || s.counter == c.ReassignmentCounter
	})
}

// staysBefore reports whether an unassignment's contract is still on a synchronizer where it was before that.
func (r *rows) staysBefore(e *ledger.Event) bool {
	known := r.whereabouts[e.ContractID]
	return known != nil && slices.ContainsFunc(known.open, func(s stay) bool { return s.counter < e.ReassignmentCounter })
}

func (r *rows) whereaboutsOf(id string) *whereabouts {
	if r.whereabouts[id] == nil {
		r.whereabouts[id] = &whereabouts{}
	}
	return r.whereabouts[id]
}

func (w *whereabouts) begin(s stay, assigned, witnessed bool) {
	if w.created, w.whole = w.created || !assigned, w.whole || !witnessed; !witnessed {
		w.open = append(w.open, s)
	}
}

func (w *whereabouts) leave(synchronizer string) {
	w.open = slices.DeleteFunc(w.open, func(s stay) bool { return s.synchronizer == "" || s.synchronizer == synchronizer })
}
