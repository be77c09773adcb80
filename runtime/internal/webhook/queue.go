package webhook

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

const (
	// maxQueued bounds the deliveries of a webhook whose turn has come. Those that wait behind them do not
	// count, or one that fails would in the end keep out every other contract.
	maxQueued = 10_000
	// keptFinished is how many delivered ones are kept, and how many withdrawn.
	keptFinished = 10_000
)

// backlog is a row of backlog.sql.
type backlog struct {
	Cursor          string
	DeadInARow, Due int
}

func readBacklog(ctx context.Context, db pg.Querier, subscription string) (backlog, error) {
	rows, _ := db.Query(ctx, statement("backlog"), subscription)
	b, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[backlog])
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNoWebhook
	}
	return b, err
}

// room counts dead letters too, or a dead endpoint would turn the whole feed into them.
// An empty queue always takes one event, which finds out whether the endpoint is back.
func (b backlog) room() int {
	room := min(maxQueued-b.Due-b.DeadInARow, feed.MaxLimit)
	if b.Due == 0 {
		return max(room, 1)
	}
	return room
}

// reference is what the queue keeps of an event.
type reference struct {
	ID         string    `json:"id"`
	Kind       feed.Kind `json:"kind"`
	Offset     int64     `json:"offset"`
	ContractID string    `json:"contract_id"`
	Readers    []string  `json:"readers"`
	Lane       *int64    `json:"lane,omitempty"`
	// Follows is set when it goes in the lane of a pending delivery of its row, if there is one.
	Follows bool `json:"follows,omitempty"`
}

func referencesTo(events []feed.Event, orderBy string) ([]reference, error) {
	references := make([]reference, len(events))
	for i, e := range events {
		lane, err := laneOf(e, orderBy)
		if err != nil {
			return nil, err
		}
		references[i] = reference{e.ID, e.Kind, e.Offset, cmp.Or(e.Key, e.ContractID), e.Parties, lane, false}
		if orderBy == "" {
			continue
		}
		// A retraction has no document to order it by, and what replaces it must come after it.
		if row := e.RowName(); row != "" {
			references[i].Lane, references[i].Follows = laneNamed([]byte(row)), true
		}
	}
	return references, nil
}

func enqueue(ctx context.Context, db pg.Querier, subscription string, settings []byte, from, to *string, references []reference) error {
	_, err := db.Exec(ctx, "SELECT cindex_internal.queue_deliveries($1, $2, $3, $4, $5)", subscription, settings, from, to, references)
	return err
}

// fill moves events from the feed to the queue. Every server does so, and the cursor decides whose page counts.
func (h *hook) fill(ctx context.Context, changed func() <-chan struct{}) {
	for ctx.Err() == nil {
		wake := changed()
		wait, err := h.fillOnce(ctx)
		if h.progress.filled(err); err != nil {
			h.logError(ctx, "cannot queue events", err)
			wait = time.Second
		}
		select {
		case <-wake:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

func (h *hook) fillOnce(ctx context.Context) (wait time.Duration, err error) {
	if inForce, err := h.inForce(ctx); !inForce {
		return time.Second, err
	}
	b, err := readBacklog(ctx, h.db, h.name)
	if err != nil || b.room() <= 0 {
		return poll, err
	}
	cursor, err := feed.ParseCursor(b.Cursor)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	page, err := h.feed.Read(ctx, query.Everything(), h.selection(), cursor, b.room())
	if err != nil {
		return 0, err
	}
	references, err := referencesTo(page.Events, h.subscription.OrderBy)
	if err != nil {
		return 0, err
	}
	next := page.Next.String()
	if next != b.Cursor {
		if err := enqueue(ctx, h.db, h.name, h.settings, &b.Cursor, &next, references); err != nil {
			return 0, err
		}
		select {
		case h.queued <- struct{}{}:
		default:
		}
	}
	switch {
	case !page.More:
		h.progress.catchUp(began)
		return time.Second, nil
	case next == b.Cursor || b.room() < feed.MaxLimit && len(references) > 0:
		return poll, nil
	}
	return 0, nil
}

// maintain reads the secrets again, reports progress, lets retention follow, and drops old records.
func (h *hook) maintain(ctx context.Context) {
	var nextRelease time.Time
	for pace.Wait(ctx, time.Second) && ctx.Err() == nil {
		if err := h.sender.secrets.reload(); err != nil {
			h.logError(ctx, "cannot read the secret again: signing with the last one", err)
		}
		var err error
		if began := time.Now(); began.After(nextRelease) {
			// It reads the whole queue, so a long one is read less often.
			err = h.release(ctx)
			nextRelease = began.Add(min(10*time.Since(began), time.Minute))
		}
		if err := errors.Join(err, h.report(ctx), h.trim(ctx, delivered), h.trim(ctx, withdrawn)); err != nil {
			h.logError(ctx, "cannot tidy the queue", err)
		}
	}
}

func (h *hook) trim(ctx context.Context, state string) error {
	_, err := h.db.Exec(ctx, statement("trim"), h.name, state, keptFinished)
	return err
}

// release moves the hold on retention to just before the first event that is still to be sent, or is a dead letter.
func (h *hook) release(ctx context.Context) error {
	var queued string
	var oldest *int64
	if err := h.db.QueryRow(ctx, statement("owed"), h.name).Scan(&queued, &oldest); err != nil {
		return err
	}
	cursor, err := feed.ParseCursor(queued)
	for name, progress := range cursor.Progress(h.name) {
		if oldest != nil {
			progress.Through = min(progress.Through, *oldest-1)
		}
		err = cmp.Or(err, feed.Hold(ctx, h.db, h.name, name, progress))
	}
	return err
}
