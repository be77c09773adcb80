package dev

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/cindex-project/cindex/grammar"
)

// lookInterval is the pause between looks at the files. Looking at their contents, and not at events, works however an editor saves.
const lookInterval = 40 * time.Millisecond

// watch installs the filters whenever they have changed and then stood still for one look. Installed is called each time that they are.
func (s *session) watch(ctx context.Context, installed func()) error {
	var work sync.WaitGroup
	defer work.Wait()
	stop := func() {}
	defer func() { stop() }()
	var loaded, seen [sha256.Size]byte
	configured := digest(s.Config)
	for looks := time.Tick(lookInterval); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-looks:
		}
		s.board.outdate(s.Config, digest(s.Config) != configured)
		if now := digest(s.Filters); now != seen || now == loaded {
			seen = now
			continue
		}
		loaded = seen
		began := time.Now()
		next, err := s.Compile()
		if err != nil {
			s.board.broken(err)
			s.open()
			continue
		}
		stop()
		work.Wait()
		changed, err := s.Install(ctx, next.Indexes)
		if s.board.broken(err); err == nil {
			s.current = next
			installed()
		}
		if s.current == nil {
			s.open()
			continue
		}
		stop = s.start(ctx, &work, changed, began)
	}
}

func (s *session) start(ctx context.Context, work *sync.WaitGroup, changed []string, began time.Time) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	work.Go(func() { s.keepCurrent(ctx, changed, began) })
	return stop
}

// digest covers the files that would be loaded. What cannot be read counts by its error.
func digest(path string) [sha256.Size]byte {
	hash := sha256.New()
	paths, err := grammar.Paths(path)
	fmt.Fprintln(hash, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		fmt.Fprintf(hash, "%q %v %d %s", path, err, len(text), text)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
