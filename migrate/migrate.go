// Package migrate turns compiled filters into tern migrations, and applies them.
// A folder only ever grows: each file holds what changed since the one before,
// names that one's hash, and has no down half.
package migrate

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"

	"github.com/cindex-project/cindex/migrate/internal/apply"
	"github.com/cindex-project/cindex/migrate/internal/diff"
	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/sqlgen"
)

// Result describes the next migration of a folder. It is zero when nothing changed.
type Result struct {
	// File is the migration's path.
	File string
	// Changes say what it does and what that costs, a sentence each.
	Changes []string
}

// Print returns one complete migration for a database that has no cindex yet.
func Print(indexes []sqlgen.Index) (string, error) {
	draft, err := diff.Next(nil, indexes)
	if err != nil {
		return "", err
	}
	return draft.Text, nil
}

// Check returns what Append would do, and writes nothing.
func Check(path string, indexes []sqlgen.Index) (Result, error) {
	_, draft, err := next(path, indexes)
	return describe(path, draft), err
}

// Append writes the migration that takes a folder to indexes, if they differ,
// and the folder's lock file and tern.conf.
func Append(path string, indexes []sqlgen.Index) (Result, error) {
	files, draft, err := next(path, indexes)
	if err != nil {
		return Result{}, err
	}
	if draft != nil {
		if err := folder.Add(path, draft.Name, draft.Text); err != nil {
			return Result{}, err
		}
		files = append(files, draft.File)
	}
	return describe(path, draft), folder.Settle(path, files)
}

func next(path string, indexes []sqlgen.Index) ([]folder.File, *diff.Draft, error) {
	files, err := folder.Read(path)
	if err != nil {
		return nil, nil, err
	}
	draft, err := diff.Next(files, indexes)
	return files, draft, err
}

func describe(path string, draft *diff.Draft) Result {
	if draft == nil {
		return Result{}
	}
	return Result{File: filepath.Join(path, draft.Name), Changes: draft.Changes}
}

// ApplyOptions says where to apply migrations.
type ApplyOptions struct {
	// URL is a PostgreSQL connection string. When it is empty the PG* variables apply.
	URL string
	// Logger may be nil.
	Logger *slog.Logger
}

// Apply does what `tern migrate` does in the folder, and returns the names of the files that it applied.
func Apply(ctx context.Context, path string, options ApplyOptions) ([]string, error) {
	return apply.Folder(ctx, path, options.URL, cmp.Or(options.Logger, slog.New(slog.DiscardHandler)))
}
