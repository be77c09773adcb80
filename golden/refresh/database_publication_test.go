package refresh_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/harness"
)

const summedIous = `name = "held"
source = "active"
version = 2
where = '.template_fqn == "app:Main:Iou"'
[select]
amount = 'decimal(.payload.amount)'
[rollups.owed]
values = { total = "sum(amount)" }
`

func TestEverythingWorksUnderAPublicationOfAllTables(t *testing.T) {
	t.Parallel()
	for name, migrate := range map[string]func(*harness.Project){
		"cindex": func(p *harness.Project) { p.Migrate() },
		"tern":   func(p *harness.Project) { p.Tern("migrate") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t, harness.NoStore)
			p.PublishAllTables()
			p.Ingest(transaction(1), transaction(2))
			p.GrantReading()
			p.WriteFilters(summedIous, payments)
			p.Compile()
			migrate(p)
			p.Refresh()
			p.Run("rebuild", "held")
			p.Refresh()
			p.Ingest(transaction(3), transaction(4))
			p.Refresh()
			p.Expect("SELECT total FROM cindex.owed", "4")

			p.Owner.Exec("SELECT reset_to_offset($1)", offset(3))
			p.Refresh()
			p.Expect("SELECT total FROM cindex.owed", "3")
			p.Ingest(transaction(4), transaction(5))
			p.Refresh()
			p.Owner.Exec("SELECT prune_archived_to_offset($1)", offset(2))
			p.Refresh()
			p.Expect("SELECT total FROM cindex.owed", "5")
			p.ExpectReplicaIdentities()
		})
	}
}
