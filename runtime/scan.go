package runtime

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cindex-project/cindex/runtime/internal/ingest/outbound"
	"github.com/cindex-project/cindex/runtime/internal/ingest/scan"
)

// ScanOptions says which Scan to read, and where an empty store starts: at genesis by default.
type ScanOptions struct {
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
}

// IngestScan fills the Scan store with what the installed filters with from = "scan" need.
func (d *Database) IngestScan(ctx context.Context, options ScanOptions) (IngestResult, error) {
	const defaultRate, maxPageSize = 10, 1000
	switch {
	case len(options.URLs) == 0:
		return IngestResult{}, errors.New(`no Scan is configured: pass --url, or put urls = ["https://…/api/scan"] under [sources.scan]`)
	case options.PageSize < 0 || options.PageSize > maxPageSize:
		return IngestResult{}, errors.New("sources.scan.page_size must be from 1 to 1000")
	case !(options.Rate >= 0):
		return IngestResult{}, errors.New("sources.scan.requests_per_second must be above 0")
	}
	client, err := outbound.TLS{CAFile: options.CAFile}.Client()
	if err != nil {
		return IngestResult{}, err
	}
	defer client.CloseIdleConnections()
	result, err := scan.Ingest(ctx, d.pool, d.options.URL, scan.Options{
		URLs: options.URLs, Client: client, Logger: d.options.Logger,
		Rate: cmp.Or(options.Rate, defaultRate), PageSize: cmp.Or(options.PageSize, maxPageSize),
		From: options.From, Migration: options.Migration, Snapshot: options.Snapshot, Reread: options.Reread, Follow: options.Follow,
	})
	return IngestResult(result), unlessStopped(ctx, options.Follow, err)
}
