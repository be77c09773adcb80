package store

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

//go:embed sql/held.sql
var heldSQL string

// held is what the store has of a contract that a batch creates.
type held struct {
	// types are the keys of its template and views.
	types               []int64
	witnessed, archived bool
}

// findStored looks up which of the transactions' creates the store has already.
func (r *rows) findStored(ctx context.Context, tx pgx.Tx, transactions []ledger.Transaction) error {
	byTemplate := map[int64][]string{}
	for _, transaction := range transactions {
		for i := range transaction.Events {
			if e := &transaction.Events[i]; e.Begins() || e.Late {
				key := r.keys[templateOf(e)]
				byTemplate[key] = append(byTemplate[key], e.ContractID)
			}
		}
	}
	var lookups pgx.Batch
	for key, ids := range byTemplate {
		lookups.Queue("SELECT __stored_contracts($1, $2)", key, ids).Query(func(found pgx.Rows) error {
			var id string
			_, err := pgx.ForEachRow(found, []any{&id}, func() error {
				r.stored[id] = &held{}
				return nil
			})
			return err
		})
	}
	if err := tx.SendBatch(ctx, &lookups).Close(); err != nil || len(r.stored) == 0 {
		return err
	}
	var id string
	var key int64
	var witnessed, open, assigned, unassigned bool
	var place stay
	found, _ := tx.Query(ctx, heldSQL, slices.Collect(maps.Keys(r.stored))) // ForEachRow returns the error.
	_, err := pgx.ForEachRow(found, []any{&id, &key, &witnessed, &open, &assigned, &unassigned, &place.synchronizer, &place.counter}, func() error {
		known := r.whereaboutsOf(id)
		known.created, known.whole, known.archived = known.created || !assigned, known.whole || !witnessed, known.archived || !open && !unassigned
		if open && !witnessed {
			known.open = append(known.open, place)
		}
		*r.stored[id] = held{append(r.stored[id].types, key), !known.whole, known.archived}
		return nil
	})
	return err
}

// byWitnessed sets apart the creates of contracts that the store has as only witnessed.
func (r *rows) byWitnessed(creates []ledger.Event) (others, witnessed []ledger.Event) {
	for _, create := range creates {
		if stored := r.stored[create.ContractID]; stored != nil && stored.witnessed {
			witnessed = append(witnessed, create)
		} else {
			others = append(others, create)
		}
	}
	return others, witnessed
}

// addCreate adds a contract. Shown again, it adds only what is new: that it is now active, or more views.
func (r *rows) addCreate(c *contract, id eventID) error {
	earlier, stored := r.created[c.ContractID], r.stored[c.ContractID]
	switch {
	case r.beginsStay(c):
		c.assigned = c.Kind == ledger.Assigned || c.Late
	case earlier == nil && stored == nil:
	case !r.options.Repeats:
		return ledgerError(fmt.Sprintf("contract %s is created twice", c.ContractID))
	case c.WitnessedOnly():
		return nil
	case earlier != nil:
		if !earlier.WitnessedOnly() || earlier.archivedIx != nil {
			return nil
		}
		r.contracts = slices.DeleteFunc(r.contracts, func(other *contract) bool { return other == earlier })
	case stored.archived:
		return nil
	case stored.witnessed:
		r.activated = append(r.activated, c.ContractID)
	default:
		r.addViews(c, id, stored)
		return nil
	}
	r.events.add(c.createPK, c.createdIx, id, "create")
	r.whereaboutsOf(c.ContractID).begin(stay{c.synchronizer, c.ReassignmentCounter}, c.assigned, c.WitnessedOnly())
	r.created[c.ContractID], r.contracts = c, append(r.contracts, c)
	return nil
}

// addViews leaves the contract out of r.created, so that an archive in this batch reaches the stored rows too.
func (r *rows) addViews(c *contract, id eventID, stored *held) {
	narrowed := *c.Event
	narrowed.Views = nil
	for _, view := range c.Views {
		if key := r.keys[interfaceOf(c.Event, view.Interface)]; present(view.Value) != nil && !slices.Contains(stored.types, key) {
			narrowed.Views, stored.types = append(narrowed.Views, view), append(stored.types, key)
		}
	}
	if narrowed.Views != nil {
		c.Event, c.viewsOnly = &narrowed, true
		r.events.add(c.createPK, c.createdIx, id, "create")
		r.contracts = append(r.contracts, c)
	}
}

// dropWitnessed removes the witnessed creates that active ones replace. Readers count on one row for a contract and type.
func (r *rows) dropWitnessed(ctx context.Context, tx pgx.Tx) error {
	if len(r.activated) == 0 {
		return nil
	}
	_, err := tx.Exec(ctx, "DELETE FROM __contracts WHERE contract_id = ANY ($1)", r.activated)
	return err
}
