package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// What an operation on deliveries can be refused for.
var (
	ErrNoDelivery   = errors.New("there is no such delivery")
	ErrNotRetriable = errors.New("only a dead letter, or a delivery that is waiting after a failure, can be retried, " +
		"and not a retraction or a rewind that would undo events which have gone out since")
	ErrNoWebhook      = errors.New("no server has delivered to a webhook for that subscription")
	ErrUnknownState   = errors.New("state must be pending, delivered, dead or withdrawn")
	ErrNotInForce     = errors.New("the subscription is stored with other settings than these: use a server or a configuration that has the latest")
	ErrCorrectionsDue = errors.New("the webhook has yet to queue a rewind or a correction: let a server run, and try again")
	ErrQueueFull      = errors.New("the webhook's queue is full: try again when it has drained")
)

// Delivery is one event on its way to one webhook.
type Delivery struct {
	ID            int64      `json:"id"`
	Subscription  string     `json:"subscription"`
	EventID       string     `json:"event_id"`
	Kind          string     `json:"kind"`
	Offset        int64      `json:"offset"`
	ContractID    *string    `json:"contract_id"`
	State         string     `json:"state"`
	Replay        bool       `json:"replay"`
	QueuedAt      time.Time  `json:"queued_at"`
	NextAttemptAt *time.Time `json:"next_attempt_at"`
	Attempts      []Attempt  `json:"attempts"`
}

// Selection picks deliveries. A zero field picks all, but for Limit.
type Selection struct {
	Subscription, State string
	// Before is the last id of the page before.
	Before int64
	Limit  int

	from int64
}

// ScopeOf returns whose deliveries a caller may list and retry. An operator has all, since a delivery holds no document and names no party.
func ScopeOf(caller query.Caller) query.Scope {
	if caller.Operator {
		return query.Everything()
	}
	return caller.Scope
}

// List returns the deliveries whose events one of the scope's parties reads, newest first.
func List(ctx context.Context, db pg.Querier, scope query.Scope, s Selection) ([]Delivery, error) {
	if !slices.Contains([]string{"", pending, delivered, dead, withdrawn}, s.State) {
		return nil, ErrUnknownState
	}
	parties, _ := scope.Lists()
	rows, _ := db.Query(ctx, statement("list"), pgx.QueryExecModeCacheDescribe,
		scope.IsEverything(), parties, cmp.Or(s.Before, math.MaxInt64)-1, s.from, s.Subscription, s.State, s.Limit)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (Delivery, error) {
		d, err := pgx.RowToStructByPos[Delivery](row)
		if d.QueuedAt = d.QueuedAt.UTC(); d.NextAttemptAt != nil {
			d.NextAttemptAt = new(d.NextAttemptAt.UTC())
		}
		for i := range d.Attempts {
			d.Attempts[i].At = d.Attempts[i].At.UTC()
		}
		return d, err
	})
}

// Retry sends a failed delivery again. An operator may retry any; to others, one outside their scope does not exist.
func Retry(ctx context.Context, pool *pgxpool.Pool, caller query.Caller, id int64) error {
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		found, err := List(ctx, tx, ScopeOf(caller), Selection{Before: id + 1, from: id, Limit: 1})
		if err != nil || len(found) == 0 {
			return cmp.Or(err, ErrNoDelivery)
		}
		entry := audit.Entry{Actor: caller.Subject, Action: "retry", Target: found[0].Subscription, Detail: fmt.Sprint("delivery ", id)}
		if err := audit.Record(ctx, tx, entry); err != nil {
			return err
		}
		var retried bool
		if err := tx.QueryRow(ctx, "SELECT cindex_internal.retry_delivery($1)", id).Scan(&retried); err != nil || !retried {
			return cmp.Or(err, ErrNotRetriable)
		}
		return nil
	})
}

// Status is how the webhook of a subscription stands.
type Status = status.Webhook
