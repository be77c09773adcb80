package pqs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
)

// errBehind keeps a standby that lags from being taken for a PQS that was reset.
var errBehind = errors.New("this standby of PQS has not yet replayed all that was copied")

// A finding is how PQS stands against the copy.
type finding struct {
	latest int64
	// changed is set if the copy must be brought to the target history. If PQS has only pruned, prunedThrough is the last transaction that it can have touched.
	changed       bool
	target        history
	prunedThrough pgtype.Int8
}

// survey looks at PQS and at the filters, and makes the store ready for what they ask.
func (c *copier) survey(ctx context.Context, differs bool) (found finding, err error) {
	needs, err := c.needs(ctx)
	if err != nil {
		return found, err
	}
	var seen look
	var types []store.Type
	var functions, obstacle string
	var stale bool
	err = c.source.read(ctx, c.saved.Last, func(l *look) (err error) {
		if seen = *l; l.standby && l.Reading == c.saved.Reading && l.position < c.saved.Position && l.latest < c.saved.Last {
			return errBehind
		}
		if functions, obstacle, err = l.judgeSchema(ctx, c.saved.Functions, c.AcceptSchema); err != nil || obstacle != "" {
			return err
		}
		if stale = c.parts == nil || l.types != c.types || l.dialect != c.dialect || l.Reading != c.saved.Reading || !slices.Equal(needs, c.saved.Needs); stale {
			if types, err = l.listTypes(ctx); err != nil {
				return err
			}
		}
		found, err = c.compare(ctx, l, differs)
		return err
	})
	if err != nil {
		return found, errors.Join(fmt.Errorf("reading the PQS of [sources.pqs]: %w", err), c.noteOutage(ctx))
	}
	if c.AcceptSchema, c.position = false, seen.position; obstacle != "" {
		return found, errors.Join(errors.New(obstacle), c.stop(ctx, seen.dialect, obstacle))
	}
	if stale {
		if err := c.prepare(ctx, seen, needs, types); err != nil {
			return found, err
		}
	}
	if slices.Equal(needs, c.saved.Needs) && functions == c.saved.Functions && c.saved.Obstacle == "" && (c.saved.Last >= 0 || found.changed || c.saved.history == seen.history) {
		return found, nil
	}
	return found, c.change(ctx, func(_ store.Change, next *checkpoint, _ *store.Result) error {
		if !slices.Equal(needs, next.Needs) && next.Last >= 0 {
			c.Logger.Info("reading PQS again for the names that new filters need")
			next.Unswept, c.swept, c.sweepAt = true, 0, time.Time{}
		}
		if next.Needs, next.Functions, next.Obstacle = needs, functions, ""; next.Last < 0 && !found.changed {
			next.history = seen.history
		}
		return nil
	})
}

// needs adds what the filters read now to what was ever copied.
func (c *copier) needs(ctx context.Context) ([]string, error) {
	needs, err := c.store.NeedsOfFilters(ctx)
	if errors.Is(err, store.ErrFiltersHidden) {
		return nil, fmt.Errorf("%w, which says what to copy: grant it USAGE on that schema and SELECT on that table", err)
	}
	if c.Everything {
		needs = []string{"creates *", "exercises *"}
	}
	if len(needs) == 0 && err == nil && c.parts == nil {
		c.Logger.Warn("no filter is installed, so only the list of transactions is copied: run `cindex migrate`")
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(needs, c.saved.Needs, []string{everyTransaction})))), err
}

// compare finds out whether PQS's history is still the one that was copied.
func (c *copier) compare(ctx context.Context, l *look, differs bool) (found finding, err error) {
	was := c.saved.history
	found.latest = l.latest
	// A copy that is empty has nothing to compare, unless indexes have read an earlier one.
	if found.changed = differs || l.history != was && (was.Last >= 0 || len(c.saved.Whole) > 0); !found.changed {
		return found, nil
	}
	if intact := !differs && l.Reading == was.Reading && l.Version == was.Version && was.Last >= 0; intact && l.Pruned.Valid {
		// Squashing moves creates to the transaction at the mark.
		const query = `SELECT ix FROM transactions WHERE "offset" > $1 ORDER BY "offset" LIMIT 1`
		err = l.QueryRow(ctx, "SELECT (SELECT ix FROM ("+query+") AS t WHERE ix <= $2)", uncached, l.Pruned, was.Last).Scan(&found.prunedThrough)
	}
	if err == nil && !found.prunedThrough.Valid {
		err = l.moveTo(ctx, l.latest)
	}
	found.target = l.history
	return found, err
}

// prepare gives the store PQS's dialect and the names that are needed.
func (c *copier) prepare(ctx context.Context, seen look, needs []string, types []store.Type) error {
	if err := c.writer.BecomeCopy(ctx, seen.name()); err != nil {
		return err
	}
	keys, err := c.writer.Keys(ctx, covered(needs, types))
	if err == nil {
		c.dialect, c.types, c.parts = seen.dialect, seen.types, partsFor(needs, keys)
	}
	return err
}

// noteOutage stops the indexes once PQS has failed to answer for as long as would end a run that does not follow. The next answer lifts that.
func (c *copier) noteOutage(ctx context.Context) error {
	if c.pauses.Failures()+1 < maxFailures || c.saved.Needs == nil || c.saved.Obstacle != "" {
		return nil
	}
	c.position = c.saved.Position
	return c.stop(ctx, c.dialect, "it cannot read PQS, and its log says why. The indexes go on when it can")
}

// stop tells the indexes why nothing more will come.
func (c *copier) stop(ctx context.Context, d dialect, obstacle string) error {
	if c.saved.Needs == nil {
		if err := c.writer.BecomeCopy(ctx, d.name()); err != nil {
			return err
		}
	}
	return c.change(ctx, func(_ store.Change, next *checkpoint, _ *store.Result) error {
		next.Obstacle = obstacle
		return nil
	})
}
