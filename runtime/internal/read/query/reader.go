package query

import (
	"context"
	_ "embed"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
	contract "github.com/cindex-project/cindex/sqlgen/catalog"
)

const (
	// statementTimeout is short of Timeout so that PostgreSQL gives up first and the connection survives.
	statementTimeout = 10 * time.Second
	firstPoll        = 10 * time.Millisecond
	slowestPoll      = 100 * time.Millisecond

	tooManyRows        = "21000"
	queryCanceled      = "57014"
	dataExceptionClass = "22"
)

//go:embed settings.sql
var settingsSQL string

// Reader answers requests. It follows migrations and rebuilds by itself, and is safe for concurrent use.
type Reader struct {
	pool     *pgxpool.Pool
	catalog  *catalog.Cache
	advisor  *advisor
	breadths *breadths
}

// NewReader returns a reader of the indexes in pool's database. It tells
// logger which database index a query lacked, if that took slow or longer.
func NewReader(pool *pgxpool.Pool, logger *slog.Logger, slow time.Duration) *Reader {
	return &Reader{pool: pool, catalog: catalog.NewCache(pool), advisor: newAdvisor(logger, slow), breadths: newBreadths()}
}

// Read returns one page of the named index, holding only rows within scope.
// An error that the caller can act on is a *Refusal.
func (r *Reader) Read(ctx context.Context, scope Scope, name string, request Request) (*Page, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	return r.patiently(ctx, name, request, func(indexes []*catalog.Index, request Request) (*Page, error) {
		breadth, err := r.breadths.of(ctx, r.pool, indexes[0], scope)
		if err != nil {
			return nil, err
		}
		s, err := prepare(indexes, scope, breadth, request)
		if err != nil {
			return nil, err
		}
		start := time.Now()
		page, err := s.run(ctx, r.pool, settings(scope, s.planning, s.serial()))
		if r.advisor.observe(s, time.Since(start), err); errors.Is(err, errOutdated) {
			r.breadths.forget(indexes[0], scope)
		}
		return page, blameView(err, indexes, scope)
	})
}

// An attempt reads a page of what involved returns. The request has its time as an offset too.
type attempt func(indexes []*catalog.Index, request Request) (*Page, error)

// patiently makes attempts until one gives a page that has reached min_offset.
func (r *Reader) patiently(ctx context.Context, name string, request Request, read attempt) (*Page, error) {
	patience := time.Now().Add(maxWait)
	if err := r.awaitInvolved(ctx, name, request, patience); err != nil {
		return nil, explain(err, name, request)
	}
	for {
		page, err := r.readCurrent(ctx, name, request, read)
		if err == nil && reached(page.Offset, request.MinOffset) {
			return page, nil
		}
		switch {
		case err == nil:
			err = r.await(ctx, name, *request.MinOffset, patience)
		case pg.Code(err) == contract.NotCurrent && request.MinOffset != nil && time.Now().Before(patience) && pace.Wait(ctx, slowestPoll):
			// A caller who waits for an offset waits for the index to catch up too.
			err = nil
		}
		if err != nil {
			return nil, explain(err, name, request)
		}
	}
}

// readCurrent trusts the cached indexes until something fails, then tries again if one has changed.
func (r *Reader) readCurrent(ctx context.Context, name string, request Request, read attempt) (*Page, error) {
	indexes, failure := involved(ctx, r.catalog.Lookup, name, request)
	for {
		if at := request.AsOfTime; failure == nil && at != nil {
			failure = r.pool.QueryRow(ctx, "SELECT cindex_internal.offset_at($1::timestamptz, $2)", postgresTime(*at), indexes[0].Source()).Scan(&request.AsOf)
		}
		if failure == nil {
			var page *Page
			if page, failure = read(indexes, request); failure == nil {
				return page, nil
			}
		}
		latest, err := involved(ctx, r.catalog.Reload, name, request)
		if err != nil {
			return nil, err
		}
		if slices.EqualFunc(latest, indexes, sameRevision) && !errors.Is(failure, errOutdated) {
			return nil, failure
		}
		indexes, failure = latest, nil
	}
}

func sameRevision(a, b *catalog.Index) bool { return a.Name == b.Name && a.Revision == b.Revision }

// run takes one round trip once the connection has prepared the statement.
func (s *statement) run(ctx context.Context, db batcher, settings []any) (page *Page, failure error) {
	var batch pgx.Batch
	batch.Queue(settingsSQL, settings...)
	batch.Queue(s.sql, s.args...).Query(func(rows pgx.Rows) error {
		// Kept from pgx, which answers any error by forgetting its prepared statements.
		page, failure = s.collect(rows)
		return rows.Err()
	})
	if err := db.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, err
	}
	return page, failure
}

// blameView takes an error of some value for that of a view's query. Its words can quote a row of the view's own tables, which not every caller may read.
func blameView(err error, indexes []*catalog.Index, scope Scope) error {
	raised, isRaised := errors.AsType[*pgconn.PgError](err)
	i := slices.IndexFunc(indexes, (*catalog.Index).Computed)
	switch {
	case !isRaised || i < 0 || !strings.HasPrefix(raised.Code, dataExceptionClass) && raised.Code != tooManyRows:
		return err
	case scope.everything:
		return refuse(ViewFailed, "the query of view %s failed: %s", indexes[i].Name, raised.Message)
	}
	return refuse(ViewFailed, "the query of view %s failed with SQLSTATE %s", indexes[i].Name, raised.Code)
}

// settings returns the arguments of settings.sql.
func settings(scope Scope, mode planning, few bool) []any {
	return []any{
		strconv.FormatInt(statementTimeout.Milliseconds(), 10), string(mode), few,
		arrayLiteral(scope.parties, catalog.Text).text, arrayLiteral(scope.observers, catalog.Text).text,
	}
}

func reached(offset, wanted *int64) bool {
	return wanted == nil || offset != nil && *offset >= *wanted
}

// awaitInvolved waits for min_offset where a page cannot show that it came too early:
// it has no offset of an included index, and an as_of beyond the cursor is an error.
func (r *Reader) awaitInvolved(ctx context.Context, name string, request Request, patience time.Time) error {
	if request.MinOffset == nil {
		return nil
	}
	indexes, err := involved(ctx, r.catalog.Lookup, name, request)
	if err == nil && len(indexes) == 1 && request.AsOf == nil && request.AsOfTime == nil {
		return nil
	}
	indexes, err = involved(ctx, r.catalog.Reload, name, request)
	for i := 0; err == nil && i < len(indexes); i++ {
		if !reached(indexes[i].Offset, request.MinOffset) {
			err = r.await(ctx, indexes[i].Name, *request.MinOffset, patience)
		}
	}
	return err
}

// await polls the index's cursor, and holds no connection between polls.
func (r *Reader) await(ctx context.Context, name string, wanted int64, patience time.Time) error {
	for pause := firstPoll; ; pause = min(2*pause, slowestPoll) {
		if !pace.Wait(ctx, pause) {
			return ctx.Err()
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

func timedOut(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || pg.Code(err) == queryCanceled
}

// explain turns the failures that are the caller's concern into refusals.
func explain(err error, name string, request Request) error {
	if raised, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch raised.Code {
		case contract.Unanswerable:
			return refuse(UnanswerableOffset, "%s", raised.Message)
		case contract.TooCostly:
			return refuse(LimitExceeded, "%s", raised.Message)
		case contract.NotCurrent:
			return refuse(IndexNotCurrent, "%s", raised.Message)
		}
	}
	switch {
	case errors.Is(err, catalog.ErrUnknown):
		return refuse(UnknownIndex, "unknown index %s: GET /v1/indexes lists them", shown(name))
	case timedOut(err):
		return refuse(TimedOut, "the query on %s took too long: narrow the filter, or leave out count", shown(name))
	case strings.HasPrefix(pg.Code(err), dataExceptionClass) && request.After != "":
		// Operands are checked before they are sent. A cursor's values are left to PostgreSQL.
		return malformedCursor()
	}
	return err
}
