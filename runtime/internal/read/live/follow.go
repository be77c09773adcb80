package live

import (
	"context"
	"reflect"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/read/feed"
	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

const (
	pageSize = 100
	// maxReads leaves most of the pool to queries when a commit wakes every stream.
	maxReads = 4
)

// Followers starts the followers of one server, and bounds how many of them read at once.
type Followers struct {
	feed  *feed.Feed
	reads chan struct{}
}

// NewFollowers returns the followers of f.
func NewFollowers(f *feed.Feed) *Followers {
	return &Followers{feed: f, reads: make(chan struct{}, maxReads)}
}

// Follower is one client's place in the feed. Its contexts must come from Keep.
type Follower struct {
	all       *Followers
	selection feed.Selection
	at        feed.Cursor
	// page holds the events still to be given, as scope saw them, and cursors the place after each.
	page    feed.Page
	cursors []feed.Cursor
	scope   query.Scope
	changed <-chan struct{}
}

// Follow starts after a cursor. With none it starts at the selection's first offset, or else
// now. It reads the first page, so that a selection or a cursor is refused before a stream begins.
func (all *Followers) Follow(ctx context.Context, selection feed.Selection, after string) (_ *Follower, err error) {
	f := &Follower{all: all, selection: selection}
	if after == "" && selection.From == nil {
		after = "now"
	}
	bounded, cancel := context.WithTimeout(ctx, query.Timeout)
	defer cancel()
	f.at, err = all.feed.Locate(bounded, selection, after)
	if err != nil {
		return nil, err
	}
	return f, f.read(ctx)
}

// Cursor goes on after everything that Next has returned.
func (f *Follower) Cursor() string { return f.at.String() }

func (f *Follower) ready() bool { return len(f.page.Events) > 0 }

// Next waits for an event, holding no connection. It returns nil if idle fires first.
func (f *Follower) Next(ctx context.Context, idle <-chan time.Time) (*feed.Event, error) {
	for ctx.Err() == nil {
		if !f.ready() && !f.page.More {
			select {
			case <-ctx.Done():
				continue
			case <-idle:
				return nil, nil
			case <-f.changed:
			}
		}
		// A page that was read with other rights is read again.
		if f.ready() && reflect.DeepEqual(f.scope, Scope(ctx)) {
			return f.take(), nil
		}
		if err := f.read(ctx); err != nil && ctx.Err() == nil {
			return nil, err
		}
	}
	return nil, context.Cause(ctx)
}

func (f *Follower) take() *feed.Event {
	event := f.page.Events[0]
	f.at, f.cursors, f.page.Events = f.cursors[0], f.cursors[1:], f.page.Events[1:]
	f.settle()
	return &event
}

// settle lets go of a page that has been given out, and moves past what it left out.
func (f *Follower) settle() {
	if !f.ready() {
		f.at, f.cursors, f.page.Events = f.page.Next, nil, nil
	}
}

func (f *Follower) read(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case f.all.reads <- struct{}{}:
		defer func() { <-f.all.reads }()
	}
	ctx, cancel := context.WithTimeout(ctx, query.Timeout)
	defer cancel()
	f.changed, f.scope = f.all.feed.Changed(), Scope(ctx)
	page, err := f.all.feed.Read(ctx, f.scope, f.selection, f.at, pageSize)
	if err == nil {
		f.page, f.cursors = page, page.Cursors()
		f.settle()
	}
	return err
}
