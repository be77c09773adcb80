package harness

import (
	"sync"
	"testing"

	"github.com/cindex-project/cindex/golden/pgtest"
)

// Backup copies the project's database, PQS included, and returns what puts the copy in its place. Both end every session.
func (p *Project) Backup() (restore func()) {
	p.t.Helper()
	backup := &pgtest.Template{Prepare: func(testing.TB) string { return p.name }}
	p.disconnect()
	name := backup.Name(p.t)
	pgtest.Exec(p.t, "ALTER DATABASE "+p.name+" ALLOW_CONNECTIONS true")
	p.t.Cleanup(func() { pgtest.Exec(p.t, "DROP DATABASE "+name) })
	return func() {
		p.t.Helper()
		p.disconnect()
		pgtest.Exec(p.t, "DROP DATABASE "+p.name+" WITH (FORCE)", "CREATE DATABASE "+p.name+" TEMPLATE "+name)
		handOver(p.t, p.name)
	}
}

// disconnect closes the project's own connections, which open again on their next use.
func (p *Project) disconnect() {
	p.Store().Close()
	p.store = sync.OnceValues(p.openStore)
	if p.opened.database != nil {
		p.opened.database.Close()
		p.opened.database = nil
	}
	p.Session, p.Owner, p.Admin = p.Another(), p.Owner.Another(), p.Admin.Another()
}
