package explore

import (
	"strings"
	"testing"
)

func FuzzCursor(f *testing.F) {
	token := cursor{Through: 15, Last: newTransaction(10, 1, "tx-10")}.token()
	if c, err := parseCursor(token + "\r\n"); err != nil || c.Through != 15 {
		f.Fatalf("%s gives %v, %v", token, c, err)
	}
	for _, seed := range []string{token, "", "v1.", "v2" + token[2:], token + "A", strings.Replace(token, "A", "B", 1)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := parseCursor(text); err == nil && c.token() != strings.TrimSpace(text) {
			t.Errorf("%q is accepted, but no run logs it", text)
		}
	})
}
