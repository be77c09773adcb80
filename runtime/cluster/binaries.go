package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// installPatterns are where packagers put a server that is not on PATH.
var installPatterns = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
}

// findBinaries returns the folder that holds initdb and postgres.
func findBinaries(ctx context.Context) (string, error) {
	if dir := os.Getenv("CINDEX_PG_BIN"); dir != "" {
		if !holdsServer(dir) {
			return "", fmt.Errorf("CINDEX_PG_BIN is %q, which does not hold initdb and postgres", dir)
		}
		return filepath.Abs(dir)
	}
	for _, dir := range candidateFolders(ctx) {
		if holdsServer(dir) {
			return dir, nil
		}
	}
	return "", errors.New("no PostgreSQL server found: install PostgreSQL 14 or later " +
		"(apt-get install postgresql, brew install postgresql@17), or set CINDEX_PG_BIN to the folder that holds initdb")
}

func candidateFolders(ctx context.Context) []string {
	var dirs []string
	if initdb, err := exec.LookPath("initdb"); err == nil {
		dirs = append(dirs, filepath.Dir(initdb))
	}
	if out, err := exec.CommandContext(ctx, "pg_config", "--bindir").Output(); err == nil {
		dirs = append(dirs, strings.TrimSpace(string(out)))
	}
	for _, pattern := range installPatterns {
		matches, _ := filepath.Glob(pattern) // The patterns are fixed and well formed.
		slices.Reverse(matches)              // Newest first.
		dirs = append(dirs, matches...)
	}
	return dirs
}

func holdsServer(dir string) bool {
	for _, name := range []string{"initdb", "postgres"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return false
		}
	}
	return true
}
