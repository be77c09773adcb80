// Package scan fills the Scan store from a network's public history. Every update
// takes the next offset, whether or not its events are kept, so reading the history
// again for more names moves no row of any index.
package scan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const pollInterval = time.Second

type run struct {
	Options
	pool   *pgxpool.Pool
	store  *store.Store
	pages  *pager
	result store.Result
	// logged holds the shortfall last logged for each index.
	logged map[string]string
}

// errMore ends a pass that another must follow.
var errMore = errors.New("there is more to read")

// Ingest reads until it has caught up or, when it follows, until the context ends.
func Ingest(ctx context.Context, pool *pgxpool.Pool, url string, options Options) (_ store.Result, err error) {
	defer func() { err = ledger.UnlessStopped(ctx, options.Follow, err) }()
	if err := options.complete(); err != nil {
		return store.Result{}, err
	}
	c, err := newClient(options)
	if err != nil {
		return store.Result{}, err
	}
	defer c.http.CloseIdleConnections()
	if options.Follow {
		err = pg.Outlast(ctx, options.Logger, func(ctx context.Context) error { return requireIndexes(ctx, pool) })
	} else {
		err = requireIndexes(ctx, pool)
	}
	if err != nil {
		return store.Result{}, err
	}
	r := &run{Options: options, pool: pool, pages: &pager{client: c, size: options.PageSize, fullSize: options.PageSize}, logged: map[string]string{}}
	if r.store, err = store.Open(ctx, url, store.Options{Schema: pg.ScanSchema, Wait: options.Follow, Logger: options.Logger}); err != nil {
		return store.Result{}, err
	}
	defer r.store.Close()
	pauses, restarts := pace.NewBackoff(pollInterval, longestPause), 0
	err = pauses.Retry(ctx, func() (bool, error) {
		before := r.result.Transactions
		err := r.pass(ctx)
		for errors.Is(err, errMore) {
			err = r.pass(ctx)
		}
		if r.result.Transactions > before {
			pauses.Reset()
		}
		restarts++
		return errors.Is(err, errStartOver) && (r.Follow || restarts < len(r.URLs)) || r.Follow && pg.Passing(err), err
	}, func(err error, _ time.Duration) {
		r.Logger.Warn("ingesting from Scan failed; trying again", "error", err.Error())
	})
	return r.result, err
}

func requireIndexes(ctx context.Context, pool *pgxpool.Pool) error {
	if err := pg.CheckCatalog(ctx, pool); err != nil {
		return err
	}
	needs, err := readNeeds(ctx, pool)
	if err == nil && len(needs) == 0 {
		return errors.New("no installed filter has from = \"scan\", so nothing would be kept: write one, then `cindex compile` and `cindex migrate`")
	}
	return err
}

// pass reads a snapshot, or updates for as long as the indexes need the same names.
func (r *run) pass(ctx context.Context) error {
	options := store.WriteOptions{Source: "Scan"}
	writer := r.store.NewWriter(options)
	saved, err := r.resume(ctx, writer)
	if err != nil {
		return err
	}
	s, err := r.keep(ctx)
	if err != nil {
		return err
	}
	if saved.After != nil || !saved.Snapshot {
		// A run that ended just after its snapshot has yet to show it.
		if err := r.store.PublishWatermark(ctx); err != nil {
			return err
		}
		return r.write(ctx, writer, func(ctx context.Context) ledger.Stream { return r.updates(ctx, saved, s) })
	}
	options.HoldWatermark = true
	if err := r.write(ctx, r.store.NewWriter(options), func(ctx context.Context) ledger.Stream { return r.snapshot(ctx, saved, s) }); err != nil {
		return err
	}
	return errMore
}

// resume takes the store over and finds its checkpoint. A re-read or half a snapshot empties it.
func (r *run) resume(ctx context.Context, writer *store.Writer) (saved checkpoint, err error) {
	if err := writer.Claim(ctx); err != nil {
		return saved, err
	}
	stored, err := writer.Checkpoint(ctx)
	if err != nil {
		return saved, err
	}
	if stored.Value == nil {
		if saved, err = r.begin(ctx); err != nil {
			return saved, err
		}
		r.Reread = false
		return saved, writer.SaveCheckpoint(ctx, saved.encode())
	}
	if err := json.Unmarshal(stored.Value, &saved); err != nil {
		return saved, fmt.Errorf("reading the Scan store's checkpoint: %w", err)
	}
	r.pages.dso = saved.DSO
	switch {
	case r.Reread || saved.Snapshot && saved.After == nil:
		return saved.atStart(), r.empty(ctx, writer, saved.atStart())
	case stored.Rewound:
		return saved, errors.New("the Scan store was reset: run `cindex ingest scan --reread`")
	}
	return saved, nil
}

// empty first makes sure that an instance of our network is there to read from.
func (r *run) empty(ctx context.Context, writer *store.Writer, start checkpoint) error {
	if err := r.pages.anywhere(ctx, func(*instance) error { return nil }); err != nil {
		return err
	}
	err := writer.Empty(ctx, start.encode(), rereadSQL)
	r.Reread = r.Reread && err != nil
	return err
}

// keep records which names are kept from the store's end on.
func (r *run) keep(ctx context.Context) (*selector, error) {
	head, err := r.store.Head(ctx)
	if err != nil {
		return nil, err
	}
	r.result.LatestOffset = head.Offset
	needs, err := readNeeds(ctx, r.pool)
	if err == nil {
		_, err = r.pool.Exec(ctx, keepSQL, needs, head.Offset)
	}
	return newSelector(needs), err
}

func (r *run) write(ctx context.Context, writer *store.Writer, open func(context.Context) ledger.Stream) error {
	reading, stop := context.WithCancel(ctx)
	done := make(chan struct{})
	result, err := writer.Write(reading, func(yield func(ledger.Transaction, error) bool) {
		defer close(done)
		open(reading)(yield)
	})
	// The next pass uses the same client.
	stop()
	<-done
	r.result.Transactions += result.Transactions
	r.result.Events += result.Events
	r.result.LatestOffset = max(r.result.LatestOffset, result.LatestOffset)
	return err
}

func (r *run) updates(ctx context.Context, saved checkpoint, s *selector) ledger.Stream {
	offset := r.result.LatestOffset
	return func(yield func(ledger.Transaction, error) bool) {
		for {
			page, err := r.nextPage(ctx, saved.After, s)
			transactions := make([]ledger.Transaction, len(page))
			for i, u := range page {
				offset, saved.After = offset+1, new(u.position())
				transactions[i] = ledger.Transaction{
					Offset: offset, ID: u.ID, EffectiveAt: u.EffectiveAt, WorkflowID: u.WorkflowID,
					Events: s.selectEvents(offset, u.nodes), Origin: "update " + u.ID, Checkpoint: saved.encode(),
				}
			}
			if err == nil {
				err = r.note(ctx, s)
			}
			if err != nil {
				yield(ledger.Transaction{}, err)
				return
			}
			for _, tx := range transactions {
				if !yield(tx, nil) {
					return
				}
			}
			if len(page) == 0 && (!r.Follow || !pace.Wait(ctx, pollInterval)) {
				return
			}
		}
	}
}

func (r *run) nextPage(ctx context.Context, after *position, s *selector) ([]update, error) {
	page, err := r.pages.next(ctx, after)
	if err != nil {
		return nil, err
	}
	outdated, err := s.outdated(ctx, r.pool)
	if err == nil && outdated {
		return nil, errMore
	}
	return page, err
}

// note commits what the selector has learnt, and logs what an operator must know.
func (r *run) note(ctx context.Context, s *selector) error {
	if err := s.commitNotes(ctx, r.pool); err != nil {
		return err
	}
	if s.rejected > 0 {
		r.Logger.Warn("Scan could not render some payloads; see cindex._rejects", "records", s.rejected)
		s.rejected = 0
	}
	var index, message string
	rows, _ := r.pool.Query(ctx, "SELECT DISTINCT ON (index_name) index_name, cindex_internal.describe(reason, index_name) FROM cindex_internal.scan_shortfalls") // ForEachRow returns the error.
	_, err := pgx.ForEachRow(rows, []any{&index, &message}, func() error {
		if r.logged[index] != message {
			r.logged[index] = message
			r.Logger.Warn(message, "index", index)
		}
		return nil
	})
	return err
}
