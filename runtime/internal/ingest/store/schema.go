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
	Dialect34 = "3.4"
	Dialect35 = "3.5"
	// DialectStays is the schema after 3.7, in which a contract has a stay on each synchronizer that it reaches.
	DialectStays = "stays"
)

// A variant is what the scripts are made for.
type variant struct {
	dialect string
	// Copy is set for a copy of a PQS.
	Copy bool
}

// Modern is false for the 3.4 dialect.
func (v variant) Modern() bool { return v.dialect != Dialect34 }

// Stays is true for that dialect alone.
func (v variant) Stays() bool { return v.dialect == DialectStays }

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
	functionScripts = []string{"offsets.sql", "reads.sql", "stays.sql", "history.sql", "writer.sql"}
)

func render(v variant, names ...string) (string, error) {
	var sql strings.Builder
	for _, name := range names {
		if err := scripts.ExecuteTemplate(&sql, name, v); err != nil {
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
	// types fits the record types to the dialect, and routines then creates every routine, view and trigger.
	types, routines string
}

func (d definition) version() int { return len(d.steps) }

// define returns this build's definition.
func define(v variant) (d definition, err error) {
	steps, err := files.ReadDir("sql/steps")
	if err != nil {
		return d, err
	}
	d.steps = make([]string, len(steps))
	for i, step := range steps {
		if d.steps[i], err = render(v, step.Name()); err != nil {
			return d, err
		}
	}
	if d.types, err = render(v, "dialect.sql"); err != nil {
		return d, err
	}
	d.routines, err = render(v, functionScripts...)
	return d, err
}

// install creates the store in the schema that is on the search path.
func (s *Store) install(ctx context.Context, tx pgx.Tx, d definition) error {
	sql := strings.Join(d.steps, "\n") + d.types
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
