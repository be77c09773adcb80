package store

import (
	"context"
	"embed"
	"strings"
	"text/template"

	"github.com/jackc/pgx/v5"
)

// The dialects are the PQS releases that a store can imitate.
const (
	dialect35 = "3.5"
	dialect34 = "3.4"
)

var (
	//go:embed sql
	files   embed.FS
	scripts = template.Must(template.ParseFS(files, "sql/*.sql", "sql/steps/*.sql"))

	//go:embed sql/find.sql
	findSQL string
	//go:embed sql/head.sql
	headSQL string
	//go:embed sql/active.sql
	activeSQL string
	//go:embed sql/checkpoint.sql
	checkpointSQL string
	//go:embed sql/arrivals.sql
	arrivalsSQL string
	//go:embed sql/analyze.sql
	analyzeSQL string

	// functionScripts hold every routine, view and trigger, and no data.
	functionScripts = []string{"offsets.sql", "reads.sql", "history.sql", "writer.sql"}
)

func render(dialect string, names ...string) (string, error) {
	var sql strings.Builder
	for _, name := range names {
		if err := scripts.ExecuteTemplate(&sql, name, struct{ Modern bool }{dialect == dialect35}); err != nil {
			return "", err
		}
	}
	return sql.String(), nil
}

// A definition is the SQL of one version of the store.
type definition struct {
	// steps change types and tables, and step n leads to version n. A released one is never edited.
	// Every change adds one, which is only a comment when nothing but routines and views change.
	steps []string
	// routines creates every routine, view and trigger.
	routines string
}

func (d definition) version() int { return len(d.steps) }

// define returns this build's definition.
func define(dialect string) (d definition, err error) {
	steps, err := files.ReadDir("sql/steps")
	if err != nil {
		return d, err
	}
	d.steps = make([]string, len(steps))
	for i, step := range steps {
		if d.steps[i], err = render(dialect, step.Name()); err != nil {
			return d, err
		}
	}
	d.routines, err = render(dialect, functionScripts...)
	return d, err
}

// install creates the store in the schema that is on the search path.
func (s *Store) install(ctx context.Context, tx pgx.Tx, d definition) error {
	sql := strings.Join(d.steps, "\n")
	// CREATE SCHEMA IF NOT EXISTS would need a right on the database even when it exists.
	var exists bool
	if err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)", s.schema).Scan(&exists); err != nil {
		return err
	}
	if !exists {
		sql = "CREATE SCHEMA " + pgx.Identifier{s.schema}.Sanitize() + ";\n" + sql
	}
	if _, err := tx.Exec(ctx, sql); err != nil {
		return err
	}
	created, err := create(ctx, tx, d.routines)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, "INSERT INTO __cindex_store VALUES ($1, $2)", d.version(), s.dialect); err != nil {
		return err
	}
	return record(ctx, tx, created)
}
