// Package apply runs a folder's migrations through tern's library.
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

const defaultVersionTable = "public.cindex_schema_version"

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
	migrator, err := tern.NewMigrator(ctx, conn, table)
	if err != nil {
		return nil, fmt.Errorf("preparing tern's version table %s: %w", table, err)
	}
	if err := migrator.LoadMigrations(os.DirFS(path)); err != nil {
		return nil, err
	}
	if err := reconcile(ctx, conn, table, files, logger); err != nil {
		return nil, err
	}
	migrator.OnStart = func(_ int32, name, _, _ string) { applied = append(applied, name) }
	if err := migrator.Migrate(ctx); err != nil {
		return applied[:max(len(applied)-1, 0)], err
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
	if table, set := config.Get("database", "version_table"); set {
		return table, nil
	}
	return defaultVersionTable, nil
}
