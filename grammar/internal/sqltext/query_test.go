package sqltext

import (
	"strings"
	"testing"
)

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"SELECT 1;", "select E'\\'' /* a /* b */ */ , $x$;$x$ FROM \"t\"\"\" -- {{A}}", "SELECT 1 WHERE a IN ({{A}}) AND b = 'x{{B}}'",
		"WITH w AS (TABLE t) SELECT now(), extract(epoch FROM w.at) FROM w JOIN s.t", "SELECT (", "SELECT ')' )", "é\r\n", "SELECT 1 FROM a.",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var joined strings.Builder
		tokens, problem := split(text)
		for _, token := range tokens {
			joined.WriteString(token.text)
		}
		if problem == nil && joined.String() != text {
			t.Fatalf("the tokens of %q make %q", text, &joined)
		}
		q, problems := Read(text)
		if problems == nil {
			problems = append(q.Changing(false), q.Undeclared(nil)...)
			// A query that is accepted stays one thing inside another.
			if _, nested := Read("SELECT * FROM (\n" + q.Text + "\n) AS q"); nested != nil {
				t.Fatalf("%q is accepted, and inside a query it gives %v", text, nested)
			}
		}
		for _, p := range problems {
			if p.Pos < 0 || int(p.Pos) > len(text) {
				t.Fatalf("%q has a problem at %d", text, p.Pos)
			}
		}
	})
}
