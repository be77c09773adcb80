//go:build cgo && !darwin

package check

import (
	"fmt"

	pgquery "github.com/pganalyze/pg_query_go/v5"
)

// Script parses every statement, then the bodies of PL/pgSQL routines, which the first pass sees only as strings.
func Script(script string) error {
	if _, err := pgquery.ParseToJSON(script); err != nil {
		return fmt.Errorf("invalid SQL: %w", err)
	}
	if _, err := pgquery.ParsePlPgSqlToJSON(script); err != nil {
		return fmt.Errorf("invalid PL/pgSQL: %w", err)
	}
	return nil
}
