package webhook

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

const discardSQL = "SELECT cindex_internal.discard_deliveries($1, $2, $3)"

var errNotDead = errors.New("nothing was discarded, because an id is not that of a dead letter: `cindex deliveries list --state dead` lists them")

// DiscardDeliveries deletes dead letters, all or none, and returns how many. Their events stay in the feed.
func (o Operator) DiscardDeliveries(ctx context.Context, ids ...int64) (int, error) {
	if err := pg.CheckCatalog(ctx, o.pool); err != nil {
		return 0, err
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	err := pgx.BeginFunc(ctx, o.pool, func(tx pgx.Tx) error {
		var discarded int
		err := tx.QueryRow(ctx, discardSQL, ids, nil, o.caller.Subject).Scan(&discarded)
		if err == nil && discarded < len(ids) {
			return errNotDead
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return len(ids), nil
}

// DiscardDeadLetters deletes every dead letter of a webhook, even one that is no longer configured, and returns how many.
func (o Operator) DiscardDeadLetters(ctx context.Context, subscription string) (discarded int, err error) {
	if err := pg.CheckCatalog(ctx, o.pool); err != nil {
		return 0, err
	}
	if _, err := readBacklog(ctx, o.pool, subscription); err != nil {
		return 0, err
	}
	err = o.pool.QueryRow(ctx, discardSQL, nil, subscription, o.caller.Subject).Scan(&discarded)
	return discarded, err
}
