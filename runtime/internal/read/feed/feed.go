// Package feed is the one ordered feed of events. Those of the ledger's forward movement are derived from the
// indexes' rows, through the read path. Every other change to a table is in a log of corrections, which holds no document.
// The events of views and rollups have a log of their own.
package feed

import (
	"cmp"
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
	// PositionLost means that the feed cannot tell what a reader at that position holds.
	PositionLost query.Reason = "position_lost"
)

// Options configures a Feed.
type Options struct {
	Subscriptions []Subscription
	// ParticipantID goes in every envelope. Empty is null.
	ParticipantID string
	Logger        *slog.Logger
	// Primary takes the feed's few writes, if it reads a replica.
	Primary *pgxpool.Pool
}

// Feed reads events. It is safe for concurrent use. An error that a caller can act on is a *query.Refusal.
type Feed struct {
	pool, primary *pgxpool.Pool
	late          lateMarks
	indexes       sync.Map // name → *catalog.Index
	options       Options
	signal        *signal
	events        *query.EventReader
}

// New returns the feed of pool's database, which may be a replica. Changed needs Run.
func New(pool *pgxpool.Pool, options Options) *Feed {
	return &Feed{pool: pool, primary: cmp.Or(options.Primary, pool), late: lateMarks{marks: lateness{}}, options: options, signal: newSignal(), events: query.NewEventReader()}
}

// Selection chooses events. A nil list leaves its part open.
type Selection struct {
	// With neither Subscriptions nor Indexes, every index is read, and no view or rollup.
	Subscriptions, Indexes []string
	// Retracted events pass whatever Kinds is, and rewound ones whatever Kinds and Parties are.
	Kinds   []Kind
	Parties []string
	// From and To are the first and the last offset.
	From, To *int64
	// Stored is set when the cursor stays in the database, and so may be of any length.
	Stored bool
}

func refuse(reason query.Reason, format string, args ...any) error {
	return &query.Refusal{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// snapshot runs read on the tracks of a selection, as they stand in one snapshot. A subscription
// also has a track for each feed that it has dropped, if held has a place in it.
func (f *Feed) snapshot(ctx context.Context, scope query.Scope, selection Selection, held map[string]place, read func(pgx.Tx, []*track) error) error {
	return pg.Reread(func() error {
		return pgx.BeginTxFunc(ctx, f.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
			tracks, err := f.tracks(ctx, tx, scope, selection, held)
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
	err := f.snapshot(ctx, query.Scope{}, selection, nil, func(tx pgx.Tx, tracks []*track) error {
		now = cursorState{Places: map[string]place{}, Floor: new(int64(-1))}
		for _, l := range tracks {
			offset := l.Offset
			if l.State != contract.Live && !l.Logged {
				const latest = `SELECT greatest(max("offset"), $2) FROM cindex_internal.source_position($1)`
				if err := tx.QueryRow(ctx, latest, l.Source, offset).Scan(&offset); err != nil {
					return err
				}
			}
			now.Places[l.key()] = l.after(offset)
			*now.Floor = max(*now.Floor, offset)
		}
		return nil
	})
	return Cursor{now}, err
}

// Locate is ParseCursor for a caller's text, which may also be "now" for Head.
func (f *Feed) Locate(ctx context.Context, selection Selection, text string) (Cursor, error) {
	switch {
	case text == "now":
		return f.Head(ctx, selection)
	case len(text) > maxCursorBytes:
		return Cursor{}, invalidCursor(text)
	}
	return ParseCursor(text)
}
