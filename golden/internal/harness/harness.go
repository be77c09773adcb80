// Package harness sets up end-to-end tests. Each test gets a Project: a folder
// for filters and migrations, and a database of its own with an empty local store.
//
// The set-up is the least forgiving one that cindex supports. The database sorts
// by language and runs outside UTC, PQS lives outside public and belongs to another
// role, and cindex runs as a role with only the rights that it documents.
//
//	func TestMain(m *testing.M) { harness.Main(m) }
//
//	func TestOwner(t *testing.T) {
//		t.Parallel()
//		p := harness.New(t)
//		p.Ingest(harness.Tx(10, harness.Create("app:Main:Iou", "c1", `{"owner": "alice"}`)))
//		p.Install(filter)
//		p.Refresh()
//		p.Expect("SELECT _offset, owner FROM cindex.ious", "10|alice")
//	}
//
// A method fails the test when its step fails. Those named Try… return the error
// instead, and are the ones to call from another goroutine.
package harness

import (
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/cindex-project/cindex/golden/pgtest"
	"github.com/cindex-project/cindex/runtime"
)

// Main runs a package's tests, then removes the cluster and the binary that they used.
func Main(m *testing.M) { pgtest.Main(m, removeBinary) }

// Option changes the store that a project starts with.
type Option func(*storeKind)

// Dialect34 makes the store behave as PQS 3.4 does.
func Dialect34(kind *storeKind) { kind.dialect34 = true }

// NoStore leaves the database without a store, until the test ingests something.
// cindex's role then has no right to read it before GrantReading.
func NoStore(kind *storeKind) { kind.absent = true }

// Project is one test's files and database. Its Session is cindex's role, with
// cindex.allow_stale on, so that a test can look at the rows of an index that has stopped.
type Project struct {
	*Session
	// Owner is the role that owns PQS. It has PQS's schema on its search path.
	Owner *Session
	// Admin is the superuser.
	Admin *Session
	// Dir is the working folder of commands. Filters and Migrations are inside it.
	Dir, Filters, Migrations string
	// Env holds further NAME=value pairs for commands. They override the harness's own.
	Env []string
	// Params are the configured parameters, in this process and for commands. They
	// start empty, and may be changed or replaced between steps.
	Params map[string]string
	// Logger writes to the test's log.
	Logger *slog.Logger

	t      testing.TB
	name   string
	kind   storeKind
	store  func() (*runtime.Store, error)
	opened openedDatabase
}

// New creates a project that is removed when the test ends.
func New(t testing.TB, options ...Option) *Project {
	t.Helper()
	p := &Project{t: t, Dir: t.TempDir(), Params: map[string]string{}, Logger: slog.New(slog.NewTextHandler(t.Output(), nil))}
	for _, option := range options {
		option(&p.kind)
	}
	p.Filters, p.Migrations = filepath.Join(p.Dir, "filters"), filepath.Join(p.Dir, "migrations")
	must(t, os.Mkdir(p.Filters, 0o750))

	p.name = p.kind.database(t)
	p.Session = &Session{t: t, URL: roleURL(t, Role, p.name), stale: true}
	p.Owner = &Session{t: t, URL: roleURL(t, OwnerRole, p.name)}
	p.Admin = &Session{t: t, URL: pgtest.URL(t, p.name)}
	p.store = sync.OnceValues(p.openStore)
	return p
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
