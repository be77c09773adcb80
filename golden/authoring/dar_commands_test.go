package authoring_test

import (
	"strings"
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const sound = `{"owner": "alice", "amount": "1.5000000000", "note": "hi", "open": true, "legs": [], "state": {"tag": "Due", "value": {}}, "box": {"item": "7"}}`

func failsWith(t *testing.T, outcome harness.Outcome, wants ...string) {
	t.Helper()
	mentions(t, outcome, append(wants, "exit status 1")...)
}

func TestWrittenFiltersIndexOldAndNewContracts(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.WriteFile("app.dar", string(dar(t, app(decimalType, "fee"))))
	mentions(t, p.Run("dar", "list", "app.dar", "--json").Stdout, `"package_id"`, `"templates"`, `"interfaces"`)
	mentions(t, p.Run("dar", "filters", "app.dar", "filters").Stdout, "3 written")
	p.Run("dar", "diff", "filters", "app.dar")
	p.Install()
	p.Ingest(harness.Tx(1,
		harness.Create("app:Main:Iou", "old", sound),
		harness.Create("app:Main:Iou", "new", `{"fee": "0.1", "lock": {"until": "2026-01-01T00:00:00Z"}, `+sound[1:]),
		harness.Exercise("app:Main:Iou", "Pay", "old", `{"to": "bob"}`, `"2.5"`)))
	p.Refresh()
	p.Expect("SELECT concat_ws(' ', amount + fee, box_item + 1, box_item_2, open, state_tag, extract(year FROM lock_until)) FROM cindex.iou ORDER BY _contract_id",
		"1.6000000000 8 t Due 2026", "8 t Due")
	p.Expect(`SELECT "to" || result * 2 FROM cindex.iou_pay`, "bob5.0")
	mentions(t, p.Serve().Post("/graphql", `{"query": "{ __schema { types { fields { name } } } }"}`).Body, "lock_until")

	p.WriteFile("next.dar", string(dar(t, app(decimalType, "fees"))))
	failsWith(t, p.TryRun("dar", "diff", "filters", "next.dar"), `filter iou, column "fee"`, "Did you mean `fees`")
	failsWith(t, p.TryRun("dar", "filters", "next.dar", "filters"), "iou.toml", "--force")
	mentions(t, p.Run("dar", "filters", "next.dar", "filters", "--force").Stdout, "1 written, 2 unchanged")
}

func TestRefinedColumns(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.WriteFile("a,b.dar", string(dar(t, app(decimalType))))
	p.WriteFilters(`name = "ious"
source = "lifecycle"
version = 1
on_error = "skip"
where = '` + isIou + `'
[select]
owner = '.payload.owner'
amount = '.payload.amount'
note = '.payload.note'
open = '.payload.open'
until = '.payload.lock.until'
`)
	mentions(t, p.Run("explain", "filters", "--dar", "a,b.dar", "--json").Stdout, `"numeric"`)
	p.Run("compile", "filters", "migrations", "--dar", "a,b.dar")
	p.Migrate()
	events := []harness.Event{harness.Create("app:Main:Iou", "sound", sound)}
	for _, change := range [][2]string{{`"1.5000000000"`, `"NaN"`}, {`"hi"`, "{}"}, {"true", `"true"`}, {`"alice"`, "null"}, {`"legs"`, `"lock": {"until": "soon"}, "legs"`}} {
		events = append(events, harness.Create("app:Main:Iou", change[0], strings.Replace(sound, change[0], change[1], 1)))
	}
	p.Ingest(harness.Tx(1, events...))
	p.Refresh()
	p.Expect("SELECT concat_ws(' ', owner, amount * 2, note, NOT open, until) FROM cindex.ious", "alice 3.0000000000 hi f")
	p.Expect("SELECT count(*) FROM cindex._rejects", "5")
	p.Expect("SELECT DISTINCT 'indexed' FROM pg_indexes WHERE tablename LIKE 'ious%' AND indexdef LIKE '%(owner%'", "indexed")
	p.Run("verify")
	mentions(t, p.Serve().Post("/query/ious", "{}").Body, `"amount":"1.5000000000"`)

	mentions(t, p.Run("compile", "filters", "migrations", "--dar", "a,b.dar").Stdout, "nothing changed")
	failsWith(t, p.TryRun("compile", "filters", "migrations"), `column "amount" of ious is numeric`, "--dar")
}
