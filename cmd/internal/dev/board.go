package dev

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
)

// A board holds what is wrong just now, for the console. It prints each thing once, when it appears.
type board struct {
	out io.Writer

	mu      sync.Mutex
	failure string
	// outdated is set while the configuration's file is not the one in use.
	outdated string
	remarks  []string
}

// broken takes the reason why the files as they stand are not installed, or nil.
func (b *board) broken(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case err != nil:
		b.failure = err.Error() + "\nThe last good version goes on serving."
		fmt.Fprintln(b.out, b.failure)
	case b.failure != "":
		b.failure = ""
		fmt.Fprintln(b.out, "The filters are valid again.")
	}
}

func (b *board) outdate(config string, changed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case !changed:
		b.outdated = ""
	case b.outdated == "":
		b.outdated = config + " has changed. Its old settings and parameters are in use until you start this command again."
		fmt.Fprintln(b.out, b.outdated)
	}
}

func (b *board) remark(remarks []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, remark := range remarks {
		if !slices.Contains(b.remarks, remark) {
			fmt.Fprintln(b.out, remark)
		}
	}
	b.remarks = remarks
}

func (b *board) notices() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(append([]string{b.failure, b.outdated}, b.remarks...), func(text string) bool { return text == "" })
}

// withoutNotes drops routine lines, and those about an index, which the board gives with its file.
type withoutNotes struct{ slog.Handler }

func (h withoutNotes) Handle(ctx context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		if attr.Key == "index" {
			return nil
		}
	}
	if record.Level < slog.LevelWarn {
		return nil
	}
	return h.Handler.Handle(ctx, record)
}

func (h withoutNotes) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withoutNotes{h.Handler.WithAttrs(attrs)}
}
