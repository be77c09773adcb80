package scan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

const (
	recordTime = "2006-01-02T15:04:05.000000Z"
	// groupSize contracts of a snapshot make one transaction, so offsets depend on no page's size.
	groupSize = 1000
)

// begin settles where an empty store starts.
func (r *run) begin(ctx context.Context) (start checkpoint, err error) {
	var absent bool
	err = r.pages.anywhere(ctx, func(in *instance) (err error) {
		if r.Snapshot || !r.From.IsZero() {
			start.Start, absent, err = r.locate(ctx, in)
		}
		return err
	})
	if err == nil && absent {
		err = errors.New("the Scan has no snapshot before that time in that migration: try a later --from, another --migration, or no --snapshot")
	}
	start.DSO, start.Snapshot = r.pages.dso, r.Snapshot
	return start.atStart(), err
}

func (r *run) locate(ctx context.Context, in *instance) (at *position, absent bool, err error) {
	var answer struct {
		Migration int64  `json:"migration_id"`
		Time      string `json:"record_time"`
	}
	if r.Migration != nil {
		answer.Migration = *r.Migration
	} else if err := r.pages.call(ctx, in, "v0/migrations/last", nil, nil, &answer); err != nil {
		return nil, false, fmt.Errorf("finding the migration id, which --migration can give: %w", err)
	}
	if !r.Snapshot {
		// The cursor is exclusive, and the time is not.
		return &position{answer.Migration, r.From.Add(-time.Nanosecond).UTC().Format(recordTime)}, false, nil
	}
	query := url.Values{"before": {cmp.Or(r.From, time.Now()).UTC().Format(recordTime)}, "migration_id": {strconv.FormatInt(answer.Migration, 10)}}
	err = r.pages.call(ctx, in, "v0/state/acs/snapshot-timestamp", query, nil, &answer)
	if statusOf(err) == http.StatusNotFound {
		return nil, true, nil
	}
	if at = (&position{answer.Migration, answer.Time}); err == nil && !at.follows(nil) {
		err = fmt.Errorf("its snapshot's time is %.40q", at.Time)
	}
	return at, false, err
}

// A snapshotPage's token is a number on one route and a string on the other.
type snapshotPage struct {
	Contracts []event         `json:"created_events"`
	Token     json.RawMessage `json:"next_page_token"`
}

// errStartOver ends the reading of a snapshot, whose token only its own instance knows.
var errStartOver = errors.New("the instance that served the snapshot is out of reach")

// snapshotReader reads one snapshot from one instance.
type snapshotReader struct {
	*pager
	at    position
	from  *instance
	route string
	token json.RawMessage
}

func (s *snapshotReader) next(ctx context.Context) (page snapshotPage, err error) {
	fetch := func(in *instance) (err error) {
		if page, err = s.fetch(ctx, in); err == nil {
			s.from, s.token = in, page.Token
		}
		return err
	}
	if s.from == nil {
		err = s.anywhere(ctx, fetch)
		return page, err
	}
	for range maxFailures {
		if err = s.attempt(ctx, s.from, fetch); err == nil || ctx.Err() != nil {
			return page, err
		}
	}
	return page, fmt.Errorf("%w: %w", errStartOver, err)
}

func (s *snapshotReader) fetch(ctx context.Context, in *instance) (page snapshotPage, err error) {
	request := struct {
		Migration int64           `json:"migration_id"`
		Time      string          `json:"record_time"`
		Size      int             `json:"page_size"`
		After     json.RawMessage `json:"after,omitempty"`
	}{s.at.Migration, s.at.Time, s.fullSize, s.token}
	if s.from == nil {
		s.route = "v2/state/acs"
	}
	err = s.call(ctx, in, s.route, nil, request, &page)
	if s.from == nil && statusOf(err) == http.StatusNotFound {
		s.route = "v1/state/acs"
		err = s.call(ctx, in, s.route, nil, request, &page)
	}
	if err == nil && page.Contracts == nil {
		err = errors.New("its snapshot has no list of created_events")
	}
	for i := range page.Contracts {
		err = cmp.Or(err, page.Contracts[i].validate())
	}
	return page, err
}

// snapshot streams the contracts that were active at the start. Only its last transaction moves the checkpoint.
func (r *run) snapshot(ctx context.Context, saved checkpoint, s *selector) ledger.Stream {
	return func(yield func(ledger.Transaction, error) bool) {
		reader := &snapshotReader{pager: r.pages, at: *saved.Start}
		at, _ := time.Parse(time.RFC3339Nano, saved.Start.Time) // locate has checked it.
		var pending []*event
		for offset, more := int64(1), true; more || len(pending) > 0; offset++ {
			for more && len(pending) <= groupSize {
				page, err := reader.next(ctx)
				if err != nil {
					yield(ledger.Transaction{}, err)
					return
				}
				for i := range page.Contracts {
					pending = append(pending, &page.Contracts[i])
				}
				more = page.Token != nil && string(page.Token) != "null"
			}
			size, id := min(len(pending), groupSize), fmt.Sprintf("snapshot-%d", offset)
			events := s.selectEvents(offset, pending[:size])
			if pending = pending[size:]; len(pending) == 0 {
				saved.After = saved.Start
			}
			tx := ledger.Transaction{Offset: offset, ID: id, Origin: id, EffectiveAt: at, Events: events, Checkpoint: saved.encode()}
			if err := s.commitNotes(ctx, r.pool); !yield(tx, err) {
				return
			}
		}
	}
}
