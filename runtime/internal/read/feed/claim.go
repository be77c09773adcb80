package feed

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/pg"
)

const (
	// RenewEvery is how often a server must call Renew. After ten seconds with no call it counts as gone.
	RenewEvery = 2 * time.Second
	// steadyFor is how long a server must itself have been renewing before it takes another for gone.
	// After an outage of the database, every server looks so.
	steadyFor = 3 * RenewEvery
)

// Claim is a running server's say in the stored subscriptions. Those of the latest server that still runs are in force.
type Claim struct {
	primary       *pgxpool.Pool
	subscriptions []Subscription
	// started is by the database's clock.
	started              time.Time
	renewed, steadySince time.Time
}

// NewClaim makes these the database's subscriptions, for a server that starts.
func NewClaim(ctx context.Context, primary *pgxpool.Pool, subscriptions []Subscription) (*Claim, error) {
	claim := &Claim{primary: primary, subscriptions: subscriptions}
	return claim, changeSubscriptions(ctx, primary, func(c change) error {
		if err := c.tx.QueryRow(ctx, "SELECT clock_timestamp()").Scan(&claim.started); err != nil {
			return err
		}
		c.started = &claim.started
		if err := c.replace(ctx, subscriptions); err != nil {
			return err
		}
		_, err := claim.renew(ctx, c.tx)
		return err
	})
}

// Renew tells the database that the server runs. It stores again, and returns, the
// subscriptions that another server had changed or ended, if that one has gone.
func (claim *Claim) Renew(ctx context.Context) (restored []Subscription, err error) {
	abandoned, err := claim.renew(ctx, claim.primary)
	if err != nil {
		return nil, err
	}
	if time.Since(claim.renewed) > steadyFor {
		claim.steadySince = time.Now()
	}
	if claim.renewed = time.Now(); len(abandoned) == 0 || time.Since(claim.steadySince) < steadyFor {
		return nil, nil
	}
	indexes, err := catalog.All(ctx, claim.primary)
	if err != nil {
		return nil, err
	}
	// A migration may have taken away what the older settings need.
	unfit := func(s Subscription) bool { return s.check(indexes) != nil }
	if len(slices.DeleteFunc(abandoned, unfit)) == 0 {
		return nil, nil
	}
	err = changeSubscriptions(ctx, claim.primary, func(c change) error {
		if abandoned, err = claim.renew(ctx, c.tx); err != nil {
			return err
		}
		c.started, restored = &claim.started, slices.DeleteFunc(abandoned, unfit)
		return c.store(ctx, restored)
	})
	if err != nil {
		return nil, err
	}
	return restored, nil
}

func (claim *Claim) renew(ctx context.Context, db pg.Querier) (abandoned []Subscription, err error) {
	settings := map[string]json.RawMessage{}
	for _, s := range claim.subscriptions {
		settings[s.Name] = s.Settings()
	}
	var names []string
	err = db.QueryRow(ctx, "SELECT cindex_internal.renew_claim($1, $2)", settings, claim.started).Scan(&names)
	return slices.DeleteFunc(slices.Clone(claim.subscriptions), func(s Subscription) bool { return !slices.Contains(names, s.Name) }), err
}
