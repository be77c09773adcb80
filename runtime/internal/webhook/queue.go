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
	// maxQueued bounds the pending deliveries of a webhook. Replays may add as many again.
	maxQueued = 10_000
	// keptFinished is how many delivered ones are kept, and how many withdrawn.
	keptFinished = 10_000
)

// backlog is a row of backlog.sql.
type backlog struct {
	Cursor              string
	DeadInARow, Pending int
	OldestOffset        *int64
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
	room := min(maxQueued-b.Pending-b.DeadInARow, feed.MaxLimit)
	if b.Pending == 0 {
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
}

func enqueue(ctx context.Context, db pg.Querier, subscription string, settings []byte, from, to *string, events []feed.Event) error {
	references := make([]reference, len(events))
	for i, e := range events {
		references[i] = reference{e.ID, e.Kind, e.Offset, e.ContractID, e.Parties}
	}
	_, err := db.Exec(ctx, "SELECT cindex_internal.queue_deliveries($1, $2, $3, $4, $5)", subscription, settings, from, to, references)
	return err
}

// fill moves events from the feed to the queue. Every server does so, and the cursor decides whose page counts.
func (h *hook) fill(ctx context.Context, changed func() <-chan struct{}) {
	for ctx.Err() == nil {
		wake := changed()
		wait, err := h.fillOnce(ctx)
		if err != nil {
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
	page, err := h.feed.Read(ctx, query.Everything(), h.selection(), cursor, b.room())
	if err != nil {
		return 0, err
	}
	if next := page.Next.String(); next != b.Cursor {
		err = enqueue(ctx, h.db, h.name, h.settings, &b.Cursor, &next, page.Events)
		select {
		case h.queued <- struct{}{}:
		default:
		}
	}
	switch {
	case !page.More:
		return time.Second, err
	case b.room() < feed.MaxLimit:
		return poll, err
	}
	return 0, err
}

// maintain reads the secrets again, lets retention follow, and drops old records.
func (h *hook) maintain(ctx context.Context) {
	for pace.Wait(ctx, time.Second) && ctx.Err() == nil {
		if err := h.sender.secrets.reload(); err != nil {
			h.logError(ctx, "cannot read the secret again: signing with the last one", err)
		}
		if err := errors.Join(h.release(ctx), h.trim(ctx, delivered), h.trim(ctx, withdrawn)); err != nil {
			h.logError(ctx, "cannot tidy the queue", err)
		}
	}
}

func (h *hook) trim(ctx context.Context, state string) error {
	_, err := h.db.Exec(ctx, statement("trim"), h.name, state, keptFinished)
	return err
}

// release moves the hold on retention to just before the first event that is still to be sent.
func (h *hook) release(ctx context.Context) error {
	b, err := readBacklog(ctx, h.db, h.name)
	if err != nil {
		return err
	}
	cursor, err := feed.ParseCursor(b.Cursor)
	for name, progress := range cursor.Progress(h.name) {
		if b.OldestOffset != nil {
			progress.Through = min(progress.Through, *b.OldestOffset-1)
		}
		err = cmp.Or(err, feed.Hold(ctx, h.db, h.name, name, progress.Through))
	}
	return err
}
