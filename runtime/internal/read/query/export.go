package query

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/catalog"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

// An Export is every document that matches a request, in one snapshot. It holds a connection until it is closed.
type Export struct {
	// Page has what an answer says beside its documents, the count included.
	Page
	tx        pgx.Tx
	statement *statement
	indexes   []*catalog.Index
	scope     Scope
}

// Export opens one. Nothing but ctx limits its time.
func (r *Reader) Export(ctx context.Context, scope Scope, name string, request Request) (*Export, error) {
	if request.limited || request.After != "" || len(request.Include) > 0 {
		return nil, refuse(InvalidRequest, "an export has every matching row of one index: leave out limit, after and include")
	}
	request.Limit, request.Count = 1, true
	e := &Export{scope: scope}
	page, err := r.patiently(ctx, name, request, func(indexes []*catalog.Index, request Request) (*Page, error) {
		e.Close(ctx)
		page, err := e.open(ctx, r.pool, indexes, request)
		if err != nil || !reached(page.Offset, request.MinOffset) {
			e.Close(ctx)
		}
		return page, blameView(err, indexes, scope)
	})
	if err != nil {
		return nil, err
	}
	e.Page = *page
	return e, nil
}

// open reads a first page, which makes all of a page's checks in the export's own snapshot.
func (e *Export) open(ctx context.Context, pool *pgxpool.Pool, indexes []*catalog.Index, request Request) (*Page, error) {
	first, err := prepare(indexes, e.scope, breadth{}, request)
	if err != nil {
		return nil, err
	}
	b := &builder{index: indexes[0], scope: e.scope, asOf: request.AsOf, involved: indexes}
	whole, rows, err := b.statement(request)
	if err != nil {
		return nil, err
	}
	cells := make([]string, len(whole.outputs))
	for i, o := range whole.outputs {
		cells[i] = cellSQL(o.sql, o.kind)
	}
	terms, _ := b.withTie(whole.terms, nil)
	whole.sql, whole.args = fmt.Sprintf("SELECT %s %s ORDER BY %s", strings.Join(cells, ", "), rows, orderBy(terms)), b.args
	if e.tx, err = pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}); err != nil {
		return nil, err
	}
	e.statement, e.indexes = &statement{sql: whole.sql, args: whole.args, outputs: whole.outputs}, indexes
	unlimited := settings(e.scope, planEachTime, false)
	unlimited[0] = "0"
	return first.run(ctx, e.tx, unlimited)
}

// Close gives the connection back.
func (e *Export) Close(ctx context.Context) {
	if e.tx != nil {
		_ = e.tx.Rollback(ctx) // A connection on which it fails is closed.
		e.tx = nil
	}
}

// progressEvery is how many rows pass between two reports.
const progressEvery = 4096

// Write writes the documents. If it fails, it ends with a line that no reader of the format accepts.
func (e *Export) Write(ctx context.Context, to io.Writer, format Format) error {
	defer pace.Report(ctx, "", 0, 1)
	out, r := bufio.NewWriterSize(to, 64<<10), newScanner(e.statement)
	targets := make([]any, len(r.outputs))
	for i, c := range r.outputs {
		targets[i] = c.target()
	}
	line, written := format.header(e.statement.outputs), int64(0)
	_, _ = out.Write(line)                                           // The next write reports the error.
	rows, _ := e.tx.Query(ctx, e.statement.sql, e.statement.args...) // ForEachRow reports the error.
	_, err := pgx.ForEachRow(rows, targets, func() error {
		if written++; written%progressEvery == 0 {
			pace.Report(ctx, "rows", written, pace.Share(0, written, *e.Count))
		}
		line = format.appendRow(line[:0], r)
		_, err := out.Write(line)
		return err
	})
	if err == nil && written != *e.Count {
		err = refuse(ViewFailed, "%s gave %d rows when they were counted, and then %d", e.indexes[0].Name, *e.Count, written)
	}
	if err != nil {
		_, _ = out.WriteString(brokenMark) // The first error is the one to report.
	}
	return cmp.Or(blameView(err, e.indexes, e.scope), out.Flush())
}
