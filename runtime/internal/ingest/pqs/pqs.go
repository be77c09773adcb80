// Package pqs fills the local store from a PQS in another database, which it only reads. The copy holds the
// names that the indexes need, under PQS's own offsets and ids, and follows whatever changes PQS's history.
package pqs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const (
	pollInterval           = 100 * time.Millisecond
	minBackoff, maxBackoff = 100 * time.Millisecond, 10 * time.Second
	// maxFailures is how many failures in a row end a run that does not follow.
	maxFailures = 8
)

// Options says which PQS to copy.
type Options struct {
	// URL leads to its primary or to a hot standby. Schema may be empty if that database has one PQS.
	URL, Schema string
	// Everything copies all names, whatever the indexes need.
	Everything bool
	// AcceptSchema reads a PQS that is newer than any that cindex knows, for as long as its functions stay as they are now.
	AcceptSchema bool
	// Follow goes on past PQS's latest offset, until the context ends.
	Follow bool
	Logger *slog.Logger
}

// A checkpoint says what the copy holds.
type checkpoint struct {
	history
	// Needs are copied as transactions come, and Whole are those whose history is there too. Indexes read Whole and Obstacle.
	Needs    []string `json:"needs,omitempty"`
	Whole    []string `json:"whole,omitempty"`
	Obstacle string   `json:"obstacle,omitempty"`
	// Functions is the digest of PQS's read functions, and Position its place in the write-ahead log.
	Functions string `json:"functions,omitempty"`
	Position  int64  `json:"position"`
	// Unswept is set while a need lacks the history from before it was added.
	Unswept bool `json:"unswept,omitempty"`
}

// A copier is one run.
type copier struct {
	Options
	source source
	store  *store.Store
	writer *store.Writer
	saved  checkpoint
	result store.Result
	pauses *pace.Backoff

	// These are as the last step found them.
	dialect  dialect
	types    int
	parts    []part
	position int64
	// goal is the latest transaction that a run which does not follow saw first.
	goal *int64

	// The sweep that is due at sweepAt has come as far as swept, in the time sweeping.
	sweepAt  time.Time
	swept    int64
	sweeping time.Duration
}

// Ingest brings the copy to PQS's latest offset or, following, keeps it there until ctx ends.
func Ingest(ctx context.Context, into *store.Store, options Options) (store.Result, error) {
	pool, err := pg.LazyPool(ctx, options.URL)
	if err != nil {
		return store.Result{}, fmt.Errorf("[sources.pqs]: %w", err)
	}
	defer pool.Close()
	c := &copier{Options: options, source: source{pool, options.Schema}, store: into, pauses: pace.NewBackoff(minBackoff, maxBackoff)}
	err = c.pauses.Retry(ctx, func() (bool, error) {
		err := c.run(ctx)
		passes := pg.Passing(err) || errors.Is(err, errBehind) || options.Follow && errors.Is(err, errNoPQS)
		return passes && (options.Follow || c.pauses.Failures()+1 < maxFailures), err
	}, func(err error, pause time.Duration) {
		options.Logger.Warn("copying PQS failed; trying again", "error", err.Error(), "in", pause.Round(time.Millisecond))
	})
	if head, failure := into.Head(context.WithoutCancel(ctx)); failure == nil {
		c.result.LatestOffset = head.Offset
	}
	return c.result, ledger.UnlessStopped(ctx, options.Follow, err)
}

// run starts from what the store has committed.
func (c *copier) run(ctx context.Context) error {
	c.writer, c.parts, c.saved = c.store.NewWriter(store.WriteOptions{Source: "a PQS"}), nil, checkpoint{history: history{Last: -1}}
	if err := c.writer.Claim(ctx); err != nil {
		return err
	}
	stored, err := c.writer.Checkpoint(ctx)
	if err == nil && stored.Value != nil {
		err = json.Unmarshal(stored.Value, &c.saved)
	}
	for differs := stored.Rewound; err == nil; {
		var busy bool
		busy, err = c.step(ctx, differs)
		if differs = errors.Is(err, errDiffers); differs || errors.Is(err, errChanged) {
			err = nil
		} else if err == nil {
			if c.pauses.Reset(); !busy && (!c.Follow || !pace.Wait(ctx, pollInterval)) {
				return ctx.Err()
			}
		}
	}
	return err
}

// step does the most urgent thing, and reports whether there was one. Differs says that the copy is known not to be PQS's.
func (c *copier) step(ctx context.Context, differs bool) (busy bool, err error) {
	found, err := c.survey(ctx, differs)
	if err != nil {
		return false, err
	}
	if found.changed {
		c.Logger.Info("PQS's history has changed; comparing the copy with it")
		c.goal = nil
		return true, c.follow(ctx, found.target, found.prunedThrough)
	}
	if c.goal == nil || c.Follow || found.latest < *c.goal {
		c.goal = &found.latest
	}
	pace.Report(ctx, "transactions", c.saved.Last+1, pace.Share(-1, c.saved.Last, *c.goal))
	if busy = c.saved.Last < *c.goal; busy {
		if err := c.extend(ctx); err != nil || c.saved.Last < *c.goal {
			return true, err
		}
	}
	switch {
	case !c.saved.Unswept && !slices.Equal(c.saved.Whole, c.saved.Needs):
		c.sweepAt = time.Now().Add(time.Minute)
		return true, c.change(ctx, func(change store.Change, next *checkpoint, _ *store.Result) error {
			return c.complete(ctx, change, next)
		})
	case c.sweepAt.IsZero() || c.Follow && time.Now().After(c.sweepAt):
		return true, c.sweep(ctx)
	}
	return busy, nil
}

// change commits what work does to the copy, to its checkpoint and to the counts.
func (c *copier) change(ctx context.Context, work func(store.Change, *checkpoint, *store.Result) error) error {
	var next checkpoint
	var stored store.Result
	err := c.writer.Change(ctx, func(change store.Change) (json.RawMessage, error) {
		next, stored = c.saved, c.result
		next.Position = c.position
		if err := work(change, &next, &stored); err != nil {
			return nil, err
		}
		return json.Marshal(next)
	})
	if err == nil {
		c.saved, c.result = next, stored
	}
	return err
}
