// Package migrate turns compiled filters into tern migrations, and applies them. A folder only ever
// grows: each file holds the base, one filter, the renames, or views with their inputs, names the hash of the file before it, and has no down half.
package migrate

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/migrate/internal/apply"
	"github.com/cindex-project/cindex/migrate/internal/diff"
	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Migration describes one that a folder lacked.
type Migration struct {
	// File is its path.
	File string
	// Changes say what it does and what that costs, a sentence each.
	Changes []string
}

// Recompile compiles a definition again from its entry. An upgrade needs that for each one in the folder.
type Recompile = diff.Recompile

// MissingError names the installed indexes that have no filter, and were not to be removed.
type MissingError = diff.MissingError

// Print returns one complete migration for a database that has no cindex yet.
func Print(indexes []catalog.Compiled) (string, error) { return diff.Whole(indexes) }

// Installed returns, by name, the indexes that a folder's migrations leave installed.
func Installed(path string) (map[string]catalog.Entry, error) {
	files, err := folder.Read(path)
	return diff.Declared(files), err
}

// Check returns what Append would write, and writes nothing.
func Check(path string, indexes []catalog.Compiled, recompile Recompile, remove ...string) ([]Migration, error) {
	_, drafts, err := next(path, indexes, recompile, remove)
	return describe(path, drafts), err
}

// Append writes the migrations that take a folder to this build's base and to indexes, and the folder's
// lock file and tern.conf. If it is interrupted, the next call goes on from the files that it wrote.
// It removes only the indexes named in remove. Any other that has no filter gives a [MissingError].
func Append(path string, indexes []catalog.Compiled, recompile Recompile, remove ...string) ([]Migration, error) {
	files, drafts, err := next(path, indexes, recompile, remove)
	if err != nil {
		return nil, err
	}
	for _, draft := range drafts {
		if err := folder.Add(path, draft.Name, draft.Text); err != nil {
			return nil, err
		}
		files = append(files, draft.File)
	}
	return describe(path, drafts), folder.Settle(path, files)
}

func next(path string, indexes []catalog.Compiled, recompile Recompile, remove []string) ([]folder.File, []diff.Draft, error) {
	files, err := folder.Read(path)
	if err != nil {
		return nil, nil, err
	}
	drafts, err := diff.Next(files, indexes, recompile, remove...)
	return files, drafts, err
}

func describe(path string, drafts []diff.Draft) (migrations []Migration) {
	for _, draft := range drafts {
		migrations = append(migrations, Migration{File: filepath.Join(path, draft.Name), Changes: draft.Changes})
	}
	return migrations
}

// ApplyOptions says where to apply migrations.
type ApplyOptions struct {
	// Connect opens the connection, which Apply closes.
	Connect func(context.Context) (*pgx.Conn, error)
	// Logger may be nil.
	Logger *slog.Logger
}

// Apply does what `tern migrate` does in the folder, and returns the names of the files that it
// applied. It fails if the catalog is then of another version than this build's.
func Apply(ctx context.Context, path string, options ApplyOptions) ([]string, error) {
	return apply.Folder(ctx, path, options.Connect, cmp.Or(options.Logger, slog.New(slog.DiscardHandler)))
}
