package feed

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
	"github.com/cindex-project/cindex/runtime/internal/pg"
)

var (
	//go:embed sql/register.sql
	registerSQL string
	//go:embed sql/retire.sql
	retireSQL string
)

// checkIndexes reports every subscription that the installed indexes cannot serve.
func checkIndexes(ctx context.Context, db pg.Querier, subscriptions []Subscription) error {
	indexes, err := catalog.All(ctx, db)
	if err != nil {
		return err
	}
	var problems []error
	for _, s := range subscriptions {
		if err := s.check(indexes); err != nil {
			problems = append(problems, fmt.Errorf("subscription %s: %w", s.Name, err))
		}
	}
	return errors.Join(problems...)
}

func (s Subscription) check(indexes []*catalog.Index) error {
	given := []Kind{Rewound}
	for _, name := range s.Indexes {
		i := slices.IndexFunc(indexes, func(index *catalog.Index) bool { return index.Name == name && index.RollupOf == "" })
		if i < 0 {
			return fmt.Errorf("no index %s is installed: check the name, or run `cindex compile` with this configuration and then `cindex migrate`", name)
		}
		given = append(given, kindsOf(indexes[i])...)
	}
	for _, kind := range s.Kinds {
		if !slices.Contains(given, kind) {
			return fmt.Errorf("its index gives %q and no %q events: change event_kinds", given[1:], kind)
		}
	}
	return nil
}

// Settings is what is stored of a subscription: no secret, and of its URL only the origin.
func (s Subscription) Settings() []byte {
	stored := map[string]any{"indexes": s.Indexes, "parties": s.Parties, "event_kinds": s.Kinds, "start": s.Start}
	if w := s.Webhook; w != nil {
		// A digest tells that the rest of the URL changed, and is too short to confirm a guess at it.
		digest := sha256.Sum256([]byte(w.URL))
		stored["webhook"] = map[string]any{
			"origin": w.Origin(), "url_digest": fmt.Sprintf("%x", digest[:2]), "rotating": !w.Previous.IsZero(), "max_attempts": w.MaxAttempts,
			"timeout": w.Timeout.String(), "min_backoff": w.MinBackoff.String(), "max_backoff": w.MaxBackoff.String(),
		}
	}
	data, _ := json.Marshal(stored) // Strings and integers always encode.
	return data
}

// Register makes these the database's subscriptions, and writes each change to the audit log.
// Retention then waits for a new webhook until Hold lets it go on.
func Register(ctx context.Context, primary *pgxpool.Pool, subscriptions []Subscription) error {
	return pgx.BeginFunc(ctx, primary, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT cindex_internal.lock_subscriptions()"); err != nil {
			return err
		}
		actor, names := audit.SQLActor(primary), []string{}
		for _, s := range subscriptions {
			names = append(names, s.Name)
			if err := s.register(ctx, tx, actor); err != nil {
				return fmt.Errorf("storing subscription %s: %w", s.Name, err)
			}
		}
		rows, _ := tx.Query(ctx, retireSQL, names) // CollectRows reports the error.
		retired, err := pgx.CollectRows(rows, pgx.RowTo[string])
		for i := 0; err == nil && i < len(retired); i++ {
			err = audit.Record(ctx, tx, audit.Entry{Actor: actor, Action: "subscription_removed", Target: retired[i]})
		}
		if err == nil {
			_, err = tx.Exec(ctx, "SELECT cindex_internal.settle_subscriptions()")
		}
		return err
	})
}

func (s Subscription) register(ctx context.Context, tx pgx.Tx, actor string) error {
	var revision int
	err := tx.QueryRow(ctx, registerSQL, s.Name, s.Indexes, s.Settings()).Scan(&revision)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return audit.Record(ctx, tx, audit.Entry{Actor: actor, Action: "subscription_set", Target: s.Name, Detail: fmt.Sprintf("revision %d: %s", revision, s.Settings())})
}

// Hold lets retention remove an index's rows up to an offset and no further, as far as one
// subscription's webhook goes. Every event up to there must be delivered or dead-lettered.
func Hold(ctx context.Context, db pg.Querier, subscription, index string, through int64) error {
	_, err := db.Exec(ctx, "UPDATE cindex_internal.holds SET through = $3 WHERE subscription = $1 AND index_name = $2 AND through <> $3", subscription, index, through)
	return err
}
