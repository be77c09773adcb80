package ingest_test

import (
	"testing"

	"github.com/cindex-project/cindex/golden/internal/canton"
	"github.com/cindex-project/cindex/golden/internal/harness"
)

func TestEmptyDatabaseBeforeOrAfterMigrating(t *testing.T) {
	t.Parallel()
	const notes = "version = 2\nname = 'notes'\nsource = 'lifecycle'\nwhere = '.template_fqn == \"" + note + "\"'\n[select]\nid = '.contract_id'\n"
	for _, migrated := range []bool{false, true} {
		p, s := harness.New(t, harness.NoStore), &canton.Server{Updates: []canton.Element{tx(1, create("a"))}}
		configure(p, s.Start(t), fromBeginning)
		if migrated {
			p.Install(notes)
		}
		p.Run("--config", "ledger.toml", "ingest", "ledger")
		p.Install(notes)
		p.Refresh()
		p.Expect("SELECT id FROM cindex.notes", "a")
	}
}
