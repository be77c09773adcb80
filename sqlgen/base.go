package sqlgen

import (
	"github.com/cindex-project/cindex/sqlgen/internal/base"
	"github.com/cindex-project/cindex/sqlgen/internal/check"
)

// Base returns the script that brings a database to this build's base: the catalog and every fixed
// routine. installed is the catalog version that it has, or 0 for none. Running it again changes nothing.
func Base(installed int) string { return base.Script(installed) }

// BaseDigest identifies this build's base.
func BaseDigest() string { return base.Digest() }

// Check parses a script, and the PL/pgSQL in it, with PostgreSQL's own parser.
// In a build without cgo, and on macOS, it checks nothing.
func Check(script string) error { return check.Script(script) }
