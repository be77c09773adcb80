package webhook

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const discardSQL = "SELECT cindex_internal.discard_deliveries($1, $2, $3)"

var errNotDead = errors.New("nothing was discarded, because an id is not that of a dead letter: `cindex deliveries list --state dead` lists them")

// Discard deletes dead letters, all or none, and returns how many. Their events stay in the feed.
func Discard(ctx context.Context, pool *pgxpool.Pool, actor string, ids []int64) (int, error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		var discarded int
		err := tx.QueryRow(ctx, discardSQL, ids, nil, actor).Scan(&discarded)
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

// DiscardAll deletes every dead letter of a webhook, even one that is no longer configured, and returns how many.
func DiscardAll(ctx context.Context, pool *pgxpool.Pool, actor, subscription string) (discarded int, err error) {
	if _, err := readBacklog(ctx, pool, subscription); err != nil {
		return 0, err
	}
	err = pool.QueryRow(ctx, discardSQL, nil, subscription, actor).Scan(&discarded)
	return discarded, err
}
