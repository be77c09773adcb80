package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/ingest/ledger"
)

// ErrFiltersHidden means that filters are installed and the store's role cannot see them.
var ErrFiltersHidden = errors.New("this role may not read cindex_internal.definitions")

// NamesOfFilters returns the template, interface and choice names that the installed filters of a source read.
func (s *Store) NamesOfFilters(ctx context.Context, source string) ([]string, error) {
	return s.ofFilters(ctx, "SELECT DISTINCT unnest(names) FROM cindex_internal.definitions WHERE source = $1", source)
}

// NeedsOfFilters returns what the installed filters read of PQS. Each is a function, a space, and a name or an asterisk.
func (s *Store) NeedsOfFilters(ctx context.Context) ([]string, error) {
	return s.ofFilters(ctx, `SELECT DISTINCT concat_ws(' ', plan #>> '{shape, records}', unnest(coalesce(names, ARRAY['*'])))
		FROM cindex_internal.definitions WHERE source = $1`, "pqs")
}

func (s *Store) ofFilters(ctx context.Context, query, source string) ([]string, error) {
	const undefinedTable, insufficientPrivilege = "42P01", "42501"
	rows, _ := s.pool.Query(ctx, query, source)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string]) // It returns Query's error too.
	switch sqlState(err) {
	case undefinedTable:
		return nil, nil
	case insufficientPrivilege:
		return nil, ErrFiltersHidden
	}
	return names, err
}

// ExpectType makes a template or an interface known to readers before any event shows it, and with it
// one of its choices, unless that is empty.
func (s *Store) ExpectType(ctx context.Context, name ledger.Name, isInterface bool, choice string) error {
	kind := "template"
	if isInterface {
		kind = "interface"
	}
	return s.exclusively(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT __register_type($1, $2)", name, kind); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, "SELECT __expect_choice($1, $2)", name, nullIfEmpty(choice))
		return err
	})
}
