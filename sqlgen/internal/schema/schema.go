// Package schema holds the fixed SQL that migrations install: the catalog, the
// routines that refresh indexes, and the functions that generated expressions call.
package schema

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed */*.sql
var files embed.FS

// Catalog returns the script of each catalog version, the first one first.
// A released script never changes.
func Catalog() []string { return read("catalog/*.sql") }

// Routines returns every function, procedure and view, as statements that replace older ones.
func Routines() string {
	return strings.Join(append(read("jq/*.sql"), read("routines/*.sql")...), "\n")
}

func read(pattern string) []string {
	names, err := fs.Glob(files, pattern)
	if err != nil {
		panic(err)
	}
	scripts := make([]string, len(names))
	for i, name := range names {
		data, err := files.ReadFile(name)
		if err != nil {
			panic(err)
		}
		// A checkout with CRLF line ends must build a cindex that writes the same migrations.
		scripts[i] = strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	return scripts
}
