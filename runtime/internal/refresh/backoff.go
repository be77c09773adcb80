package refresh

import (
	"math/rand/v2"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const (
	firstPause   = 50 * time.Millisecond
	longestPause = 2 * time.Second
	// patience is how many setbacks in a row end a run that does not follow: about a minute's worth.
	patience = 35
)

// backoff counts setbacks in a row.
type backoff struct{ setbacks int }

func (b *backoff) reset()          { b.setbacks = 0 }
func (b *backoff) exhausted() bool { return b.setbacks >= patience }

// next returns a pause that doubles each time, jittered so that two processes that collided part ways.
func (b *backoff) next() time.Duration {
	pause := pace.Doubled(firstPause, longestPause, b.setbacks)
	b.setbacks++
	return pause/2 + rand.N(pause)
}
