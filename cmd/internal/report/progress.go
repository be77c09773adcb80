package report

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/cindex-project/cindex/runtime"
)

const progressSteps = 1000

// Bar is the progress bar of a long command, with its rate and the time left. Logs written through it appear above it. A nil one shows nothing.
type Bar struct {
	terminal io.Writer

	mu  sync.Mutex
	bar *progressbar.ProgressBar
	// began, first and share are the time, the count and the share done when the bar appeared.
	began time.Time
	first int64
	share float64
	// drawn is when it was last drawn.
	drawn time.Time
}

// NewBar returns a bar that draws on a terminal.
func NewBar(terminal io.Writer) *Bar { return &Bar{terminal: terminal} }

// Show redraws it at most ten times a second. At a share of 1 it goes, until the share falls again.
func (b *Bar) Show(progress runtime.Progress) {
	count, share := progress.Count, progress.Share
	if b == nil || share >= 1 {
		b.Close()
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.bar != nil && time.Since(b.drawn) < 100*time.Millisecond {
		return
	}
	if b.drawn = time.Now(); b.bar == nil {
		b.began, b.first, b.share = time.Now(), count, share
		b.bar = progressbar.NewOptions(progressSteps, progressbar.OptionSetWriter(b.terminal), progressbar.OptionSetWidth(20), progressbar.OptionSetPredictTime(false))
	}
	b.bar.Describe(b.describe(progress, time.Since(b.began)))
	_ = b.bar.Set(int(share * progressSteps)) // Failing to draw must not stop the work.
}

// describe measures from where the bar appeared, since the work may have been begun by an earlier run.
func (b *Bar) describe(progress runtime.Progress, spent time.Duration) string {
	count, share := progress.Count, progress.Share
	text := fmt.Sprintf("%d %s", count, progress.Unit)
	if share <= b.share || spent <= 0 {
		return text
	}
	left := time.Duration(float64(spent) * (1 - share) / (share - b.share))
	return fmt.Sprintf("%s, %.0f a second, %s left", text, float64(count-b.first)/spent.Seconds(), left.Round(time.Second))
}

// Write clears the bar's line for a log record. The next Show draws it again.
func (b *Bar) Write(record []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.bar != nil {
		_ = b.bar.Clear()
	}
	return b.terminal.Write(record)
}

// Close takes the bar off the screen.
func (b *Bar) Close() {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.bar != nil {
		_ = b.bar.Clear()
		b.bar = nil
	}
}
