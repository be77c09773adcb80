// Package examples holds ready filters for Canton Coin and the CIP-0056 token
// standard. None of them needs editing: party ids are parameters. Each file opens
// with the question that it answers and the SQL that answers it.
package examples

import (
	"embed"
	"io/fs"
)

//go:embed filters/*.toml
var embedded embed.FS

// Filters returns the example filters, one NAME.toml for each, at the root.
func Filters() fs.FS {
	filters, err := fs.Sub(embedded, "filters")
	if err != nil {
		panic(err) // Sub fails only on a malformed path.
	}
	return filters
}
