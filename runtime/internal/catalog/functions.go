package catalog

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

//go:embed functions.sql
var functionsSQL string

// Function is a routine that was generated for an index, as PostgreSQL holds it.
type Function struct {
	Name string `json:"name"`
	SQL  string `json:"sql"`
}

// Functions reads the generated functions of an index, or returns ErrUnknown.
func Functions(ctx context.Context, db pg.Querier, name string) ([]Function, error) {
	if !indexName.MatchString(name) {
		return nil, ErrUnknown
	}
	rows, _ := db.Query(ctx, functionsSQL, name) // CollectRows reports the error.
	functions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Function])
	if err != nil {
		return nil, fmt.Errorf("reading the SQL of index %s: %w", name, err)
	}
	if len(functions) == 0 {
		return nil, ErrUnknown
	}
	return functions, nil
}
