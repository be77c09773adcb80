package scan

import (
	"cmp"
	"errors"
	"log/slog"
	"time"
)

const defaultRate, maxPageSize = 10, 1000

// Options says which Scan to read, and where an empty store starts: at genesis by default.
type Options struct {
	// URLs are instances of one network, each ending in /api/scan.
	URLs []string
	// CAFile holds the only authorities to trust, in place of the system's.
	CAFile string
	// Rate is the most requests a second, by default 10.
	Rate float64
	// PageSize is from 1 to 1000, by default 1000.
	PageSize int
	// From is the first record time to read, or the time before which to look for a Snapshot.
	From time.Time
	// Migration is the migration that From lies in, by default the latest.
	Migration *int64
	// Snapshot starts with the contracts of the newest snapshot.
	Snapshot bool
	// Reread empties the store and reads from its start again. Indexes keep their rows.
	Reread bool
	// Follow keeps reading until the context ends.
	Follow bool
	Logger *slog.Logger
}

// complete checks the options, and fills in the defaults.
func (o *Options) complete() error {
	switch {
	case len(o.URLs) == 0:
		return errors.New(`no Scan is configured: pass --url, or put urls = ["https://…/api/scan"] under [sources.scan]`)
	case o.PageSize < 0 || o.PageSize > maxPageSize:
		return errors.New("sources.scan.page_size must be from 1 to 1000")
	case !(o.Rate >= 0):
		return errors.New("sources.scan.requests_per_second must be above 0")
	}
	o.Rate, o.PageSize = cmp.Or(o.Rate, defaultRate), cmp.Or(o.PageSize, maxPageSize)
	return nil
}
