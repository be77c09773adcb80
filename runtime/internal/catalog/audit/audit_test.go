package audit

import (
	"strings"
	"testing"
)

func TestAnyTextCanBeStored(t *testing.T) {
	for text, want := range map[string]string{"plain": "plain", "a\x00b\xff": "a\uFFFDb\uFFFD", strings.Repeat("é", 600): strings.Repeat("é", 500)} {
		if got := storable(text); got != want {
			t.Errorf("%.20q: %q", text, got)
		}
	}
}
