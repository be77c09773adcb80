package harness

import (
	"cmp"
	"fmt"
	"sync"
	"testing"
)

// Prepared returns an option that starts a project from a copy of the database as
// prepare left it. Prepare runs once, for the first test that needs it, on a project
// with the default store. Its files are not copied.
func Prepared(prepare func(*Project)) Option {
	shared := &preparation{prepare: prepare}
	return func(kind *storeKind) { kind.prepared = shared }
}

type preparation struct {
	prepare  func(*Project)
	name     string // empty unless the database is kept
	once     sync.Once
	database string
}

// template returns the name of the prepared database.
func (s *preparation) template(t testing.TB) string {
	t.Helper()
	s.once.Do(func() {
		name := cmp.Or(s.name, fmt.Sprintf("template_%d", databases.Add(1)))
		kept, err := selectArray("SELECT ARRAY(SELECT datname::text FROM pg_database WHERE datname = $1)", name)
		must(t, err)
		if len(kept) > 0 {
			s.database = name
			return
		}
		p := New(t)
		s.prepare(p)
		// PostgreSQL copies only a database that has no sessions.
		must(t, execute(cluster.URL(),
			"ALTER DATABASE "+p.name+" ALLOW_CONNECTIONS false",
			"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '"+p.name+"'",
			"CREATE DATABASE "+name+" OWNER "+OwnerRole+" TEMPLATE "+p.name,
			"GRANT CREATE ON DATABASE "+name+" TO "+Role))
		s.database = name
	})
	if s.database == "" {
		t.Fatal("the shared database could not be prepared: see the first test that used it")
	}
	return s.database
}
