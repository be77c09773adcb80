package explore

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

//go:embed sql/transaction.sql
var transactionSQL string

// Range is the inclusive offsets to read. The zero value is everything that PQS holds.
type Range struct {
	// From is the first offset. Nil is the oldest, and an earlier one is an error.
	From *int64
	// To is the last offset. Reading never goes past the latest.
	To *int64
	// Span, in place of To, is how many offsets after its start the range ends.
	Span *int64
	// Cursor, in place of From, resumes after an earlier run.
	Cursor string
}

// extent is what PQS holds in one snapshot.
type extent struct {
	empty          bool
	oldest, latest int64
	// marksPruning is false for PQS 3.4, where pruned is always nil.
	marksPruning bool
	pruned       *int64
}

func readExtent(ctx context.Context, tx pgx.Tx) (held extent, err error) {
	var oldest, latest *int64
	if err := tx.QueryRow(ctx, "SELECT oldest_offset(), latest_offset(), ("+catalog.MarksPruningSQL+")").Scan(&oldest, &latest, &held.marksPruning); err != nil {
		return held, err
	}
	// Rows with no watermark are unfinished.
	if held.empty = oldest == nil || latest == nil; held.empty {
		return held, nil
	}
	held.oldest, held.latest = *oldest, *latest
	if held.marksPruning {
		err = tx.QueryRow(ctx, "SELECT pruned_offset()").Scan(&held.pruned)
	}
	return held, err
}

func (e extent) prunedAt(offset int64) bool { return e.pruned != nil && offset <= *e.pruned }

// lastTransaction returns the last one at or before offset, or the zero value.
func lastTransaction(ctx context.Context, tx pgx.Tx, offset int64) (transaction, error) {
	var ix int64
	var id string
	err := tx.QueryRow(ctx, transactionSQL, offset).Scan(&offset, &ix, &id)
	if errors.Is(err, pgx.ErrNoRows) {
		return transaction{}, nil
	}
	return newTransaction(offset, ix, id), err
}

// stillHas reports whether the source has a transaction as it was read. Every source has the zero value.
func stillHas(ctx context.Context, tx pgx.Tx, read transaction) (bool, error) {
	if read == (transaction{}) {
		return true, nil
	}
	var inPlace pgtype.Bool
	var id pgtype.Text
	err := tx.QueryRow(ctx, catalog.CompareTransactionSQL, read.Offset, read.Ix).Scan(&inPlace, &id)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	return inPlace.Bool && newTransaction(read.Offset, read.Ix, id.String) == read, err
}

// start returns the cursor that stands just before the range.
func (r Range) start(ctx context.Context, tx pgx.Tx, held extent, clamp bool) (cursor, error) {
	if r.Cursor != "" {
		return resume(ctx, tx, held, r.Cursor)
	}
	from := held.oldest
	if r.From != nil {
		if *r.From < from && !clamp {
			return cursor{}, fmt.Errorf("offset %d is before the oldest offset that PQS holds, %d", *r.From, from)
		}
		from = max(from, *r.From)
	}
	if r.To != nil && *r.To < held.oldest && !clamp {
		return cursor{}, fmt.Errorf("the range ends at %d, before the oldest offset that PQS holds, %d", *r.To, held.oldest)
	}
	last, err := lastTransaction(ctx, tx, from-1)
	return cursor{Through: from - 1, Last: last}, err
}

func resume(ctx context.Context, tx pgx.Tx, held extent, token string) (cursor, error) {
	at, err := parseCursor(token)
	if err != nil {
		return at, err
	}
	found, err := stillHas(ctx, tx, at.Last)
	if err != nil || (found && !held.empty) {
		return at, err
	}
	cause := "it was reset or pruned, or is another database"
	if held.prunedAt(at.Last.Offset) {
		cause = fmt.Sprintf("it is pruned up to offset %d", *held.pruned)
	}
	return at, fmt.Errorf("PQS no longer has the cursor's transaction at offset %d: %s. Start again with --from", at.Last.Offset, cause)
}

// end returns the last offset of the range that starts at from.
func (r Range) end(from int64, held extent) int64 {
	switch {
	case r.To != nil:
		return min(*r.To, held.latest)
	case r.Span != nil:
		return min(from+min(*r.Span, math.MaxInt64-from), held.latest)
	}
	return held.latest
}
