package refresh

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Check returns the error with which Run would refuse to begin.
func Check(ctx context.Context, pool *pgxpool.Pool, bindParameters func(context.Context) error, options Options) error {
	return (&run{Options: options.withDefaults(), pool: pool}).begin(ctx, bindParameters)
}
