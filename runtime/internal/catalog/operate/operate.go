// Package operate is what an operator asks of the installed indexes: to resume, rebuild, promote or drop one,
// to redact a record, to apply retention and to set parameters. The catalog's routines do the work.
package operate

import (
	"context"
	"fmt"
	"maps"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/pg"
)

// Catalog is the installed indexes of one database.
type Catalog struct {
	db     pg.Querier
	params map[string]string
}

// New returns the catalog in db. Params are the configured values of the filters' parameters.
func New(db pg.Querier, params map[string]string) Catalog { return Catalog{db, maps.Clone(params)} }

// Resolution is an operator's answer to something that cindex will not decide alone.
type Resolution string

const (
	// AcceptGap goes on without the history that PQS no longer has, and ends the contracts that it has lost.
	AcceptGap Resolution = "accept-gap"
	// AcceptSchema reads a PQS that is newer than any that cindex knows, for as long as its functions stay as they are now.
	AcceptSchema Resolution = "accept-schema"
	// CarryRows copies the pruned rows of an index's old version into the new one, whatever changed in the filter.
	CarryRows Resolution = "carry-rows"
	// DiscardRows lets the new version serve without them. They stay in the retired one until it is dropped.
	DiscardRows Resolution = "discard-rows"
)

// Resume resolves what holds up the named indexes, or all that it applies to.
// It fails if it applies to none. The next refresh goes on from there.
func (c Catalog) Resume(ctx context.Context, names []string, resolution Resolution) error {
	if resolution != AcceptGap && resolution != AcceptSchema && resolution != CarryRows && resolution != DiscardRows {
		return fmt.Errorf("unknown resolution %q", resolution)
	}
	if len(names) == 0 {
		names = nil
	}
	return catalog.Call(ctx, c.db, nil, "SELECT cindex_internal.resume($1, $2)", names, resolution)
}

// Rebuild starts a new generation of an index. Refreshing fills it beside the
// old one and swaps the two, under the same rules as for a changed filter.
func (c Catalog) Rebuild(ctx context.Context, name string) error {
	return catalog.Call(ctx, c.db, nil, "SELECT cindex_internal.rebuild($1)", name)
}

// DeclareRestore tells the readers of events that the database's server last started on a restored copy of its files.
func (c Catalog) DeclareRestore(ctx context.Context) error {
	return catalog.Call(ctx, c.db, nil, "SELECT cindex_internal.declare_restore()")
}

// Promote lets an index's new version take over although it is empty. It fails unless that is what the version waits for.
func (c Catalog) Promote(ctx context.Context, name string) error {
	return catalog.Call(ctx, c.db, nil, "SELECT cindex_internal.promote($1)", name)
}

// DropOptions narrows what Drop deletes.
type DropOptions struct {
	// Retired deletes only the versions that no longer serve, and works on any index.
	Retired bool
}

// Drop deletes an index whose filter was removed, with all its rows.
func (c Catalog) Drop(ctx context.Context, name string, options DropOptions) error {
	return catalog.Call(ctx, c.db, nil, "SELECT cindex_internal.drop_index($1, $2)", name, options.Retired)
}

// Redact erases a contract, or the exercise at "OFFSET:NODE", from everything
// that cindex holds, and keeps it from being stored again. It does not touch PQS.
func (c Catalog) Redact(ctx context.Context, id string) (rows int64, err error) {
	err = catalog.Call(ctx, c.db, &rows, "SELECT cindex_internal.redact($1)", id)
	return rows, err
}
