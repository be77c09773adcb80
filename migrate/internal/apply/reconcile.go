package apply

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// reconcile checks that the database has applied this folder's migrations and no
// others. The catalog is the authority on that, so a version table that was lost
// or reset is corrected from it.
func reconcile(ctx context.Context, tx pgx.Tx, table string, files []folder.File, logger *slog.Logger) error {
	if err := ensureVersionTable(ctx, tx, table); err != nil {
		return fmt.Errorf("preparing tern's version table %s: %w", table, err)
	}
	var version int
	if err := tx.QueryRow(ctx, "SELECT version FROM "+table+" FOR UPDATE").Scan(&version); err != nil {
		return err
	}
	hashes, err := appliedHashes(ctx, tx)
	if err != nil {
		return err
	}
	for i, hash := range hashes {
		if i >= len(files) {
			return fmt.Errorf("the database has %d cindex migrations and this folder only %d: update the folder", len(hashes), len(files))
		}
		if files[i].Hash != hash {
			return fmt.Errorf("the database has applied another migration %d than %s: use the folder that it came from", i+1, files[i].Name)
		}
	}
	switch {
	case version > len(hashes) && !strings.HasSuffix(table, "."+ownTable):
		return fmt.Errorf("%s is at version %d but cindex has applied %d migrations, so another application may own it: "+
			"set version_table in %s to a table of cindex's own", table, version, len(hashes), folder.ConfigName)
	case version != len(hashes):
		logger.Warn("correcting tern's version table from the catalog", "table", table, "was", version, "now", len(hashes))
		_, err = tx.Exec(ctx, "UPDATE "+table+" SET version = $1", len(hashes))
	}
	return err
}

// installedCatalog returns version 0 for a database that has none.
func installedCatalog(ctx context.Context, conn *pgx.Conn) (installed catalog.Installed, err error) {
	var exists bool
	if err = conn.QueryRow(ctx, "SELECT to_regclass('cindex_internal.catalog') IS NOT NULL").Scan(&exists); err == nil && exists {
		err = conn.QueryRow(ctx, catalog.InstalledSQL).Scan(&installed)
	}
	return installed, err
}

func appliedHashes(ctx context.Context, tx pgx.Tx) ([]string, error) {
	if installed, err := installedCatalog(ctx, tx.Conn()); err != nil || installed.Version == 0 {
		return nil, err
	}
	rows, _ := tx.Query(ctx, "SELECT hash FROM cindex_internal.migrations ORDER BY number")
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
