package report

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/schollz/progressbar/v3"

	"github.com/cindex-project/cindex/runtime"
)

const progressSteps = 1000

// Progress is a refresh's progress bar. Logs written through it appear above the bar.
type Progress struct {
	terminal io.Writer
	names    []string

	mu  sync.Mutex
	bar *progressbar.ProgressBar
}

// NewProgress returns a bar for the named indexes, or for all when none is named.
func NewProgress(terminal io.Writer, names []string) *Progress {
	return &Progress{terminal: terminal, names: names}
}

// Update redraws the bar with the indexes' mean progress.
func (p *Progress) Update(status runtime.Status) {
	var done, count float64
	var documents int64
	for _, index := range status.Indexes {
		if len(p.names) == 0 || slices.Contains(p.names, index.Name) {
			done, count, documents = done+index.Progress, count+1, documents+index.Documents
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if done >= count {
		p.remove() // A follower gets a new bar if it falls behind again.
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(progressSteps, progressbar.OptionSetWriter(p.terminal), progressbar.OptionSetWidth(30))
	}
	p.bar.Describe(fmt.Sprintf("%d documents", documents))
	_ = p.bar.Set(int(done / count * progressSteps)) // Failing to draw must not stop a refresh.
}

// Write clears the bar's line for a log record. The next Update draws it again.
func (p *Progress) Write(record []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	return p.terminal.Write(record)
}

// Close takes the bar off the screen.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.remove()
}

func (p *Progress) remove() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
