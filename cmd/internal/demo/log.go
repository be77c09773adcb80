package demo

import (
	"context"
	"log/slog"
)

// withoutExpected drops the lines that would bury the welcome: the failures that the
// receiver causes on purpose, and the notes on names that the synthetic ledger lacks.
type withoutExpected struct{ slog.Handler }

func (h withoutExpected) Handle(ctx context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		if attr.Key == "delivery" && record.Level == slog.LevelWarn || attr.Key == "index" && record.Level == slog.LevelInfo {
			return nil
		}
	}
	return h.Handler.Handle(ctx, record)
}

func (h withoutExpected) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withoutExpected{h.Handler.WithAttrs(attrs)}
}
