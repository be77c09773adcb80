package lower_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/corpus"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	cases := corpus.Values(t)
	e := newEngine(t)
	total, inSQL := len(cases), 0
	for _, c := range cases {
		// Alone, the expression is a typed column that needs exactly one output.
		e.agree(t, c.Expr, string(c.Input))
		got := e.agree(t, "["+c.Expr+"\n]", string(c.Input))[0]
		if got.deferred {
			continue
		}
		inSQL++
		if !c.MayDiffer() && (c.Error != (got.value == "") || !corpus.Equal(decode(got.value), decode(string(c.Outputs)))) {
			t.Errorf("%s\n  on   %s\n  SQL  %+v\n  jaq  %s", c.Expr, c.Input, got, c.Outputs)
		}
	}
	t.Logf("%d of %d cases ran wholly in SQL", inSQL, total)
	if inSQL*100 < total*95 {
		t.Errorf("only %d of %d cases ran wholly in SQL", inSQL, total)
	}
}
