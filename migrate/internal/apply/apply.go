// Package apply runs a folder's migrations as tern does, and keeps tern's version table.
package apply

import (
	"bytes"
	"cmp"
	"context"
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

// Folder applies the migrations that the database lacks, and returns their names.
func Folder(ctx context.Context, path string, connect func(context.Context) (*pgx.Conn, error), logger *slog.Logger) (applied []string, err error) {
	files, err := folder.Read(path)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no migration: run `cindex compile FILTERS %[1]s` first", path)
	}
	table, err := versionTable(filepath.Join(path, folder.ConfigName))
	if err != nil {
		return nil, err
	}
	conn, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, conn.Close(context.WithoutCancel(ctx))) }()

	if installed, err := installedCatalog(ctx, conn); err != nil || installed.Version > catalog.Version {
		return nil, cmp.Or(err, installed.Check())
	}
	reader, err := tern.NewMigrator(ctx, nil, table)
	if err == nil {
		err = reader.LoadMigrations(os.DirFS(path))
	}
	if err != nil {
		return nil, err
	}
	if err := locked(ctx, conn, logger, func(tx pgx.Tx) error { return reconcile(ctx, tx, table, files, logger) }); err != nil {
		return nil, err
	}
	for {
		name, err := applyNext(ctx, conn, table, reader.Migrations, logger)
		if err != nil {
			return applied, err
		}
		if name == "" {
			break
		}
		applied = append(applied, name)
	}
	installed, err := installedCatalog(ctx, conn)
	return applied, cmp.Or(err, installed.Check())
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
