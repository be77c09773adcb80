package store

import (
	"context"
	"embed"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"github.com/jackc/pgx/v5"
)

// format changes whenever stores made by an older cindex can no longer be used.
const format = 1

// The dialects are the PQS releases that a store can imitate.
const (
	dialect35 = "3.5"
	dialect34 = "3.4"
)

var (
	//go:embed sql/*.sql
	files   embed.FS
	scripts = template.Must(template.ParseFS(files, "sql/*.sql"))

	//go:embed sql/find.sql
	findSQL string
	//go:embed sql/head.sql
	headSQL string
	//go:embed sql/drop.sql
	dropSQL string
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
	routineName     = regexp.MustCompile(`(?m)^CREATE (?:FUNCTION|PROCEDURE) (\w+)`)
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

// install creates the store in the schema that is on the search path.
func (s *Store) install(ctx context.Context, tx pgx.Tx) error {
	sql, err := render(s.dialect, append([]string{"tables.sql"}, functionScripts...)...)
	if err != nil {
		return err
	}
	// CREATE SCHEMA IF NOT EXISTS would need a right on the database even when it exists.
	var exists bool
	if err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)", s.schema).Scan(&exists); err != nil {
		return err
	}
	if !exists {
		sql = "CREATE SCHEMA " + pgx.Identifier{s.schema}.Sanitize() + ";\n" + sql
	}
	if _, err := tx.Exec(ctx, sql); err != nil {
		return fmt.Errorf("create it in schema %q: %w", s.schema, err)
	}
	_, err = tx.Exec(ctx, "INSERT INTO __cindex_store VALUES ($1, $2)", format, s.dialect)
	return err
}

// RecreateFunctions drops every routine and view without CASCADE and creates
// them again, as a PQS upgrade does. It fails if anything depends on one.
func (s *Store) RecreateFunctions(ctx context.Context) error {
	create, err := render(s.dialect, functionScripts...)
	if err != nil {
		return err
	}
	var names []string
	for _, match := range routineName.FindAllStringSubmatch(create, -1) {
		names = append(names, match[1])
	}
	return s.exclusively(ctx, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, dropSQL, names) // CollectRows returns the error.
		drops, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			return err
		}
		const dropDependants = "DROP VIEW IF EXISTS transactions; DROP TRIGGER IF EXISTS __on_watermark ON __watermark;"
		if _, err := tx.Exec(ctx, dropDependants+strings.Join(drops, "\n")+create); err != nil {
			return fmt.Errorf("recreate the functions of the local store: %w", err)
		}
		return nil
	})
}
