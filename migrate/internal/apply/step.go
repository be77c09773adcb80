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

// ternLock is the key of the advisory lock that the tern program holds while it migrates.
const ternLock = 9628173550095224

// locked runs work in a transaction that neither tern nor another cindex overlaps.
// tern's library would lock the session, which behind a pooler is not ours to unlock.
func locked(ctx context.Context, conn *pgx.Conn, work func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", ternLock); err != nil {
			return err
		}
		return work(tx)
	})
}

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
func applyNext(ctx context.Context, conn *pgx.Conn, table string, migrations []*tern.Migration) (name string, err error) {
	err = locked(ctx, conn, func(tx pgx.Tx) error {
		var version int
		if err := tx.QueryRow(ctx, "SELECT version FROM "+table).Scan(&version); err != nil || version >= len(migrations) {
			return err
		}
		next := migrations[version]
		// A migration changes the role and the settings of its transaction, so this comes first.
		if _, err := tx.Exec(ctx, "UPDATE "+table+" SET version = $1", next.Sequence); err != nil {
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
