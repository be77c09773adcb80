package apply

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	tern "github.com/jackc/tern/v2/migrate"

	"github.com/cindex-project/cindex/migrate/internal/script"
)

// ensureVersionTable creates the table unless it is there, and lets it be updated under a publication.
func ensureVersionTable(ctx context.Context, tx pgx.Tx, table string) error {
	if table == defaultVersionTable {
		if _, err := tx.Exec(ctx, "SELECT set_config('search_path', '"+script.SearchPath+"', true);\n"+script.MoveVersionTable); err != nil {
			return err
		}
	}
	const lacksIdentity = "SELECT relreplident = 'd' AND pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = to_regclass($1)"
	var lacks bool
	err := tx.QueryRow(ctx, lacksIdentity, table).Scan(&lacks)
	if errors.Is(err, pgx.ErrNoRows) {
		lacks = true
		_, err = tx.Exec(ctx, fmt.Sprintf("CREATE TABLE %s (version integer NOT NULL); INSERT INTO %[1]s VALUES (0)", table))
	}
	if err == nil && lacks {
		_, err = tx.Exec(ctx, "ALTER TABLE "+table+" REPLICA IDENTITY FULL")
	}
	return err
}

// applyNext applies the first migration that the database lacks, and returns its name, or "" if there is none.
func (s *session) applyNext(ctx context.Context) (name string, err error) {
	err = s.locked(ctx, func(tx pgx.Tx) error {
		var version int
		if err := tx.QueryRow(ctx, "SELECT version FROM "+s.table+" FOR UPDATE").Scan(&version); err != nil {
			return err
		}
		if version >= len(s.files) || s.files[version].Plan.Upgrade == nil {
			if err := s.finishUpgrade(ctx, tx); err != nil || version >= len(s.files) {
				return err
			}
		}
		next := s.scripts[version]
		// A migration changes the role and the settings of its transaction, so this comes first.
		if _, err := tx.Exec(ctx, "UPDATE "+s.table+" SET version = $1", next.Sequence); err != nil {
			return err
		}
		name = next.Name
		_, err := tx.Exec(ctx, next.UpSQL)
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
			return tern.MigrationPgError{MigrationName: next.Name, Sql: next.UpSQL, PgError: failure}
		}
		return err
	})
	return name, err
}
