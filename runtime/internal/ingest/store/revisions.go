package store

import (
	"context"
	_ "embed"
	"slices"

	"github.com/jackc/pgx/v5"
)

//go:embed sql/revisions.sql
var revisionsSQL string

// noteRevisions tells readers which stored records the batch changes. It must run before the batch is written.
func (r *rows) noteRevisions(ctx context.Context, tx pgx.Tx) error {
	var ids []string
	var types, ixs []int64
	for _, c := range r.contracts {
		stored := r.stored[c.ContractID]
		if stored == nil && (!c.Late || c.assigned) {
			continue
		}
		add := func(tpe registration) {
			// One more stay changes no earlier record, unless it brings a new view.
			if !c.assigned || !slices.Contains(stored.types, r.keys[tpe]) {
				ids, types, ixs = append(ids, c.ContractID), append(types, r.keys[tpe]), append(ixs, c.createdIx)
			}
		}
		if !c.viewsOnly {
			add(templateOf(c.Event))
		}
		for _, view := range c.Views {
			if present(view.Value) != nil {
				add(interfaceOf(c.Event, view.Interface))
			}
		}
	}
	if ids == nil {
		return nil
	}
	_, err := tx.Exec(ctx, revisionsSQL, ids, types, ixs)
	return err
}
