package feed

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// Passed reports whether an event lies behind the cursor.
func (c Cursor) Passed(e Event) bool {
	id, _ := parseID(e.ID)
	p, known := c.state.Places[trackKey(e.Subscription, id.feed)]
	if id.Stage >= upsertedStage {
		return known && id.revision <= p.Corrected
	}
	return known && compare(id.Position, p.Position) <= 0
}

// Replayed returns the cursor of a reader that is given events from an offset on again, and so must hear of their corrections.
// It is not ready while it has yet to be told of a rewind or a correction, which would undo what it is given.
func (f *Feed) Replayed(ctx context.Context, selection Selection, c Cursor, from int64) (_ Cursor, ready bool, err error) {
	err = f.snapshot(ctx, query.Everything(), selection, nil, func(_ pgx.Tx, tracks []*track) error {
		ready = true
		for _, l := range tracks {
			if p, known := c.state.Places[l.key()]; known {
				ready = ready && p.Resets == l.resets() && (l.Logged || p.Corrected == l.Corrected) && !p.Sweep.running() && (p.Reach == l.reach || p.Reach == reach{})
				p.First, p.Reach = min(p.First, from), l.reach
				c = c.with(l.key(), p)
			}
		}
		return nil
	})
	return c, ready, err
}
