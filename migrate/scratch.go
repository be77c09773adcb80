package migrate

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/migrate/internal/diff"
	"github.com/cindex-project/cindex/migrate/internal/folder"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

// Scratch stands in for the folder of a database that will be thrown away. It runs the migrations that a folder would get, and writes none.
type Scratch struct{ files []folder.File }

// Install takes the database to some indexes in one transaction, and removes every other. It returns the names of those that are new or changed.
func (s *Scratch) Install(ctx context.Context, conn *pgx.Conn, indexes []catalog.Compiled, recompile Recompile) (changed []string, err error) {
	drafts, err := diff.Next(s.files, indexes, recompile)
	if missing, ok := errors.AsType[*MissingError](err); ok {
		drafts, err = diff.Next(s.files, indexes, recompile, missing.Names...)
	}
	if err != nil {
		return nil, err
	}
	files := slices.Clone(s.files)
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		for _, draft := range drafts {
			if _, err := tx.Exec(ctx, draft.Text); err != nil {
				return err
			}
			files, changed = append(files, draft.File), slices.AppendSeq(changed, maps.Values(draft.Plan.Rename))
			for _, step := range draft.Plan.Install {
				changed = append(changed, step.Index.Name)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.files = files
	return changed, nil
}
