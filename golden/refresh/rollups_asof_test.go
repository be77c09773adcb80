package refresh_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const asOfFunctions = `SELECT proname FROM pg_proc WHERE pronamespace = 'cindex'::regnamespace AND proname LIKE '%\_as\_of'`

func TestAsOfFollowsSwaps(t *testing.T) {
	p := refreshed(t, contracts("ious", "active", "", ""))
	p.Exec("CREATE VIEW public.earlier AS SELECT sum(amount) FROM cindex.ious_as_of(30)")
	p.Expect("TABLE public.earlier", "28")

	apply(p, contracts("ious", "active", "", offsetLine))
	swapped(t, p, "ious")
	p.Expect("TABLE public.earlier", "28")
	p.Expect("SELECT _contract_id, note FROM cindex.ious_as_of(30) ORDER BY 1", "c|10", "d|10", "e|10")

	p.Install(contracts("ious", "active", "", ""))
	blocked(t, p, "ious", "view public.earlier reads function cindex.ious_as_of")
	p.Exec("DROP VIEW public.earlier")
	p.Refresh()
	swapped(t, p, "ious")
	p.Expect("SELECT sum(amount) FROM cindex.ious_as_of(30)", "28")

	apply(p, contracts("ious", "creates", "", ""))
	p.Expect(asOfFunctions, "ious_as_of")
	p.Expect("SELECT count(*) FROM cindex.ious_as_of(30)", "5")
}

func TestLongestNamesKeepTheirOwnObjects(t *testing.T) {
	stem := strings.Repeat("n", 62)
	filters := func(columns string) []string {
		return []string{
			contracts(stem+"a", "active", "", columns+byOwner(stem+"c", "most = 'max(amount)'")),
			contracts(stem+"b", "lifecycle", "", columns+byOwner(stem+"d", "least = 'min(amount)'")),
		}
	}
	p := refreshed(t, filters("")...)
	apply(p, filters(offsetLine)...)
	functions := p.Rows(asOfFunctions + " ORDER BY prorettype::regtype::text")
	if len(functions) != 4 {
		t.Fatalf("got the functions %v, want one for each index and rollup", functions)
	}
	p.Expect("SELECT count(note) FROM cindex."+functions[0]+"(30)", "3")
	p.Expect("SELECT count(note) FROM cindex."+functions[1]+"(30)", "5")
	p.Ingest(harness.Tx(60, createFor("g", "bob", "64")))
	p.Refresh()
	p.Expect("TABLE cindex."+stem+"c ORDER BY 1", "alice|16", "bob|64")
	p.Expect("TABLE cindex."+stem+"d ORDER BY 1", "alice|16", "bob|32")
}
