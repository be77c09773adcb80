package feed

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

// InForce reports whether the database holds the subscription with these very settings.
// It does not once another server has changed or ended it.
func (s Subscription) InForce(ctx context.Context, db pg.Querier) (inForce bool, err error) {
	err = db.QueryRow(ctx, "SELECT cindex_internal.in_force($1, $2)", s.Name, s.Settings()).Scan(&inForce)
	return inForce, err
}

// refuseEnded lets one that was never stored pass, since commands and read-only servers store none.
func refuseEnded(ctx context.Context, tx pgx.Tx, names []string) error {
	if len(names) == 0 {
		return nil
	}
	var ended string
	err := tx.QueryRow(ctx, "SELECT name FROM cindex_internal.subscriptions WHERE name = ANY ($1) AND settings IS NULL ORDER BY name", names).Scan(&ended)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil
	case err != nil:
		return err
	}
	return refuse(UnknownSubscription, "subscription %s was ended by a configuration that lacks it: `cindex subscriptions --store` with one that has it brings it back", ended)
}
