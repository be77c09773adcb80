package feed

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/catalog/audit"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

var (
	//go:embed sql/register.sql
	registerSQL string
	//go:embed sql/retire.sql
	retireSQL string
	//go:embed sql/announce.sql
	announceSQL string
	//go:embed sql/hold.sql
	holdSQL string
)

// checkIndexes reports every subscription that the installed indexes cannot serve.
func checkIndexes(ctx context.Context, db pg.Querier, subscriptions []Subscription) error {
	indexes, err := catalog.All(ctx, db)
	if err != nil {
		return err
	}
	return CheckAgainst(indexes, subscriptions)
}

// CheckAgainst is the same for some indexes, which need not be installed.
func CheckAgainst(indexes []*catalog.Index, subscriptions []Subscription) error {
	var problems []error
	for _, s := range subscriptions {
		if err := s.check(indexes); err != nil {
			problems = append(problems, fmt.Errorf("subscription %s: %w", s.Name, err))
		}
	}
	return errors.Join(problems...)
}

func (s Subscription) check(indexes []*catalog.Index) error {
	given := []Kind{Rewound, Retracted}
	for _, name := range s.Indexes {
		i := slices.IndexFunc(indexes, func(index *catalog.Index) bool { return index.Name == name })
		if i < 0 {
			return fmt.Errorf("no index %s is installed: check the name, or run `cindex compile` with this configuration and then `cindex migrate`", name)
		}
		if len(indexes[i].Events()) == 0 {
			return fmt.Errorf("the view %s has no events: it needs `per`, and no `events = false`", name)
		}
		if _, found := indexes[i].Column(s.OrderBy); s.OrderBy != "" && (!found || strings.HasPrefix(s.OrderBy, "_") && indexes[i].HoldsRecords()) {
			return fmt.Errorf("its `order_by` is %.100q, and the filter of index %s selects no such column", s.OrderBy, name)
		}
		if filter, _ := parseFilter(s.Filter); filter != nil { // Check has parsed it.
			if err := query.CheckFilter(indexes[i], filter); err != nil {
				return fmt.Errorf("its `filter` does not fit index %s: %w", name, err)
			}
		}
		given = append(given, kindsOf(indexes[i])...)
	}
	for _, kind := range s.Kinds {
		if !slices.Contains(given, kind) {
			return fmt.Errorf("its index gives %q and no %q events: change event_kinds", given[2:], kind)
		}
	}
	return nil
}

// Settings is what is stored of a subscription: no secret, and of its URL only the origin.
func (s Subscription) Settings() []byte {
	stored := map[string]any{"indexes": s.Indexes, "parties": s.Parties, "event_kinds": s.Kinds, "start": s.Start}
	if s.OrderBy != "" {
		stored["order_by"] = s.OrderBy
	}
	if s.Filter != "" {
		stored["filter"] = s.Filter
	}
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

// Register makes these the database's subscriptions, for a command: no server that is running undoes it.
// Retention then waits for a new webhook until Hold lets it go on.
func Register(ctx context.Context, primary *pgxpool.Pool, subscriptions []Subscription) error {
	return changeSubscriptions(ctx, primary, func(c change) error {
		if err := c.replace(ctx, subscriptions); err != nil {
			return err
		}
		_, err := c.tx.Exec(ctx, "SELECT cindex_internal.confirm_subscriptions()")
		return err
	})
}

// change is a transaction that changes the stored subscriptions, and writes each change to the audit log.
type change struct {
	tx    pgx.Tx
	actor string
	// started is when the server that makes it started, and nil for a command.
	started *time.Time
}

func changeSubscriptions(ctx context.Context, primary *pgxpool.Pool, apply func(change) error) error {
	return pgx.BeginFunc(ctx, primary, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT cindex_internal.lock_subscriptions()"); err != nil {
			return err
		}
		if err := apply(change{tx: tx, actor: audit.SQLActor(primary)}); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, "SELECT cindex_internal.settle_subscriptions()")
		return err
	})
}

// replace stores some subscriptions, and ends every other.
func (c change) replace(ctx context.Context, subscriptions []Subscription) error {
	if err := c.store(ctx, subscriptions); err != nil {
		return err
	}
	names := []string{}
	for _, s := range subscriptions {
		names = append(names, s.Name)
	}
	rows, _ := c.tx.Query(ctx, retireSQL, names, c.started) // CollectRows reports the error.
	retired, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for i := 0; err == nil && i < len(retired); i++ {
		err = audit.Record(ctx, c.tx, audit.Entry{Actor: c.actor, Action: "subscription_removed", Target: retired[i]})
	}
	return err
}

func (c change) store(ctx context.Context, subscriptions []Subscription) error {
	for _, s := range subscriptions {
		if err := s.CheckURL(); err != nil {
			return err
		}
		if err := s.register(ctx, c.tx, c.actor, c.started); err != nil {
			return fmt.Errorf("storing subscription %s: %w", s.Name, err)
		}
	}
	return nil
}

func (s Subscription) register(ctx context.Context, tx pgx.Tx, actor string, started *time.Time) error {
	var revision int
	err := tx.QueryRow(ctx, registerSQL, s.Name, s.feeds, s.Settings(), started).Scan(&revision)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return audit.Record(ctx, tx, audit.Entry{Actor: actor, Action: "subscription_set", Target: s.Name, Detail: fmt.Sprintf("revision %d: %s", revision, s.Settings())})
}

// Announce has retention wait for a webhook that starts from the beginning, before any server has stored it.
func (s Subscription) Announce(ctx context.Context, db pg.Querier) error {
	_, err := db.Exec(ctx, announceSQL, s.Name, s.Indexes)
	return err
}

// NeedsHistory reports whether the subscription has a webhook that starts from the beginning.
func (s Subscription) NeedsHistory() bool { return s.Webhook != nil && s.Start == FromBeginning }

// Hold lets retention remove the rows of a feed as far as one subscription's webhook has come, and no further.
// Every event up to there must be delivered, withdrawn or discarded.
func Hold(ctx context.Context, db pg.Querier, subscription, feed string, progress Progress) error {
	_, err := db.Exec(ctx, holdSQL, subscription, feed, progress.Through, progress.Corrected)
	return err
}
