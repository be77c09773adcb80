package apply

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

const wayOut = "or run `cindex migrate --reconcile`, which brings the database to this folder and deletes no rows"

// checkChain fails unless the migrations that the database has applied are the first of the folder.
func (s *session) checkChain(hashes []string) error {
	for i, hash := range hashes {
		if i >= len(s.files) {
			return fmt.Errorf("the database has %d cindex migrations and this folder only %d: update the folder, %s", len(hashes), len(s.files), wayOut)
		}
		if s.files[i].Hash != hash {
			return fmt.Errorf("the database has applied another migration %d than %s: use the folder that it came from, %s", i+1, s.files[i].Name, wayOut)
		}
	}
	return nil
}

// align checks that the database has applied this folder's migrations and no others. The catalog
// is the authority on that, so a version table that was lost or reset is corrected from it.
func (s *session) align(ctx context.Context, tx pgx.Tx) error {
	version, hashes, err := s.lockVersion(ctx, tx)
	if err == nil {
		err = s.checkChain(hashes)
	}
	if err != nil || version == len(hashes) {
		return err
	}
	s.Logger.Warn("correcting tern's version table from the catalog", "table", s.table, "was", version, "now", len(hashes))
	_, err = tx.Exec(ctx, "UPDATE "+s.table+" SET version = $1", len(hashes))
	return err
}

// lockVersion returns what the version table says, and the hashes of the migrations that the catalog has.
func (s *session) lockVersion(ctx context.Context, tx pgx.Tx) (version int, hashes []string, err error) {
	if err := ensureVersionTable(ctx, tx, s.table); err != nil {
		return 0, nil, fmt.Errorf("preparing tern's version table %s: %w", s.table, err)
	}
	if err := tx.QueryRow(ctx, "SELECT version FROM "+s.table+" FOR UPDATE").Scan(&version); err != nil {
		return 0, nil, err
	}
	if hashes, err = appliedHashes(ctx, tx); err == nil && version > len(hashes) && !s.ownsTable() {
		err = fmt.Errorf("%s is at version %d but cindex has applied %d migrations, so another application may own it: "+
			"set version_table in %s to a table of cindex's own", s.table, version, len(hashes), folder.ConfigName)
	}
	return version, hashes, err
}

func (s *session) ownsTable() bool { return strings.HasSuffix(s.table, "."+ownTable) }

// installation is what a database says of its catalog.
type installation struct {
	catalog.Installed
	// Digest is that of its base. Version 1 has none.
	Digest string `json:"digest"`
}

// upgrading reports whether it stands between the first and the last file of an upgrade.
func (i installation) upgrading() bool { return i.Digest != "" && !i.Open }

// installedCatalog returns version 0 for a database that has none.
func installedCatalog(ctx context.Context, conn *pgx.Conn) (found installation, err error) {
	var exists bool
	if err = conn.QueryRow(ctx, "SELECT to_regclass('cindex_internal.catalog') IS NOT NULL").Scan(&exists); err == nil && exists {
		err = conn.QueryRow(ctx, catalog.InstalledSQL).Scan(&found)
	}
	return found, err
}

func appliedHashes(ctx context.Context, tx pgx.Tx) ([]string, error) {
	if found, err := installedCatalog(ctx, tx.Conn()); err != nil || found.Version == 0 {
		return nil, err
	}
	rows, _ := tx.Query(ctx, "SELECT hash FROM cindex_internal.migrations ORDER BY number")
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
