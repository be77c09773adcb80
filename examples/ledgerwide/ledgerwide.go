// Package ledgerwide holds the filters behind GraphQL's ledger-wide queries.
package ledgerwide

import (
	"embed"
	"io/fs"
)

//go:embed *.toml
var embedded embed.FS

// Filters returns the filters, one NAME.toml for each, at the root.
func Filters() fs.FS { return embedded }
