package ingest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

func summed(name, source, top, rest string) string {
	return fmt.Sprintf("version = 2\nname = %q\nsource = %q\nwhere = '.template_fqn == %q'\n%s\n[select]\namount = 'decimal(.payload.amount)'\n%s\n[rollups.%[1]s_sum]\nvalues = { total = 'sum(amount)' }\n", name, source, coin, top, rest)
}

func TestAMovedContractCountsOnceAfterRetention(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"returns", "rebuild"} {
		t.Run(how, func(t *testing.T) {
			p := harness.New(t)
			p.Install(summed("minted", "creates", "retention = { max_offsets = 20 }", ""))
			p.Ingest(harness.Tx(1, worth(10).On("A"), worth(100).On("A")), harness.Tx(2, harness.Unassign(coin, "c10", "A", 1)), harness.Tx(3, create("x")), harness.Tx(50, create("y")))
			back := harness.Tx(51, worth(10).AssignedTo("B", 1))
			if how == "rebuild" {
				p.Ingest(back)
			}
			p.Refresh()
			p.Strict().Expect("SELECT total FROM cindex.minted_sum", "110")
			p.Owner.Exec("SELECT prune_archived_to_offset(3)")
			if how == "rebuild" {
				p.Run("rebuild", "minted")
			} else {
				p.Ingest(back)
			}
			p.Refresh()
			p.Strict().Expect("SELECT total FROM cindex.minted_sum", "110")
		})
	}
}

func TestAFilterThatChangedWhileAContractWasAwayReadsIt(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	both := func(rest string) []string {
		return []string{summed("act", "active", "", rest), summed("life", "lifecycle", "", rest)}
	}
	p.Install(append(both(""), summed("narrow", "active", "", ""), summed("redef", "active", "", ""))...)
	p.Ingest(harness.Tx(1, worth(10).On("A"), worth(100).On("A")), harness.Tx(2, harness.Unassign(coin, "c10", "A", 1)), harness.Tx(3, create("x")), harness.Tx(4, create("y")))
	p.Refresh()
	p.Owner.Exec("SELECT prune_archived_to_offset(3)")
	p.Install(append(both("again = 'decimal(.payload.amount) + 0'"),
		strings.Replace(summed("narrow", "active", "", ""), `"'`, `" and .payload.amount != "10"'`, 1),
		strings.Replace(summed("redef", "active", "", ""), `.amount)'`, `.amount) * 2'`, 1))...)
	p.Refresh()
	p.Ingest(harness.Tx(5, worth(10).AssignedTo("B", 1)))
	p.Refresh()
	p.Strict().Expect("SELECT count(*), sum(again) FROM cindex.act", "2|110")
	p.Strict().Expect("SELECT count(*), sum(again) FROM cindex.life WHERE _live", "2|110")
	p.Strict().Expect("SELECT total FROM cindex.narrow_sum", "100")
	p.Strict().Expect("SELECT total FROM cindex.redef_sum", "220")
	p.Run("verify")
}

func TestItemsAndViewsFollowAContractThatMoves(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	each := func(name, source, item string) string {
		return fmt.Sprintf("version = 2\nname = %q\nsource = %q\nretention = { max_offsets = 1 }\nwhere = '.template_fqn == %q'\neach = '.payload.parts[]'\n[select]\nk = 'text(.contract_id)'\namount = 'decimal(.item)'\n%s\n[rollups.%[1]s_sum]\nvalues = { total = 'sum(amount)' }\n", name, source, coin, item)
	}
	p.Install(each("ea", "active", ""), each("el", "lifecycle", "event = '.event_type'"),
		"name = 'v'\nsource = 'sql'\nversion = 2\nper = ['k']\ninputs = { ea = ['k'] }\nsql = 'SELECT sum(amount) AS total FROM ea'\n[columns]\ntotal = 'numeric'\n")
	c := harness.Create(coin, "c", `{"parts": ["1", "2"]}`)
	for i, step := range []struct {
		e     harness.Event
		total string
	}{{c.On("A"), "3"}, {harness.Unassign(coin, "c", "A", 1), "0"}, {create("x"), "0"}, {create("y"), "0"}, {c.AssignedTo("B", 1), "3"}, {harness.Archive(coin, "c").On("B"), "0"}} {
		p.Ingest(harness.Tx(int64(i+1), step.e))
		p.Refresh()
		for _, name := range []string{"ea_sum", "el_sum", "v"} {
			p.Strict().Expect(fmt.Sprintf("SELECT coalesce(sum(total), 0) FROM cindex.%s -- step %d", name, i), step.total)
		}
		p.Strict().Expect("SELECT documents = (SELECT count(*) FROM cindex.ea) FROM cindex._status WHERE name = 'ea'", "t")
	}
}
