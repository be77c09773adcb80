package config

import (
	"io"
	"log/slog"
)

// Log is the [log] table.
type Log struct {
	Format string `toml:"format"`
	Level  string `toml:"level"`
}

var levels = map[string]slog.Level{
	"debug": slog.LevelDebug,
	"info":  slog.LevelInfo,
	"warn":  slog.LevelWarn,
	"error": slog.LevelError,
}

// JSON reports whether every line of the log must be a JSON object.
func (l Log) JSON() bool { return l.Format == "json" }

// Logger returns a logger that writes to w.
func (l Log) Logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: levels[l.Level]}
	if l.JSON() {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
