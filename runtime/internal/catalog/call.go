package catalog

import (
	"context"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

// Call runs a statement that gives one value, such as a call of one of the catalog's routines, once the
// catalog is known to be of this build's version. Result may be nil. Its error is worded for the user.
func Call(ctx context.Context, db pg.Querier, result any, sql string, args ...any) error {
	if err := pg.CheckCatalog(ctx, db); err != nil {
		return err
	}
	return pg.Explain(db.QueryRow(ctx, sql, args...).Scan(result))
}
