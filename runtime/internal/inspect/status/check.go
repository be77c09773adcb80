package status

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// On a busy ledger an index is nearly always a little behind. So it has this long to reach where its source stood at first.
const patience, pollInterval = 10 * time.Second, 100 * time.Millisecond

//go:embed unsettled.sql
var unsettledSQL string

// Check reads the status, and names each thing that is not live and current. It waits for what a follower would soon settle.
func Check(ctx context.Context, pool *pgxpool.Pool) (report Report, problems []string, err error) {
	goals := map[string]int64{}
	for deadline := time.Now().Add(patience); ; {
		if report, err = Read(ctx, pool); err != nil {
			return report, nil, err
		}
		passing, err := unsettled(ctx, pool)
		if err != nil {
			return report, nil, err
		}
		var lasting []string
		for _, index := range report.Indexes {
			if problem := index.trouble(); problem != "" {
				lasting = append(lasting, fmt.Sprintf("index %s %s", index.Name, problem))
			} else if problem := index.behind(goals); problem != "" {
				passing = append(passing, fmt.Sprintf("index %s %s", index.Name, problem))
			}
		}
		if report.Webhooks, err = Webhooks(ctx, pool); err != nil {
			return report, nil, err
		}
		for _, w := range report.Webhooks {
			// A server that is starting may be about to take it up.
			if w.Stuck() {
				passing = append(passing, fmt.Sprintf("webhook %s is %s", w.Subscription, w.State))
			} else if w.Dead > 0 {
				lasting = append(lasting, fmt.Sprintf("webhook %s has dead letters", w.Subscription))
			}
		}
		if len(lasting) > 0 {
			return report, lasting, nil
		} else if len(passing) == 0 || time.Now().After(deadline) {
			return report, passing, nil
		}
		select {
		case <-ctx.Done():
			return report, nil, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// trouble says what keeps an index from being current, its lag aside. One that was removed is not meant to be.
func (x Index) trouble() string {
	switch {
	case x.State == catalog.Removed:
	case x.State != catalog.Live:
		return "is in state " + string(x.State)
	case x.Next != nil:
		return fmt.Sprintf("has a new version in state %s, which has not taken over", x.Next.State)
	case x.Message != "":
		return "needs attention: " + x.Message
	}
	return ""
}

// behind notes the index's goal when it first sees its lag, and says how it falls short of that.
func (x Index) behind(goals map[string]int64) string {
	if x.State == catalog.Removed {
		return ""
	}
	if x.Lag == nil || x.Offset == nil {
		return "has a lag that is not known"
	}
	if _, noted := goals[x.Name]; !noted {
		goals[x.Name] = *x.Offset + *x.Lag
	}
	if *x.Lag == 0 || *x.Offset >= goals[x.Name] {
		return ""
	}
	return fmt.Sprintf("is %d offsets behind, and has not caught up in %s: is `cindex refresh` running?", *x.Lag, patience)
}

// unsettled names what the next refresh has yet to see to. An index that is ahead of a reset source shows no lag.
func unsettled(ctx context.Context, pool *pgxpool.Pool) ([]string, error) {
	rows, _ := pool.Query(ctx, unsettledSQL)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
