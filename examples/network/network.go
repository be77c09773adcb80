// Package network holds the filters that index the network's public data from Scan.
// In them party() also serves to give any other string a text column.
package network

import (
	"embed"
	"io/fs"
)

//go:embed *.toml
var embedded embed.FS

// Filters returns the filters, one NAME.toml for each, at the root.
func Filters() fs.FS { return embedded }
