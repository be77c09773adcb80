package pqs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
)

const (
	// spanSize is how many transactions one snapshot of the source gives.
	spanSize = 5000
	// recent is how many of the last transactions are compared in each step with a PQS that does not say when it prunes.
	recent = 1000
)

var (
	// errChanged means that PQS's history changed between two snapshots. The next step looks again.
	errChanged = errors.New("PQS was reset or pruned while it was read")
	// errDiffers means that the copy is not PQS's, though nothing else showed a change.
	errDiffers = errors.New("PQS holds other records than were copied")
)

// within runs work on a snapshot that has a given history.
func (c *copier) within(ctx context.Context, h history, work func(*look) error) error {
	return c.source.read(ctx, h.Last, func(l *look) error {
		if l.history != h || l.dialect != c.dialect || l.types != c.types {
			return errChanged
		}
		return work(l)
	})
}

// extend appends the next span of transactions.
func (c *copier) extend(ctx context.Context) error {
	return c.change(ctx, func(change store.Change, next *checkpoint, stored *store.Result) error {
		return c.within(ctx, next.history, func(l *look) error {
			s, err := l.next(ctx, l.Last+1, l.latest)
			if err != nil {
				return err
			}
			if s.Count == 0 {
				return errChanged
			}
			if err := c.checkUnmarked(ctx, change, l, s); err != nil {
				return err
			}
			if err := l.moveTo(ctx, s.Last); err != nil {
				return err
			}
			for _, p := range c.parts {
				copied, err := p.load(ctx, change, l, p.table, s)
				if err == nil && p.table == store.Contracts {
					_, err = p.load(ctx, change, l, store.Ends, s)
				}
				if err != nil {
					return err
				}
				count(stored, p, copied)
			}
			next.history = l.history
			return change.Publish(ctx, l.Pruned)
		})
	})
}

func count(stored *store.Result, p part, copied int64) {
	if p.table == store.Transactions {
		stored.Transactions += int(copied)
	} else {
		stored.Events += int(copied)
	}
}

// checkUnmarked looks for the traces of a prune of PQS 3.4 that has reached a span: a hole, or records gone from just before it.
func (c *copier) checkUnmarked(ctx context.Context, change store.Change, l *look, s span) error {
	if l.Modern || l.Last < 0 || len(c.saved.Whole) == 0 {
		return nil
	}
	if s.Last-l.Last != s.Count {
		return errDiffers
	}
	_, differed, err := c.mend(ctx, change, l, max(l.Last-recent, 0), l.Last, new(store.Result))
	if differed {
		return errDiffers
	}
	return err
}

// mend makes the copy PQS's from one transaction number on, for one span or up to another. It returns
// the last number that it has seen to, and whether a part that was whole differed in more than redactions.
func (c *copier) mend(ctx context.Context, change store.Change, l *look, first, last int64, stored *store.Result) (reached int64, differed bool, err error) {
	s, err := l.next(ctx, first, last)
	if s.Count == spanSize {
		last = s.Last
	}
	// After a reset PQS gives its numbers to other records, so a record counts as the same only within the same transactions. Those are the first part.
	anew := false
	for _, p := range c.parts {
		if err != nil {
			break
		}
		var other bool
		var copied int64
		other, copied, err = p.mend(ctx, change, l, first, last, s, anew)
		anew = anew || other && p.table == store.Transactions
		differed = differed || other && slices.Contains(c.saved.Whole, p.need)
		count(stored, p, copied)
	}
	return last, differed, err
}

// sweep compares the next span of the whole history. That finds redactions, and fetches the history of new names.
func (c *copier) sweep(ctx context.Context) error {
	began, reached := time.Now(), int64(0)
	err := c.change(ctx, func(change store.Change, next *checkpoint, stored *store.Result) error {
		err := c.within(ctx, next.history, func(l *look) (err error) {
			var differed bool
			if reached, differed, err = c.mend(ctx, change, l, c.swept, l.Last, stored); differed {
				return errDiffers
			}
			return err
		})
		if err != nil || reached < next.Last {
			return err
		}
		return c.complete(ctx, change, next)
	})
	if err != nil {
		return err
	}
	if c.swept, c.sweeping = reached+1, c.sweeping+time.Since(began); reached >= c.saved.Last {
		// Sweeps take at most a twentieth of the time.
		c.swept, c.sweeping, c.sweepAt = 0, 0, time.Now().Add(max(time.Minute, 20*c.sweeping))
	}
	return nil
}

// complete lets indexes read all that is being copied.
func (c *copier) complete(ctx context.Context, change store.Change, next *checkpoint) error {
	if slices.Equal(next.Whole, next.Needs) {
		return nil
	}
	next.Whole, next.Unswept = next.Needs, false
	return change.Analyze(ctx)
}

// follow brings the copy to a history that has changed, in one transaction, as PQS changed in one.
// If PQS has only pruned behind the copy's last transaction, nothing after that point is compared.
func (c *copier) follow(ctx context.Context, target history, prunedThrough pgtype.Int8) error {
	return c.change(ctx, func(change store.Change, next *checkpoint, stored *store.Result) error {
		if target.Reading != next.Reading {
			if err := change.Clear(ctx); err != nil {
				return err
			}
		}
		last, firstChange := target.Last, target.Last+1
		if prunedThrough.Valid {
			last = prunedThrough.Int64
		}
		for first := int64(0); first <= last; {
			err := c.within(ctx, target, func(l *look) error {
				reached, differed, err := c.mend(ctx, change, l, first, last, stored)
				if differed && !prunedThrough.Valid {
					firstChange = min(firstChange, first)
				}
				first = reached + 1
				return err
			})
			if err != nil {
				return err
			}
		}
		next.history = target
		return cmp.Or(change.DeleteAfter(ctx, target.Last), change.Rewrite(ctx, firstChange), change.Publish(ctx, target.Pruned))
	})
}
