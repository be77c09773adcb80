package demo

import (
	"log/slog"
	"strings"
	"testing"
)

func TestOnlyExpectedLinesAreDropped(t *testing.T) {
	var out strings.Builder
	log := slog.New(withoutExpected{slog.NewTextHandler(&out, nil)}).With("subscription", "s")
	log.Warn("dropped", "delivery", 1)
	log.Info("dropped", "index", "x")
	log.Error("kept", "delivery", 1)
	log.Warn("kept", "index", "x")
	log.Info("kept")
	if strings.Contains(out.String(), "dropped") || strings.Count(out.String(), "kept") != 3 {
		t.Error(&out)
	}
}
