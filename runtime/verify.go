package runtime

import (
	"cmp"
	"context"

	"github.com/cindex-project/cindex/runtime/internal/inspect/verify"
	"github.com/cindex-project/cindex/runtime/internal/pg"
)

const defaultDifferences = 20

// VerifyOptions says what to verify.
type VerifyOptions struct {
	// Names are the indexes to verify. None means all.
	Names []string
	// Limit is the most differences to list for each index. Zero means 20. The totals count them all.
	Limit int
}

// Verification is the outcome for each of its Indexes. Its OK method reports
// whether no row differs. It marshals as `cindex verify --json` prints it.
type Verification = verify.Report

// IndexVerification has one index's totals, and the first of its Differences.
type IndexVerification = verify.Index

// Difference is a row that is missing, extra, changed or redacted.
type Difference = verify.Difference

// ColumnDifference is the Stored and the Expected value of one column.
type ColumnDifference = verify.ColumnDifference

// Verify recomputes indexes from PQS with gojq, up to their cursors and in one
// read-only snapshot. Rows that differ are in the result, and are not an error.
func (d *Database) Verify(ctx context.Context, options VerifyOptions) (Verification, error) {
	report, err := verify.Run(ctx, d.pool, options.Names, cmp.Or(max(options.Limit, 0), defaultDifferences))
	return report, pg.Explain(err)
}
