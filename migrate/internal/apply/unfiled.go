package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/cindex-project/cindex/migrate/internal/script"
	"github.com/cindex-project/cindex/sqlgen"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// runUnfiled runs a migration that no folder has, as the next after the database's own, and leaves no record of it.
// It has the guard of any other, so it takes the same locks and works as the same role.
func runUnfiled(ctx context.Context, tx pgx.Tx, plan script.Plan, parts ...string) error {
	hashes, err := appliedHashes(ctx, tx)
	if err != nil {
		return err
	}
	plan.Catalog, plan.Routines = catalog.Version, sqlgen.BaseDigest()
	m := script.Migration{Number: len(hashes) + 1, Plan: plan}
	if len(hashes) > 0 {
		m.Previous = hashes[len(hashes)-1]
	}
	text, err := script.Write(&m, []string{"It is run once, and is in no folder."}, parts)
	if err != nil {
		return err
	}
	if _, err = tx.Exec(ctx, text); err == nil {
		_, err = tx.Exec(ctx, "DELETE FROM cindex_internal.migrations WHERE number = $1", m.Number)
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Hint != "" {
		return fmt.Errorf("%w. %s", err, failure.Hint)
	}
	return err
}

// finishUpgrade makes the objects again of each definition that an upgrade to this build's base has left outdated.
// A folder has no file for those that came from another branch, so they are compiled from the catalog.
func (s *session) finishUpgrade(ctx context.Context, tx pgx.Tx) error {
	if found, err := installedCatalog(ctx, s.conn); err != nil || !found.upgrading() || found.Digest != sqlgen.BaseDigest() || s.Recompile == nil {
		return err
	}
	rows, _ := tx.Query(ctx, statement("outdated"))
	steps, err := pgx.CollectRows(rows, pgx.RowTo[script.Step])
	if err != nil {
		return err
	}
	for _, stored := range steps {
		s.Logger.Info("upgrading a definition from the catalog", "index", stored.Index.Name, "definition", stored.Index.Definition)
		if err := s.upgrade(ctx, tx, stored); err != nil {
			return fmt.Errorf("upgrading index %s: %w", stored.Index.Name, err)
		}
	}
	return nil
}

func (s *session) upgrade(ctx context.Context, tx pgx.Tx, stored script.Step) error {
	declared, err := s.Recompile(stored.Index)
	if err != nil {
		return err
	}
	entry := stored.Index
	entry.Rollups = slices.Concat(entry.Rollups, stored.EarlierRollups)
	whole, err := s.Recompile(entry)
	if err != nil {
		return err
	}
	step := script.Step{Index: declared.Entry, EarlierRollups: whole.Entry.Rollups[len(stored.Index.Rollups):]}
	return runUnfiled(ctx, tx, script.Plan{Upgrade: []script.Step{step}}, whole.SQL)
}
