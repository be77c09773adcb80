package explore

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

//go:embed sql/window.sql
var windowSQL string

// Windows are counted in transactions. They grow while they are quick and small.
const (
	firstWindow = 32
	maxWindow   = 16384
	windowTime  = 500 * time.Millisecond
)

// Query is the SQL that reads records.
type Query struct {
	// Function is PQS's function for them: creates, exercises or transactions.
	Function string
	// Names are the full template or choice names that it asks PQS for. Nil means all.
	Names []string
	// SQL is given those of Names that PQS knows. It returns a query for one
	// column of JSON text, in position order, between the offsets $1 and $2.
	SQL func(known []string, stays bool) string
}

// A reader walks a range, one window at a time.
type reader struct {
	*Source
	sql    string
	at     cursor
	to     int64
	window int64
	spool  spool
	warned bool
}

// newReader fixes the range. It returns nil when PQS is empty. With clamp, the range may start before PQS does.
func (s *Source) newReader(ctx context.Context, query Query, offsets Range, clamp bool) (*reader, error) {
	r := &reader{Source: s, window: firstWindow}
	var held extent
	var types []Type
	var stays bool
	err := s.snapshot(ctx, func(tx pgx.Tx) (err error) {
		if held, err = readExtent(ctx, tx); err != nil || (held.empty && offsets.Cursor == "") {
			return err
		}
		if err := cmp.Or(tx.QueryRow(ctx, catalog.HasStaysSQL).Scan(&stays), query.checkCopied(ctx, tx)); err != nil {
			return err
		}
		if r.at, err = offsets.start(ctx, tx, held, clamp); err != nil || query.Names == nil {
			return err
		}
		types, err = readTypes(ctx, tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	if held.empty {
		s.log.Warn("PQS holds no transactions yet")
		return nil, nil
	}
	from := r.at.Through + 1
	if r.to = offsets.end(from, held); from <= r.to {
		s.log.Info("reading", "from", from, "to", r.to, "latest", held.latest)
	} else {
		s.log.Info("nothing to read", "from", from, "oldest", held.oldest, "latest", held.latest)
	}
	r.sql = query.SQL(s.known(query.Names, types), stays)
	return r, nil
}

// checkCopied refuses to read of a copy of PQS what it does not hold.
func (q Query) checkCopied(ctx context.Context, tx pgx.Tx) error {
	var partial bool
	err := tx.QueryRow(ctx, "SELECT to_regclass('__cindex_copy') IS NOT NULL").Scan(&partial)
	if partial {
		err = tx.QueryRow(ctx, `SELECT NOT EXISTS (SELECT FROM __cindex_copy WHERE whole ? ($1 || ' *')
			OR whole ?& ARRAY(SELECT $1 || ' ' || unnest(coalesce($2::text[], ARRAY['*']))))`, q.Function, q.Names).Scan(&partial)
	}
	if partial && err == nil {
		return errors.New("this database is a copy of only what its indexes read: point --pqs-url at the PQS itself, which is only read")
	}
	return err
}

func (s *Source) known(names []string, types []Type) (known []string) {
	for _, name := range names {
		if slices.ContainsFunc(types, func(t Type) bool { return t.Name == name }) {
			known = append(known, name)
		} else {
			s.log.Warn("PQS does not know this name, so it has no records; `cindex types` lists the names", "name", name)
		}
	}
	return known
}

// each visits the records in position order. No transaction is open while it calls visit.
func (r *reader) each(ctx context.Context, visit func(record []byte) error) error {
	defer r.spool.clear()
	defer pace.Report(ctx, "", 0, 1)
	for first, records := r.at.Through, int64(0); r.at.Through < r.to; {
		pace.Report(ctx, "records", records, pace.Share(first, r.at.Through, r.to))
		var next cursor
		began := time.Now()
		err := r.snapshot(ctx, func(tx pgx.Tx) (err error) {
			next, err = r.fetch(ctx, tx)
			return err
		})
		if err != nil {
			return err
		}
		r.resize(time.Since(began))
		err = r.spool.each(func(record []byte) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			records++
			return visit(record)
		})
		if err != nil {
			return err
		}
		r.at = next
	}
	return nil
}

func (r *reader) resize(took time.Duration) {
	switch {
	case took > windowTime || r.spool.size > spoolMemory:
		r.window = max(r.window/2, firstWindow)
	case r.spool.size < spoolMemory/3:
		r.window = min(r.window*2, maxWindow)
	}
}

// fetch fills the spool with the next window, and returns the cursor after it.
func (r *reader) fetch(ctx context.Context, tx pgx.Tx) (next cursor, err error) {
	r.spool.clear()
	held, err := r.checkHistory(ctx, tx)
	if err != nil {
		return next, err
	}
	from := r.at.Through + 1
	var count, to, firstIx int64
	if err := tx.QueryRow(ctx, windowSQL, from, r.to, r.window).Scan(&count, &to, &firstIx); err != nil {
		return next, err
	}
	if next.Through = to; count < r.window {
		next.Through = r.to
	}
	if next.Last, err = lastTransaction(ctx, tx, next.Through); err != nil {
		return next, err
	}
	if r.at.Last != (transaction{}) {
		firstIx = r.at.Last.Ix + 1
	}
	r.warnOfPruning(held, from, count > 0 && next.Last.Ix-firstIx+1 != count)
	if count == 0 {
		return next, nil
	}
	return next, r.fill(ctx, tx, r.sql, max(from, held.oldest), to)
}

// fill puts the rows of a query over some offsets in the spool. PQS resolves offsets while it plans, so the statement is never prepared.
func (r *reader) fill(ctx context.Context, tx pgx.Tx, sql string, from, to int64) error {
	r.spool.clear()
	rows, _ := tx.Query(ctx, sql, pgx.QueryExecModeExec, from, to) // Err returns the error.
	defer rows.Close()
	for rows.Next() {
		if err := r.spool.add(rows.RawValues()[0]); err != nil {
			return err
		}
	}
	return rows.Err()
}

// checkHistory fails when a reset has taken away what was read, or what is left to read.
func (r *reader) checkHistory(ctx context.Context, tx pgx.Tx) (extent, error) {
	held, err := readExtent(ctx, tx)
	if err != nil {
		return held, err
	}
	intact := held.prunedAt(r.at.Last.Offset)
	if !intact {
		if intact, err = stillHas(ctx, tx, r.at.Last); err != nil {
			return held, err
		}
	}
	if held.empty || held.latest < r.to || !intact {
		return held, fmt.Errorf("PQS was reset or pruned during the read, which had reached offset %d; run it again", r.at.Through)
	}
	return held, nil
}

// warnOfPruning warns once. PQS 3.4 leaves no mark, only a gap in the numbers of its transactions.
func (r *reader) warnOfPruning(held extent, from int64, gap bool) {
	const warning = "the range reaches into pruned history, so records may be missing"
	switch {
	case r.warned:
	case held.prunedAt(from):
		r.warned = true
		r.log.Warn(warning, "pruned_offset", *held.pruned)
	case gap && !held.marksPruning:
		r.warned = true
		r.log.Warn(warning)
	}
}
