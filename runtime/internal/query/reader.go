package query

import (
	"context"
	_ "embed"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/connect"
)

const (
	// statementTimeout is short of Timeout so that PostgreSQL gives up first and the connection survives.
	statementTimeout = 10 * time.Second
	firstPoll        = 10 * time.Millisecond
	slowestPoll      = 100 * time.Millisecond

	queryCanceled      = "57014"
	dataExceptionClass = "22"
)

//go:embed settings.sql
var settingsSQL string

// Reader answers requests. It follows migrations and rebuilds by itself, and is safe for concurrent use.
type Reader struct {
	pool    *pgxpool.Pool
	catalog *catalog.Cache
}

// NewReader returns a reader of the indexes in pool's database.
func NewReader(pool *pgxpool.Pool) *Reader {
	return &Reader{pool: pool, catalog: catalog.NewCache(pool)}
}

// Read returns one page of the named index, holding only rows within scope.
// An error that the caller can act on is a *Refusal.
func (r *Reader) Read(ctx context.Context, scope Scope, name string, request Request) (*Page, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	patience := time.Now().Add(maxWait)
	for {
		page, err := r.readCurrent(ctx, scope, name, request)
		if err == nil && reached(page.Offset, request.MinOffset) {
			return page, nil
		}
		if err == nil {
			err = r.await(ctx, name, *request.MinOffset, patience)
		}
		if err != nil {
			return nil, explain(err, name, request)
		}
	}
}

// readCurrent trusts the cached index until something fails, then tries again if the index has changed.
func (r *Reader) readCurrent(ctx context.Context, scope Scope, name string, request Request) (*Page, error) {
	index, err := r.catalog.Lookup(ctx, name)
	if err != nil {
		return nil, err
	}
	for {
		page, failure := r.run(ctx, index, scope, request)
		if failure == nil {
			return page, nil
		}
		latest, err := r.catalog.Reload(ctx, name)
		if err != nil {
			return nil, err
		}
		if latest.Revision == index.Revision && !errors.Is(failure, errOutdated) {
			return nil, failure
		}
		index = latest
	}
}

// run takes one round trip once the connection has prepared the statement.
func (r *Reader) run(ctx context.Context, index *catalog.Index, scope Scope, request Request) (page *Page, err error) {
	s, err := prepare(index, scope, request)
	if err != nil {
		return nil, err
	}
	var batch pgx.Batch
	var failure error
	batch.Queue(settingsSQL, strconv.FormatInt(statementTimeout.Milliseconds(), 10))
	batch.Queue(s.sql, s.args...).Query(func(rows pgx.Rows) error {
		// Kept from pgx, which answers any error by forgetting its prepared statements.
		page, failure = s.collect(rows)
		return rows.Err()
	})
	if err := r.pool.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, err
	}
	return page, failure
}

func reached(offset, wanted *int64) bool {
	return wanted == nil || offset != nil && *offset >= *wanted
}

// await polls the index's cursor, and holds no connection between polls.
func (r *Reader) await(ctx context.Context, name string, wanted int64, patience time.Time) error {
	for pause := firstPoll; ; pause = min(2*pause, slowestPoll) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		index, err := r.catalog.Reload(ctx, name)
		if err != nil || reached(index.Offset, &wanted) {
			return err
		}
		if time.Now().After(patience) {
			standing := "has not been refreshed yet"
			if index.Offset != nil {
				standing = "is at offset " + strconv.FormatInt(*index.Offset, 10)
			}
			return refuse(OffsetNotReached, "index %s %s and did not reach min_offset %d within %s: try again", name, standing, wanted, maxWait)
		}
	}
}

// explain turns the failures that are the caller's concern into refusals.
func explain(err error, name string, request Request) error {
	code := connect.Code(err)
	switch {
	case errors.Is(err, catalog.ErrUnknown):
		return refuse(UnknownIndex, "unknown index %s: GET /v1/indexes lists them", shown(name))
	case errors.Is(err, context.DeadlineExceeded) || code == queryCanceled:
		return refuse(TimedOut, "the query on %s took too long: narrow the filter, or leave out count", shown(name))
	case strings.HasPrefix(code, dataExceptionClass) && request.After != "":
		// Operands are checked before they are sent. A cursor's values are left to PostgreSQL.
		return malformedCursor()
	}
	return err
}
