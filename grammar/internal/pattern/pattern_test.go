package pattern

import (
	"regexp"
	"strings"
	"testing"
)

// The spelling is in a syntax that Go shares but for its escapes, so Go can check that it keeps the meaning.
func FuzzForPostgres(f *testing.F) {
	for _, seed := range []string{`^INV-[0-9]+$`, `(?i)straße|k{2,3}`, `[^\d\s]?.\.😀`, `(a|)*$`} {
		f.Add(seed, "INV-12")
		f.Add(seed, "x\nSTRAßE.😀")
	}
	escapes := regexp.MustCompile(`\\u([0-9a-f]{4})|\\U([0-9a-f]{8})`)
	f.Fuzz(func(t *testing.T, text, subject string) {
		spelt, err := ForPostgres(text)
		if err != nil {
			return
		}
		subject = strings.ToValidUTF8(subject, "?")
		again := regexp.MustCompile("(?s)" + escapes.ReplaceAllString(spelt, `\x{$1$2}`))
		if want := regexp.MustCompile(text).MatchString(subject); again.MatchString(subject) != want {
			t.Errorf("%q is spelt %q, which does not give %t on %q", text, spelt, want, subject)
		}
	})
}
