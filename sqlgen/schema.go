package sqlgen

import (
	"github.com/cindex-project/cindex/sqlgen/internal/check"
	"github.com/cindex-project/cindex/sqlgen/internal/schema"
)

// CatalogScripts returns the script that reaches each catalog version from the
// one before, starting with version 1.
func CatalogScripts() []string { return schema.Catalog() }

// Routines returns the fixed functions, procedures and views of the latest
// catalog version. Running it again replaces them.
func Routines() string { return schema.Routines() }

// Check parses a script, and the PL/pgSQL in it, with PostgreSQL's own parser.
// In a build without cgo, and on macOS, it checks nothing.
func Check(script string) error { return check.Script(script) }
