package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

const objects = `
SELECT relname::text FROM pg_class WHERE relnamespace::regnamespace::text LIKE 'cindex%'
UNION ALL SELECT proname FROM pg_proc WHERE pronamespace::regnamespace::text LIKE 'cindex%'
UNION ALL SELECT typname FROM pg_type WHERE typnamespace::regnamespace::text LIKE 'cindex%'
UNION ALL SELECT tgname FROM pg_trigger WHERE NOT tgisinternal
UNION ALL SELECT id FROM cindex_internal.rollups
UNION ALL SELECT rollup FROM cindex_internal.generation_rollups
UNION ALL SELECT view_name FROM cindex_internal.former_views ORDER BY 1`

func TestRollupChangesInPlace(t *testing.T) {
	p := refreshed(t, pays("", ""))
	before := p.Rows(objects)
	p.Install(pays("", paid))
	p.Expect(allPaid, wholePaid...)

	p.Install(pays("", byOwner("spent", "total = 'sum(amount)', least = 'min(amount)'")))
	p.Expect("TABLE cindex.spent ORDER BY 1", wholePaid...)
	p.Expect("SELECT to_regclass('cindex.paid')", "NULL")

	p.Install(pays("", byOwner("spent", "most = 'max(amount)', n = 'count()'")))
	p.Ingest(harness.Tx(60, payFor("e", "alice", "16")))
	p.Refresh()
	p.Expect("TABLE cindex.spent ORDER BY 1", "alice|16|3", "bob|8|2")

	p.Install(pays("", paid))
	p.Expect(allPaid, "alice|21|1", "bob|10|2")

	apply(p, pays("", ""))
	p.Expect(objects, before...)
	p.Expect(generations, "1")
}

func TestUsersViewOutlivesAChangeOfOtherColumns(t *testing.T) {
	p := refreshed(t, pays("", paid))
	p.Exec("GRANT SELECT ON cindex.paid TO " + harness.OwnerRole + "; GRANT USAGE ON SCHEMA cindex TO " + harness.OwnerRole)
	p.Owner.Exec("CREATE VIEW public.report AS SELECT owner, total FROM cindex.paid")
	p.Install(pays("", byOwner("paid", "n = 'count()', total = 'sum(amount)'")))
	p.Ingest(harness.Tx(60, payFor("e", "alice", "16")))
	p.Refresh()
	p.Owner.Expect("TABLE public.report ORDER BY 1", "alice|21", "bob|10")
	p.Owner.Expect(allPaid, "alice|3|21", "bob|2|10")

	apply(p, pays("", offsetLine+paid))
	must(t, p.Database().Drop(t.Context(), "pays", runtime.DropOptions{Retired: true}))
	p.Ingest(harness.Tx(70, payFor("f", "bob", "32")))
	p.Refresh()
	p.Owner.Expect("TABLE public.report ORDER BY 1", "alice|21", "bob|42")
}

func TestUsersViewRefusesTheLossOfWhatItReads(t *testing.T) {
	t.Parallel()
	for name, rollup := range map[string]string{
		"removed": "",
		"renamed": byOwner("spent", "total = 'sum(amount)'"),
		"retyped": byOwner("paid", "total = 'count()'"),
	} {
		t.Run(name, func(t *testing.T) {
			p := refreshed(t, pays("", paid))
			p.Exec("CREATE VIEW public.report AS SELECT owner, total FROM cindex.paid")
			p.WriteFilters(pays("", rollup))
			p.Compile()
			_, err := p.TryMigrate()
			mentions(t, err, "view public.report reads")
			p.Expect(allPaid, wholePaid...)

			p.Exec("DROP VIEW public.report")
			p.Migrate()
			p.Expect("SELECT relname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relname = 'paid' AND attname = 'least'")
		})
	}
}

func TestUsersViewBlocksASwapThatRemovesItsRollup(t *testing.T) {
	p := refreshed(t, pays("", paid))
	p.Exec("CREATE VIEW public.report AS SELECT owner, total FROM cindex.paid")
	p.Ingest(harness.Tx(60, payFor("e", "alice", "16")))
	p.Install(pays("", offsetLine))
	blocked(t, p, "pays", "view public.report reads")
	p.Expect("TABLE public.report ORDER BY 1", "alice|21", "bob|10")

	p.Exec("DROP VIEW public.report")
	p.Refresh()
	swapped(t, p, "pays")
	p.Expect("SELECT to_regclass('cindex.paid')", "NULL")
}

func TestRollupMovesToAnotherIndex(t *testing.T) {
	p := refreshed(t, pays("", paid), contracts("ious", "active", "", ""))
	apply(p, pays("", ""), contracts("ious", "active", "", paid))
	p.Expect(allPaid, "alice|16|16", "bob|32|32")
	apply(p, pays("", paid), contracts("ious", "active", "", ""))
	p.Expect(allPaid, wholePaid...)
}

func TestDropLeavesNothingBehind(t *testing.T) {
	p := refreshed(t, contracts("kept", "creates", "", ""))
	before := p.Rows(objects)
	held := byOwner("held", "most = 'max(amount)'")
	apply(p, pays(keepLast+"indexes = [['owner', 'amount']]\n", paid), contracts("ious", "active", "", held))
	p.Exec("CREATE VIEW public.report AS SELECT owner FROM cindex.held")
	apply(p, pays(keepLast, byOwner("spent", "n = 'count()'")), contracts("ious", "active", "", offsetLine+byOwner("held", "n = 'count()'")))

	p.RemoveFilter("pays")
	p.RemoveFilter("ious")
	p.Install()
	mentions(t, p.Database().Drop(t.Context(), "ious", runtime.DropOptions{}), "in use", "report")
	p.Exec("DROP VIEW public.report")
	for _, name := range []string{"pays", "ious"} {
		must(t, p.Database().Drop(t.Context(), name, runtime.DropOptions{}))
	}
	p.Expect(objects, before...)

	apply(p, pays(keepLast, paid))
	p.Expect(allPaid, wholePaid...)
}
