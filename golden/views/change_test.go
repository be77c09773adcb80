package views_test

import (
	"fmt"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
	"github.com/cindex-project/cindex/runtime"
)

func TestAViewIsServedThroughoutAChange(t *testing.T) {
	p := start(t, filled, totals)
	p.Exec("CREATE SCHEMA mine; CREATE VIEW mine.grand AS SELECT sum(total) FROM cindex.totals")
	reader, party := p.Strict(), p.PartyRole(false, "alice")
	p.Follow(runtime.RefreshOptions{Window: 1})
	for _, step := range []struct{ file, before, after string }{
		{with(filled, "sum(quantity)", "10 * sum(quantity)"), "15", "150"},
		{with(modelFile(t, "fills"), `where = '`, `where = '.argument.ref == "1" and `), "150", "110"},
		{with(totals, "sum(total)", "sum(total) + 1"), "110", "112"},
	} {
		p.Install(step.file)
		harness.Eventually(t, func() error {
			party.Rows("TABLE totals")
			got := reader.Value("TABLE mine.grand")
			if got == step.after {
				return nil
			} else if got != step.before {
				t.Fatalf("between %s and %s, it gave %s", step.before, step.after, got)
			}
			return fmt.Errorf("it still gives %s", got)
		})
	}
	party.Await("TABLE totals", "alice|31")
	p.Await("SELECT count(*) FROM cindex_internal.generations WHERE objects IS NOT NULL", "2")
}

func TestAnInputAndItsViewChangeColumnsTogether(t *testing.T) {
	p := start(t, filled)
	p.Install(with(modelFile(t, "fills"), "quantity =", "size =", "sum(quantity)", "sum(size)"), with(filled, "sum(quantity)", "max(size)"))
	p.Strict().Expect(filledRows, "alice|1|3", "alice|2|4", "bob|1|8")
	p.Exec("CALL cindex.refresh()")
	p.Strict().Expect(filledRows, "alice|1|2", "alice|2|4", "bob|1|8")
}

func TestAnInputWaitsForAViewThatCannotFollowIt(t *testing.T) {
	p := start(t, with(filled, "sum(quantity)", "24 / sum(quantity)"))
	p.Install(with(modelFile(t, "fills"), "decimal(.argument.quantity)", "decimal(.argument.quantity) - 4"))
	mentions(t, p.TryRefresh(runtime.RefreshOptions{}), "division by zero")
	mentions(t, p.Status("fills").Next.Message, "together with the new version of view filled")
	p.Strict().Expect("SELECT sum(total)::integer FROM cindex.filled", "17")
	p.Run("promote", "fills")
	p.Strict().Expect("SELECT sum(quantity) FROM cindex.fills", "-1")
	mentions(t, p.Strict().TryExec(filledRows), "is not current")
}

func TestParametersOfViews(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Ingest(harness.Tx(1, fill("alice", 1, "1"), fill("o'b\\{{X}}", 1, "2"), fill("bob", 1, "4")))
	p.Install(modelFile(t, "fills"), with(filled, "'SELECT sum(quantity) AS total FROM fills'", `"SELECT sum(quantity) AS total FROM fills WHERE quantity >= '{{LEAST}}e0'::numeric"`), with(totals, "GROUP BY", "WHERE taker IN ({{WATCHED}}) GROUP BY"))
	p.Expect("SELECT name, state FROM cindex._status WHERE name <> 'fills' ORDER BY 1", "filled|needs_parameters", "totals|needs_parameters")
	p.Run("params", "set", "LEAST=2", `WATCHED=["alice", "o'b\\{{X}}"]`)
	p.Refresh()
	p.Strict().Expect(totalRows, "alice|NULL", `o'b\{{X}}|2`)
	p.Run("params", "set", "LEAST=0", "WATCHED=alice")
	p.Refresh()
	p.Strict().Expect(totalRows, "alice|1")
	mentions(t, p.TryRun("params", "set", "LEAST=few"), "exit status 1", "view filled", "few")
	p.Strict().Expect(totalRows, "alice|1")
}

func TestRenamingKeepsAViewAndItsEvents(t *testing.T) {
	p := start(t, filled, totals)
	server, m := p.Serve(), newMirror()
	m.follow(t, server, "index=filled")
	p.RemoveFilter("filled")
	p.RemoveFilter("fills")
	p.Install(with(modelFile(t, "fills"), `"fills"`, `"trades"`),
		with(filled, `name = "filled"`, "name = 'done'\nrenamed_from = 'filled'", "fills", "trades"), with(totals, "filled", "done"))
	commit(p, 3, fill("bob", 1, "1"))
	p.Strict().Expect(totalRows, "alice|7", "bob|9")
	expect(t, m.follow(t, server, "index=done"), "upserted {'taker':'bob','order_ref':1,'total':'9'}")
}

func TestRemovingAndDroppingViews(t *testing.T) {
	p := start(t)
	const objects = "SELECT count(*) FROM pg_class WHERE relnamespace IN ('cindex'::regnamespace, 'cindex_internal'::regnamespace) AND relkind <> 'i'"
	before := p.Value(objects)
	p.Install(filled, totals)
	p.Refresh()
	server, m := p.Serve(), newMirror()
	m.follow(t, server, "index=filled")
	p.RemoveFilter("filled")
	p.RemoveFilter("totals")
	p.Install()
	commit(p, 3, fill("bob", 1, "1"))
	mentions(t, p.Strict().TryExec(filledRows), "removed")

	p.Install(filled)
	p.Refresh()
	p.Strict().Expect(filledRows, "alice|1|3", "alice|2|4", "bob|1|9")
	expect(t, m.follow(t, server, "index=filled"), "upserted {'taker':'bob','order_ref':1,'total':'9'}")

	p.RemoveFilter("filled")
	p.Install()
	p.Run("drop", "totals")
	p.Run("drop", "filled")
	commit(p, 4, fill("bob", 1, "1"))
	p.Expect(objects, before)
	p.Expect("SELECT count(*) FROM cindex_internal.changes WHERE feed = 'filled'", "0")
}

func TestUninstallRemovesViews(t *testing.T) {
	p := start(t, filled, totals, modelFile(t, "steps"))
	p.PartyRole(false, "alice")
	p.Run("uninstall", "--yes")
	p.Expect("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'cindex%'")
}

func TestSpaceAndCommentsRebuildNothing(t *testing.T) {
	p := start(t, filled)
	const generations = "SELECT max(id) FROM cindex_internal.generations"
	before := p.Value(generations)
	p.Install(with(filled, "SELECT sum", "select /* 100% {{ */ SUM", "visible_to", "indexes = [['total']]\nvisible_to"))
	commit(p, 3, fill("bob", 1, "1"))
	p.Expect(generations, before)
	p.Expect("SELECT count(*) FROM pg_indexes WHERE tablename LIKE 'filled%' AND indexdef LIKE '%(total)'", "1")
}

func TestTernInstallsAViewWhoseTextHasTemplateMarks(t *testing.T) {
	p := start(t)
	p.WriteFilters(with(filled, `'SELECT sum(quantity) AS total FROM fills'`, `"SELECT max('{{1}} %s $script$ $update$ \\ é') AS total FROM fills -- {{.}}"`, "numeric", "text"))
	p.Compile()
	p.Tern("migrate")
	p.Refresh()
	p.Expect("SELECT DISTINCT total FROM cindex.filled", `{{1}} %s $script$ $update$ \ é`)
}
