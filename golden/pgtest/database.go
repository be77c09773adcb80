package pgtest

import (
	_ "embed"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
)

//go:embed collation.sql
var findCollation string

var databases atomic.Int64

// Empty is the template with nothing in it.
var Empty = &Template{}

// Database creates an empty database and returns a superuser's URL for it.
func Database(t testing.TB) string {
	t.Helper()
	return URL(t, Empty.Copy(t))
}

// A Template is a database that is made once, for the first test that needs it, and then copied.
type Template struct {
	// Prepare returns the name of a database of the test's own, whose contents the template takes.
	Prepare func(testing.TB) string
	// Kept, unless empty, names a template that lasts in KeptDir. Prepare does not run if an earlier run left it.
	Kept string

	once sync.Once
	name string
}

// Copy creates a database that is dropped when the test ends, and returns its name.
func (template *Template) Copy(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("test_%d", databases.Add(1))
	Exec(t, "CREATE DATABASE "+name+" TEMPLATE "+template.Name(t))
	t.Cleanup(func() { Exec(t, "DROP DATABASE "+name+" WITH (FORCE)") })
	return name
}

// Name returns the name of the template's own database.
func (template *Template) Name(t testing.TB) string {
	t.Helper()
	template.once.Do(func() { template.name = template.create(t) })
	if template.name == "" {
		t.Fatal("the template database could not be prepared: see the first test that used it")
	}
	return template.name
}

func (template *Template) create(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("template_%d", databases.Add(1))
	if template.Kept != "" {
		if name = "kept_" + template.Kept; selectText(t, "SELECT count(*)::text FROM pg_database WHERE datname = $1", name) == "1" {
			return name
		}
	}
	if template.Prepare == nil {
		clause := selectText(t, "SELECT coalesce(("+findCollation+"), '')")
		if clause == "" {
			t.Fatal("PostgreSQL has no collation other than C: install a UTF-8 locale")
		}
		Exec(t, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8' "+clause)
		return name
	}
	prepared := template.Prepare(t)
	// PostgreSQL copies only a database that has no sessions.
	Exec(t, "ALTER DATABASE "+prepared+" ALLOW_CONNECTIONS false",
		"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '"+prepared+"'",
		"CREATE DATABASE "+name+" TEMPLATE "+prepared)
	return name
}
