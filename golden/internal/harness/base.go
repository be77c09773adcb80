package harness

import (
	"context"
	_ "embed"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/migrate"
	"github.com/cindex-project/cindex/runtime"
)

// The base is what a project with no filters installs. It is the same for every project, and most
// of the cost of a first migration. So a template with a store has it applied already, with its
// schemas renamed, and the first Migrate of a folder that starts with it only renames them back.
// Until then the database looks unmigrated, and the command and tern apply the base themselves.
var (
	//go:embed hide.sql
	hideBase string
	//go:embed reveal.sql
	revealBase string
)

// baseFolder holds the text of the base's migrations and of tern.conf, by name.
var baseFolder = sync.OnceValues(func() (files map[string]string, err error) {
	dir, err := os.MkdirTemp("", "cindex-base-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if _, err := migrate.Append(dir, nil, nil); err != nil {
		return nil, err
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*.sql"))
	files = map[string]string{}
	for _, path := range append(paths, filepath.Join(dir, "tern.conf")) {
		text, failure := os.ReadFile(path)
		files[filepath.Base(path)], err = string(text), errors.Join(err, failure)
	}
	return files, err
})

// prepareBase applies the base as cindex's role, and hides it.
func prepareBase(t testing.TB, url string) {
	t.Helper()
	dir := t.TempDir()
	_, err := migrate.Append(dir, nil, nil)
	must(t, err)
	_, err = migrate.Apply(t.Context(), dir, migrate.ApplyOptions{Connect: runtime.Options{URL: url}.Connect})
	must(t, err)
	(&Session{t: t, URL: url}).Exec(hideBase)
}

// startWithBase gives a project that has no migrations those of the base.
func (p *Project) startWithBase() {
	p.t.Helper()
	if _, err := os.Stat(p.Migrations); err != nil {
		_, err = migrate.Append(p.Migrations, nil, nil)
		must(p.t, err)
	}
}

// usePreparedBase reveals the prepared base if the folder starts with it and the database has no
// other. It returns the names of the migrations that this stands for.
func (p *Project) usePreparedBase(ctx context.Context) (names []string, err error) {
	files, err := baseFolder()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if text, _ := os.ReadFile(filepath.Join(p.Migrations, name)); string(text) != files[name] {
			return nil, nil
		}
		if filepath.Ext(name) == ".sql" {
			names = append(names, name)
		}
	}
	conn, err := pgx.Connect(ctx, p.URL)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(ctx) }()
	var statements *string
	if err := conn.QueryRow(ctx, revealBase).Scan(&statements); err != nil || statements == nil {
		return nil, err
	}
	_, err = conn.Exec(ctx, *statements)
	return names, err
}

func (p *Project) dropPreparedBase() {
	p.t.Helper()
	for _, schema := range p.Rows("SELECT quote_ident(nspname) FROM pg_namespace WHERE starts_with(nspname, 'hidden_')") {
		p.Exec("DROP SCHEMA " + schema + " CASCADE")
	}
}
