package runtime

import (
	"context"
	"fmt"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

// Resolution is an operator's answer to something that cindex will not decide alone.
type Resolution string

const (
	// AcceptGap goes on without the history that PQS no longer has, and ends the contracts that it has lost.
	AcceptGap Resolution = "accept-gap"
	// CarryRows copies the pruned rows of an index's old version into the new one, whatever changed in the filter.
	CarryRows Resolution = "carry-rows"
	// DiscardRows lets the new version serve without them. They stay in the retired one until it is dropped.
	DiscardRows Resolution = "discard-rows"
)

// Resume resolves what holds up the named indexes, or all that it applies to.
// It fails if it applies to none. The next refresh goes on from there.
func (d *Database) Resume(ctx context.Context, names []string, resolution Resolution) error {
	if resolution != AcceptGap && resolution != CarryRows && resolution != DiscardRows {
		return fmt.Errorf("unknown resolution %q", resolution)
	}
	if len(names) == 0 {
		names = nil
	}
	return d.operate(ctx, nil, "SELECT cindex_internal.resume($1, $2)", names, resolution)
}

// Rebuild starts a new generation of an index. Refreshing fills it beside the
// old one and swaps the two, under the same rules as for a changed filter.
func (d *Database) Rebuild(ctx context.Context, name string) error {
	return d.operate(ctx, nil, "SELECT cindex_internal.rebuild($1)", name)
}

// DropOptions narrows what Drop deletes.
type DropOptions struct {
	// Retired deletes only the versions that no longer serve, and works on any index.
	Retired bool
}

// Drop deletes an index whose filter was removed, with all its rows.
func (d *Database) Drop(ctx context.Context, name string, options DropOptions) error {
	return d.operate(ctx, nil, "SELECT cindex_internal.drop_index($1, $2)", name, options.Retired)
}

// Redact erases a contract, or the exercise at "OFFSET:NODE", from everything
// that cindex holds, and keeps it from being stored again. It does not touch PQS.
func (d *Database) Redact(ctx context.Context, id string) (rows int64, err error) {
	err = d.operate(ctx, &rows, "SELECT cindex_internal.redact($1)", id)
	return rows, err
}

// operate calls one routine of the catalog. Result may be nil.
func (d *Database) operate(ctx context.Context, result any, sql string, args ...any) error {
	if err := pg.CheckCatalog(ctx, d.pool); err != nil {
		return err
	}
	return pg.Explain(d.pool.QueryRow(ctx, sql, args...).Scan(result))
}
