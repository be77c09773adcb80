package operate

import (
	"context"
	"fmt"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/pg"
)

// ExpireOptions says what Expire deletes.
type ExpireOptions struct {
	// Names are the indexes whose rows expire. None means all that have a retention.
	Names []string
	// DryRun counts the rows and deletes none.
	DryRun bool
}

// Expired is what retention removed from one index, or would remove.
type Expired struct {
	Name    string
	Removed int64
	// Through is the offset up to which the rows are past the retention. It is nil if there is none yet.
	Through *int64
}

// Expire deletes the rows that are past their index's retention, as refreshing does
// by itself. Each batch commits alone, so the result also counts what came before an error.
func (c Catalog) Expire(ctx context.Context, options ExpireOptions) ([]Expired, error) {
	if len(options.Names) == 0 {
		options.Names = nil
	}
	var names []string
	err := catalog.Call(ctx, c.db, &names, "SELECT ARRAY(SELECT cindex_internal.retained_indexes($1))", options.Names)
	var results []Expired
	for i := 0; i < len(names) && err == nil; i++ {
		var result Expired
		if result, err = c.expireIndex(ctx, names[i], options.DryRun); err == nil || result.Removed > 0 {
			results = append(results, result)
		}
	}
	return results, err
}

func (c Catalog) expireIndex(ctx context.Context, name string, dryRun bool) (Expired, error) {
	result := Expired{Name: name}
	for more := true; more; {
		var removed int64
		var through *int64
		err := c.db.QueryRow(ctx, "SELECT removed, through, more FROM cindex_internal.expire($1, $2)", name, dryRun).Scan(&removed, &through, &more)
		if err != nil {
			return result, fmt.Errorf("pruning index %s: %w", name, pg.Explain(err))
		}
		result.Removed += removed
		if through != nil {
			result.Through = through
		}
	}
	return result, nil
}
