package synthetic

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const (
	defaultRate = 10
	// minimumRate keeps the wait between two transactions within a Duration.
	minimumRate = 1e-6
	step        = 1250 * time.Millisecond
)

// epoch is where reproducible time starts.
var epoch = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// Options says how much of a synthetic ledger to write, and how fast.
type Options struct {
	// Seed decides the contents, together with what the store already holds.
	Seed uint64
	// Transactions or Records is the size. Records counts events, and is
	// rounded up to a whole transaction.
	Transactions, Records int
	// Rate is in transactions a second, each effective when it is written.
	// 0 writes them at once.
	Rate float64
	// Follow writes the size, if any, at once, and then goes on at Rate (by
	// default 10) until the context ends.
	Follow bool
	// Span spreads a bulk load's effective times over this long, ending now.
	// With 0 they are reproducible, and start on 1 January 2026.
	Span time.Duration
	// Exchange makes a third of the transactions those of an order book.
	Exchange bool
}

// Validate reports options that contradict each other or make no sense.
func (o Options) Validate() error {
	switch {
	case o.Transactions < 0 || o.Records < 0 || o.Span < 0:
		return errors.New("the size and span of a synthetic ledger cannot be negative")
	case o.Rate != 0 && o.Rate < minimumRate || math.IsNaN(o.Rate):
		return errors.New("the rate of a synthetic ledger must be 0, or at least 0.000001 transactions a second")
	case o.Transactions > 0 && o.Records > 0:
		return errors.New("give a synthetic ledger a number of transactions or of records, not both")
	case o.Transactions == 0 && o.Records == 0 && !o.Follow:
		return errors.New("give a synthetic ledger a number of transactions or of records, or follow it")
	}
	return nil
}

// progress is the part of the requested size that has been generated.
func (o Options) progress(transactions, records int) float64 {
	switch {
	case o.Records > 0:
		return float64(records) / float64(o.Records)
	case o.Transactions > 0:
		return float64(transactions) / float64(o.Transactions)
	}
	return 1
}

// clock gives a transaction its time, from its number and the progress before it.
type clock func(number int, progress float64) time.Time

// Stream generates the requested size and then, when following, goes on live.
// The time last is that of the ledger's previous transaction, or zero.
func (g *Generator) Stream(ctx context.Context, o Options, last time.Time) ledger.Stream {
	return func(yield func(ledger.Transaction, error) bool) {
		next := bulkClock(o, last)
		if o.Rate > 0 && !o.Follow {
			next = liveClock(ctx, o.Rate)
		}
		for n, records := 0, 0; o.progress(n, records) < 1; n++ {
			tx := g.Next(next(n, o.progress(n, records)))
			records += len(tx.Events)
			pace.Report(ctx, "transactions", int64(n+1), o.progress(n+1, records))
			if ctx.Err() != nil || !yield(tx, nil) {
				return
			}
		}
		next = liveClock(ctx, cmp.Or(o.Rate, defaultRate))
		for n := 0; o.Follow; n++ {
			if tx := g.Next(next(n, 0)); ctx.Err() != nil || !yield(tx, nil) {
				return
			}
		}
	}
}

func bulkClock(o Options, last time.Time) clock {
	if o.Span == 0 {
		start := later(epoch, last)
		return func(n int, _ float64) time.Time { return start.Add(time.Duration(n+1) * step) }
	}
	end := later(time.Now(), last)
	span := end.Sub(later(end.Add(-o.Span), last))
	return func(n int, progress float64) time.Time {
		if o.Transactions > 0 {
			progress = o.progress(n+1, 0)
		}
		return end.Add(-time.Duration(float64(span) * (1 - progress)))
	}
}

// liveClock waits until each transaction is due.
func liveClock(ctx context.Context, rate float64) clock {
	start := time.Now()
	return func(n int, _ float64) time.Time {
		pace.Wait(ctx, time.Until(start.Add(time.Duration(float64(n)/rate*float64(time.Second)))))
		return time.Now()
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
