package harness

import (
	"testing"

	"github.com/cindex-project/cindex/golden/pgtest"
)

// Prepared returns an option that starts a project from a copy of the database as
// prepare left it. Prepare runs once, for the first test that needs it, on a project
// with the given options. Its files are not copied.
func Prepared(prepare func(*Project), options ...Option) Option { return Kept("", prepare, options...) }

// Kept is Prepared with a name for the database. Prepare does not run if an earlier
// run left one of that name in pgtest.KeptDir.
func Kept(name string, prepare func(*Project), options ...Option) Option {
	template := &pgtest.Template{Kept: name, Prepare: func(t testing.TB) string {
		p := New(t, options...)
		prepare(p)
		if name != "" {
			p.dropPreparedBase() // A later run may be of a build with another base.
		}
		return p.name
	}}
	return func(kind *storeKind) {
		for _, option := range options {
			option(kind)
		}
		kind.prepared = template
	}
}

// InPlace gives a project the Prepared or Kept database itself and not a copy, so
// later projects see what it changes.
func InPlace(kind *storeKind) { kind.inPlace = true }
