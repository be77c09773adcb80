// Package base holds the fixed SQL that migrations install: the catalog, the routines that keep
// indexes current, the functions that generated expressions call, and the steps from each released version.
package base

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

//go:embed */*.sql
var files embed.FS

// layers are the folders, in the order in which they are installed. A file
// uses only what it defines itself, and what the files before it define.
var layers = []string{"tables", "jq", "source", "derived", "access", "views", "history", "lifecycle", "window", "delivery"}

// Script returns the base, with the steps that lead to it from the installed catalog version, which is 0 for none.
func Script(installed int) string {
	paths := layerFiles()
	if installed == 0 {
		return read(paths...)
	}
	// The steps need the first file's routine, and the others need the steps' columns.
	script := []string{strings.ReplaceAll(read("upgrade/outgoing.sql"), "{digest}", Digest()), read(paths[0])}
	for version := installed + 1; version <= catalog.Version; version++ {
		script = append(script, read(fmt.Sprintf("upgrade/%03d.sql", version)))
	}
	return strings.Join(append(script, read(paths[1:]...)), "\n")
}

// Digest returns the SHA-256 of the layers, in hexadecimal.
var Digest = sync.OnceValue(func() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(read(layerFiles()...)))) })

func layerFiles() (paths []string) {
	for _, layer := range layers {
		found, _ := fs.Glob(files, layer+"/*.sql") // The pattern is well formed.
		paths = slices.Concat(paths, found)
	}
	return paths
}

// shared puts in the queries that the runtime also runs by itself.
var shared = strings.NewReplacer(
	"{find}", strings.TrimSpace(catalog.FindSourceSQL), "{open}", strings.TrimSpace(catalog.OpenSourceSQL),
	"{marks_pruning}", strings.TrimSpace(catalog.MarksPruningSQL), "{compare}", strings.TrimSpace(catalog.CompareTransactionSQL),
	"{has_stays}", strings.TrimSpace(catalog.HasStaysSQL), "{features}", strings.TrimSpace(catalog.FeaturesSQL),
	"{newer}", strings.TrimSpace(catalog.NewerRevisionSQL), "{functions}", strings.TrimSpace(catalog.FunctionsSQL),
	"{first_stays}", strings.TrimSpace(catalog.FirstStaysSQL("$1", "cindex_internal.place")),
	"{ended_stays}", strings.TrimSpace(catalog.EndedStaysSQL("$1", "cindex_internal.place")))

func read(paths ...string) string {
	scripts := make([]string, len(paths))
	for i, path := range paths {
		data, err := files.ReadFile(path)
		if err != nil {
			panic(err)
		}
		scripts[i] = shared.Replace(string(data))
	}
	// A checkout with CRLF line ends must build a cindex that writes the same migrations.
	return strings.ReplaceAll(strings.Join(scripts, "\n"), "\r\n", "\n")
}
