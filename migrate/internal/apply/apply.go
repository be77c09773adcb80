// Package apply takes a database to a folder's migrations, as tern does or from another branch's, and removes them again.
// It keeps tern's version table.
package apply

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/jackc/pgx/v5"
	tern "github.com/jackc/tern/v2/migrate"
	ini "github.com/vaughan0/go-ini"

	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

const (
	// ownTable is how tern.conf names the version table, and defaultVersionTable is where that is kept.
	ownTable            = "cindex_schema_version"
	defaultVersionTable = "cindex_migrations." + ownTable
)

//go:embed sql
var statements embed.FS

func statement(name string) string {
	text, err := statements.ReadFile("sql/" + name + ".sql")
	if err != nil {
		panic(err) // The names are fixed.
	}
	return string(text)
}

// Target is a database, and the folder of migrations that it follows.
type Target struct {
	Folder string
	// Connect opens a connection, which is closed after use.
	Connect func(context.Context) (*pgx.Conn, error)
	Logger  *slog.Logger
	// Recompile makes the objects of definitions that have no file to run. Without it, their upgrade stays unfinished.
	Recompile func(catalog.Entry) (catalog.Compiled, error)
}

// A session is a Target whose folder has been read, and whose database is connected.
type session struct {
	Target
	conn  *pgx.Conn
	table string
	files []folder.File
	// scripts are the files as tern reads them.
	scripts []*tern.Migration
}

// connected runs work on the database, unless a newer cindex has migrated it.
func (t Target) connected(ctx context.Context, work func(*session) error) (err error) {
	s := &session{Target: t}
	if s.table, err = versionTable(filepath.Join(t.Folder, folder.ConfigName)); err != nil {
		return err
	}
	if s.conn, err = t.Connect(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.conn.Close(context.WithoutCancel(ctx))) }()
	if found, err := installedCatalog(ctx, s.conn); err != nil || found.Version > catalog.Version {
		return cmp.Or(err, found.Check())
	}
	return work(s)
}

// withFiles is connected for work that needs the migrations.
func (t Target) withFiles(ctx context.Context, work func(*session) error) error {
	files, err := folder.Read(t.Folder)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return fmt.Errorf("%s holds no migration: run `cindex compile FILTERS %[1]s` first", t.Folder)
	}
	return t.connected(ctx, func(s *session) error {
		reader, err := tern.NewMigrator(ctx, nil, s.table)
		if err == nil {
			err = reader.LoadMigrations(os.DirFS(t.Folder))
		}
		if err != nil {
			return err
		}
		s.files, s.scripts = files, reader.Migrations
		return work(s)
	})
}

// Folder is Apply for a target that has no Recompile.
func Folder(ctx context.Context, path string, connect func(context.Context) (*pgx.Conn, error), logger *slog.Logger) ([]string, error) {
	return Target{Folder: path, Connect: connect, Logger: logger}.Apply(ctx)
}

// Apply applies the migrations that the database lacks, and returns their names.
func (t Target) Apply(ctx context.Context) (applied []string, err error) {
	err = t.withFiles(ctx, func(s *session) error {
		if err := s.locked(ctx, func(tx pgx.Tx) error { return s.align(ctx, tx) }); err != nil {
			return err
		}
		for {
			name, err := s.applyNext(ctx)
			if err != nil {
				return err
			}
			if name == "" {
				break
			}
			applied = append(applied, name)
		}
		found, err := installedCatalog(ctx, s.conn)
		return cmp.Or(err, found.Check())
	})
	return applied, err
}

// versionTable reads tern.conf as tern does, so that both keep their state in one table.
func versionTable(name string) (string, error) {
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return defaultVersionTable, nil
	} else if err != nil {
		return "", err
	}
	var expanded bytes.Buffer
	parsed, err := template.New(name).Funcs(sprig.TxtFuncMap()).Parse(string(text))
	if err == nil {
		err = parsed.Execute(&expanded, nil)
	}
	if err != nil {
		return "", err
	}
	config, err := ini.Load(&expanded)
	if syntax, ok := errors.AsType[ini.ErrSyntax](err); ok {
		// The library's message quotes the line, which may hold a password.
		return "", fmt.Errorf("%s:%d: not a section, a comment or `key = value`; save the file as UTF-8 with no byte-order mark", name, syntax.Line)
	} else if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if table, set := config.Get("database", "version_table"); set && table != ownTable {
		return table, nil
	}
	return defaultVersionTable, nil
}
