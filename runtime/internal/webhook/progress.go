package webhook

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/read/query"
)

// readFailureLasts is how long a failure to read queued events is reported. Their reading is tried again sooner.
const readFailureLasts = 3 * time.Second

// progress is what a server knows of a webhook that the queue does not show.
type progress struct {
	mutex              sync.Mutex
	caughtUp, lastRead time.Time
	filling, reading   string
}

// obstacle words an error for the status. The database's own words could quote a document.
func obstacle(err error) string {
	if refusal, ok := errors.AsType[*query.Refusal](err); ok {
		return refusal.Detail
	} else if err != nil {
		return "the server's log has the cause"
	}
	return ""
}

func (p *progress) filled(err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.filling = obstacle(err)
}

func (p *progress) catchUp(at time.Time) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.caughtUp = at
}

func (p *progress) read(err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.reading, p.lastRead = obstacle(err), time.Now()
}

func (p *progress) state() (sinceCaughtUp *time.Duration, obstacle string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !p.caughtUp.IsZero() {
		sinceCaughtUp = new(time.Since(p.caughtUp))
	}
	if time.Since(p.lastRead) < readFailureLasts {
		obstacle = p.reading
	}
	return sinceCaughtUp, cmp.Or(p.filling, obstacle)
}

// report stores the progress, for the status.
func (h *hook) report(ctx context.Context) error {
	sinceCaughtUp, obstacle := h.progress.state()
	_, err := h.db.Exec(ctx, statement("report"), h.name, h.settings, sinceCaughtUp, obstacle)
	return err
}
