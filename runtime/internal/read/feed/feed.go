// Package feed is the one ordered feed of events. It stores none: they are derived
// from the indexes' rows through the read path, so an event is visible exactly when its row is.
package feed

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
	contract "github.com/cindex-project/cindex/sqlgen/catalog"
)

// MaxLimit is the most events in a page.
const MaxLimit = 1000

// The reasons for a refusal that only the feed has.
const (
	UnknownSubscription query.Reason = "unknown_subscription"
	// HistoryRemoved means that retention has removed events after the cursor.
	HistoryRemoved query.Reason = "history_removed"
)

// Options configures a Feed.
type Options struct {
	Subscriptions []Subscription
	// ParticipantID goes in every envelope. Empty is null.
	ParticipantID string
	Logger        *slog.Logger
}

// Feed reads events. It is safe for concurrent use. An error that a caller can act on is a *query.Refusal.
type Feed struct {
	pool    *pgxpool.Pool
	indexes sync.Map // name → *catalog.Index
	options Options
	signal  *signal
	events  *query.EventReader
}

// New returns the feed of pool's database, which may be a replica. Changed needs Run.
func New(pool *pgxpool.Pool, options Options) *Feed {
	return &Feed{pool: pool, options: options, signal: newSignal(), events: query.NewEventReader()}
}

// Selection chooses events. A nil list leaves its part open.
type Selection struct {
	// With neither Subscriptions nor Indexes, every index is read.
	Subscriptions, Indexes []string
	// Rewound events pass whatever Kinds and Parties are.
	Kinds   []Kind
	Parties []string
	// From and To are the first and the last offset.
	From, To *int64
}

// Page is a run of events from one snapshot.
type Page struct {
	Events []Event
	// Next is after the events, and after all that the selection or the scope left out.
	Next Cursor
	// More is set when reading on from Next may give events at once.
	More bool

	start Cursor
	steps []step
}

// step is where an event leaves its track.
type step struct {
	key   string
	place place
}

// Cursors returns, for each event, the cursor that goes on right after it.
func (p Page) Cursors() []Cursor {
	cursors, at := make([]Cursor, len(p.steps)), p.start
	for i, s := range p.steps {
		at = at.with(s.key, s.place)
		cursors[i] = at
	}
	return cursors
}

func refuse(reason query.Reason, format string, args ...any) error {
	return &query.Refusal{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// snapshot runs read on the tracks of a selection, as they stand in one snapshot.
func (f *Feed) snapshot(ctx context.Context, selection Selection, read func(pgx.Tx, []*track) error) error {
	return pg.Reread(func() error {
		return pgx.BeginTxFunc(ctx, f.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
			tracks, err := f.tracks(ctx, tx, selection)
			if err != nil {
				return err
			}
			return read(tx, tracks)
		})
	})
}

// Head returns the cursor of now. For an index that is not live, that is where its
// source stands, so that history which it has yet to read does not count as news.
func (f *Feed) Head(ctx context.Context, selection Selection) (Cursor, error) {
	var now cursorState
	err := f.snapshot(ctx, selection, func(tx pgx.Tx, tracks []*track) error {
		now = cursorState{Places: map[string]place{}, Floor: new(int64(-1))}
		for _, l := range tracks {
			offset := l.Offset
			if l.State != contract.Live {
				const latest = `SELECT greatest(max("offset"), $2) FROM cindex_internal.source_position($1)`
				if err := tx.QueryRow(ctx, latest, l.Source, offset).Scan(&offset); err != nil {
					return err
				}
			}
			now.Places[l.key()] = place{Position: endOf(offset), Resets: l.resets()}
			*now.Floor = max(*now.Floor, offset)
		}
		return nil
	})
	return Cursor{now}, err
}

// JSON returns the page as the HTTP API sends it: "cursor" is Next, and so is "next" unless the page is the last.
func (p Page) JSON() []byte {
	out := []byte(`{"events":[`)
	for i, event := range p.Events {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, event.JSON()...)
	}
	cursor, next := `"`+p.Next.String()+`"`, "null"
	if p.More {
		next = cursor
	}
	return append(out, `],"next":`+next+`,"cursor":`+cursor+"}\n"...)
}

// Locate is ParseCursor, and also takes "now" for Head.
func (f *Feed) Locate(ctx context.Context, selection Selection, text string) (Cursor, error) {
	if text == "now" {
		return f.Head(ctx, selection)
	}
	return ParseCursor(text)
}
