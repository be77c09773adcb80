package grammar

import "time"

// The values of `from`.
const (
	// FromPQS is the default.
	FromPQS = "pqs"
	// FromScan is the store that `cindex ingest scan` fills. Its indexes are public.
	FromScan = "scan"
)

// Retention says how long an index keeps rows. At most one limit is set, and
// the zero value keeps them for good.
type Retention struct {
	MaxAge     time.Duration
	MaxOffsets int64
}

// Rollup is one table under [rollups]. Its shape is valid; the compiler checks its columns.
type Rollup struct {
	Name string
	// GroupBy is empty for a single total.
	GroupBy []string
	// Bucket is nil when rows are not grouped by time.
	Bucket *Bucket
	// Values are in the order of the file.
	Values []RollupValue
	// VisibleTo is a column, or "" when the file names none.
	VisibleTo string
}

// RollupValue is one aggregate of a rollup.
type RollupValue struct {
	Name string
	// Function is count, sum, avg, min, max, first or last.
	Function string
	// Column is "" for count().
	Column string
}

// Relation is one table under [relations]. Its shape is valid; the compiler checks its target.
type Relation struct {
	Name string
	// To is the name of the other index.
	To string
	// On is in the order of the file.
	On []RelationKey
}

// RelationKey pairs a column of this index with one of the other.
type RelationKey struct {
	Column string
	Target string
}
