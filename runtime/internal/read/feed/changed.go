package feed

import (
	"context"
	_ "embed"
	"sync"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const (
	pollEvery      = 100 * time.Millisecond
	reconnectAfter = time.Second
	pollTimeout    = 10 * time.Second
	listenSQL      = "DO $$ BEGIN IF NOT pg_is_in_recovery() THEN LISTEN cindex_events; END IF; END $$"
)

//go:embed sql/mark.sql
var markSQL string

// signal wakes everyone who waits, by closing a channel.
type signal struct {
	mutex sync.Mutex
	next  chan struct{}
	// wanted is closed by the first call of Changed.
	wanted chan struct{}
	once   sync.Once
}

func newSignal() *signal { return &signal{next: make(chan struct{}), wanted: make(chan struct{})} }

func (s *signal) raise() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	close(s.next)
	s.next = make(chan struct{})
}

// Changed returns a channel that is closed when there may be new events. Take a new one before each Read.
func (f *Feed) Changed() <-chan struct{} {
	s := f.signal
	s.once.Do(func() { close(s.wanted) })
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.next
}

// Run serves Changed until ctx ends, on one connection of its own. It opens none until Changed is called.
func (f *Feed) Run(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-f.signal.wanted:
	}
	for ctx.Err() == nil {
		if err := f.watch(ctx); ctx.Err() == nil {
			f.options.Logger.Warn("cannot watch for events; trying again", "error", err)
		}
		f.signal.raise()
		pace.Wait(ctx, reconnectAfter)
	}
}

// watch polls, and sooner when notified. Neither a replica nor a pooler can listen,
// and an index with no subscription does not notify.
func (f *Feed) watch(ctx context.Context) error {
	conn, err := pg.Beside(ctx, f.pool)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	if !pg.Pooled(conn) {
		if _, err := conn.Exec(ctx, listenSQL); err != nil {
			return err
		}
	}
	for last := ""; ; {
		var mark string
		polling, cancel := context.WithTimeout(ctx, pollTimeout)
		err := conn.QueryRow(polling, markSQL).Scan(&mark)
		if cancel(); err != nil {
			return err
		}
		if mark != last {
			last = mark
			f.signal.raise()
		}
		waiting, cancel := context.WithTimeout(ctx, pollEvery)
		_, _ = conn.WaitForNotification(waiting) // A lost connection fails the next poll.
		cancel()
	}
}
