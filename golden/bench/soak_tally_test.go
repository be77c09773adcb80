package bench

import (
	"sync"
	"time"
)

type span struct{ from, to time.Time }

// figures are what the run has measured so far.
type figures struct {
	answered, failed, excused int
	firstFailure              error
	lagSamples                int
	indexLag, webhookLag      peak
	writerStarts              int
	// steady are the stretches of steady time that have ended.
	steady []span
}

// peak is the latest and the greatest of a lag. Only steady counts against the limit.
type peak struct{ latest, steady, ever time.Duration }

func (p *peak) add(lag time.Duration, steady bool) {
	p.latest, p.ever = lag, max(p.ever, lag)
	if steady {
		p.steady = max(p.steady, lag)
	}
}

// tally keeps the figures, and knows which time is steady.
type tally struct {
	grace time.Duration

	mu sync.Mutex
	// steadyFrom is zero during a restart, and outside the run.
	steadyFrom time.Time
	figures
}

// record passes on whether all the time since began was steady.
func (t *tally) record(began time.Time, change func(f *figures, steady bool)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.figures, !t.steadyFrom.IsZero() && began.After(t.steadyFrom))
}

// disturb excuses the time that restart takes, and the grace after it.
func (t *tally) disturb(restart func()) {
	t.finish()
	restart()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.steadyFrom = time.Now().Add(t.grace)
}

// finish ends the current stretch of steady time.
func (t *tally) finish() {
	t.record(time.Now(), func(f *figures, steady bool) {
		if steady {
			f.steady = append(f.steady, span{t.steadyFrom, time.Now()})
		}
		t.steadyFrom = time.Time{}
	})
}

func (t *tally) snapshot() figures {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.figures
}
