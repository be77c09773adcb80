package webhook

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// Operator works on every delivery, for a command. The audit log names it by its database role.
type Operator struct {
	pool   *pgxpool.Pool
	caller query.Caller
}

// NewOperator returns the operator of the deliveries in pool's database.
func NewOperator(pool *pgxpool.Pool) Operator {
	return Operator{pool, query.Caller{Subject: audit.SQLActor(pool), Scope: query.Everything(), Operator: true}}
}

// Deliveries lists deliveries, newest first.
func (o Operator) Deliveries(ctx context.Context, selection Selection) ([]Delivery, error) {
	if err := pg.CheckCatalog(ctx, o.pool); err != nil {
		return nil, err
	}
	return List(ctx, o.pool, o.caller.Scope, selection)
}

// Webhooks reports on each webhook that the database knows of.
func (o Operator) Webhooks(ctx context.Context) ([]Status, error) {
	if err := pg.CheckCatalog(ctx, o.pool); err != nil {
		return nil, err
	}
	return status.Webhooks(ctx, o.pool)
}

// RetryDelivery sends a dead letter again, or ends the wait of a delivery that has failed.
func (o Operator) RetryDelivery(ctx context.Context, id int64) error {
	if err := pg.CheckCatalog(ctx, o.pool); err != nil {
		return err
	}
	if err := Retry(ctx, o.pool, o.caller, id); err != nil {
		return fmt.Errorf("delivery %d: %w", id, err)
	}
	return nil
}

// GiveUpDelivery makes a pending delivery a dead letter, so that those behind it go on.
func (o Operator) GiveUpDelivery(ctx context.Context, id int64) error {
	if err := pg.CheckCatalog(ctx, o.pool); err != nil {
		return err
	}
	var done bool
	if err := o.pool.QueryRow(ctx, "SELECT cindex_internal.give_up_delivery($1, $2)", id, o.caller.Subject).Scan(&done); err != nil || done {
		return err
	}
	return fmt.Errorf("delivery %d is not pending: `cindex deliveries list --state pending` lists those that are", id)
}

// ReplayToWebhook queues the events of a range once more, and returns how many.
func (o Operator) ReplayToWebhook(ctx context.Context, events *feed.Feed, r Range) (int, error) {
	return Replay(ctx, o.pool, events, o.caller, r)
}

// EnableWebhook lets a webhook that answered 410 or 429 have requests again.
func (o Operator) EnableWebhook(ctx context.Context, subscription string) error {
	if err := pg.CheckCatalog(ctx, o.pool); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, o.pool, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, "UPDATE cindex_internal.webhooks SET disabled_at = NULL, paused_until = NULL WHERE subscription = $1", subscription)
		if err != nil || tag.RowsAffected() == 0 {
			return cmp.Or(err, ErrNoWebhook)
		}
		if _, err := tx.Exec(ctx, statement("resume"), subscription); err != nil {
			return err
		}
		return audit.Record(ctx, tx, audit.Entry{Actor: o.caller.Subject, Action: "webhook enabled", Target: subscription})
	})
}
