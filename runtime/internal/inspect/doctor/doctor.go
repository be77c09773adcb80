// Package doctor examines a database for what cindex needs of it. It writes
// nothing, and works with no migration and with too few rights.
package doctor

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/inspect/status"
	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

//go:embed sql/server.sql
var serverSQL string

const oldestPostgres, newestPostgres = 14, 18

const (
	ok      = "ok"
	warning = "warning"
	failure = "failure"
)

// Report is every check that could be made, in order.
type Report struct {
	Checks []Check `json:"checks"`
}

// Check is one finding.
type Check struct {
	Name string `json:"name"`
	// Result is "ok", "warning" or "failure".
	Result  string `json:"result"`
	Message string `json:"message"`
	// Grants are the statements that give the missing rights.
	Grants []string `json:"grants,omitempty"`
}

// OK reports whether no check failed. Warnings do not count.
func (r Report) OK() bool {
	return !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Result == failure })
}

type examination struct {
	Report
	pool *pgxpool.Pool
	// installed is set when a migration has made cindex's schema.
	installed bool
}

func (e *examination) note(name, result, message string, grants ...string) {
	e.Checks = append(e.Checks, Check{Name: name, Result: result, Message: message, Grants: grants})
}

// failed notes an error as the failure of a check.
func (e *examination) failed(name string, err error) bool {
	if err != nil {
		e.note(name, failure, strings.Join(strings.Fields(pg.Explain(err).Error()), " "))
	}
	return err != nil
}

// Pending lists the files of a folder that the database lacks. It is nil when there is no folder.
type Pending func(context.Context) ([]string, error)

// Run examines the database at url. Schema is where PQS is configured to be, or "".
func Run(ctx context.Context, url, schema string, pending Pending) Report {
	pool, err := pg.Pool(ctx, url)
	e := &examination{pool: pool}
	if e.failed("connection", err) {
		return e.Report
	}
	defer pool.Close()
	e.server(ctx)
	if found, usable := e.pqs(ctx, schema); usable && e.reading(ctx, found) {
		e.contents(ctx, found)
	}
	e.migrating(ctx)
	readable := e.catalog(ctx)
	if readable || !e.installed {
		e.migrations(ctx, pending)
	}
	if readable {
		e.indexes(ctx)
		e.webhooks(ctx)
	}
	return e.Report
}

func (e *examination) server(ctx context.Context) {
	var role, database, encoding string
	var version int
	var standby, readOnly bool
	if e.failed("connection", e.pool.QueryRow(ctx, serverSQL).Scan(&role, &database, &version, &encoding, &standby, &readOnly, &e.installed)) {
		return
	}
	e.note("connection", ok, fmt.Sprintf("database %s, as role %s", database, role))

	result, text := ok, fmt.Sprintf("PostgreSQL %d", version)
	switch {
	case version < oldestPostgres:
		result, text = failure, fmt.Sprintf("%s; cindex needs %d or later", text, oldestPostgres)
	case version > newestPostgres:
		result, text = warning, fmt.Sprintf("%s; cindex supports up to %d", text, newestPostgres)
	}
	e.note("postgresql", result, text)

	if encoding == "UTF8" {
		e.note("encoding", ok, encoding)
	} else {
		e.note("encoding", failure, encoding+"; ledger text needs a UTF8 database")
	}
	switch {
	case standby:
		e.note("primary", failure, "this is a standby; migrate and refresh need the primary")
	case readOnly:
		e.note("primary", failure, "default_transaction_read_only is on; migrate and refresh need to write")
	default:
		e.note("primary", ok, "the server accepts writes")
	}
}

func (e *examination) catalog(ctx context.Context) (readable bool) {
	err := pg.CheckCatalog(ctx, e.pool)
	switch {
	case errors.Is(err, pg.ErrNotInstalled):
		e.note("catalog", warning, err.Error())
	case pg.Code(err) == "42501":
		e.note("catalog", failure, "this role may not read schema cindex_internal; connect as the role that ran the migrations")
	case e.failed("catalog", err):
	default:
		e.note("catalog", ok, fmt.Sprintf("version %d", catalog.Version))
		return true
	}
	return false
}

func (e *examination) migrations(ctx context.Context, pending Pending) {
	const name = "migrations"
	if pending == nil {
		if e.installed {
			e.note(name, warning, "there is no folder to compare with, so some may be pending; run `cindex doctor MIGRATIONS`")
		}
		return
	}
	switch files, err := pending(ctx); {
	case e.failed(name, err):
	case len(files) > 0:
		e.note(name, failure, fmt.Sprintf("%d pending, from %s on; run `cindex migrate`", len(files), files[0]))
	default:
		e.note(name, ok, "the database has applied all of the folder")
	}
}

func (e *examination) indexes(ctx context.Context) {
	report, err := status.Read(ctx, e.pool)
	if e.failed("indexes", err) {
		return
	}
	for _, index := range report.Indexes {
		result, text := judge(index.State, index.Message)
		if index.Lag != nil {
			text = fmt.Sprintf("%s; lag %d offsets", text, *index.Lag)
		}
		if index.LagSeconds != nil {
			text = fmt.Sprintf("%s, %.0f s of ledger time", text, *index.LagSeconds)
		}
		if result == ok && index.LagSeconds != nil && *index.LagSeconds > toleratedLagSeconds {
			result, text = warning, text+"; is `cindex refresh` running?"
		}
		if index.Rejected > 0 {
			result, text = judgeRejects(index, result, text)
		}
		e.note("index "+index.Name, result, text)
		if index.Warning != "" {
			e.note("index "+index.Name, warning, index.Warning)
		}
		if index.Next != nil {
			result, text = judge(index.Next.State, index.Next.Message)
			e.note("index "+index.Name, result, "its next version: "+text)
		}
	}
}

const toleratedLagSeconds = 300

// judgeRejects adds to a finding. Some rejects are what on_error = "skip" asks for, but one in ten means a filter that does not fit.
func judgeRejects(index status.Index, result, text string) (string, string) {
	all := index.Rejected + index.Documents
	if 10*index.Rejected >= all {
		result = failure
	} else if result == ok {
		result = warning
	}
	return result, fmt.Sprintf("%s; %d of %d records were rejected, and cindex._rejects says why", text, index.Rejected, all)
}

func judge(state catalog.State, message string) (result, text string) {
	text = string(state)
	// These messages can quote a payload, and a diagnosis is made to be passed on.
	if state == catalog.Halted || state == catalog.Failed {
		message = "`cindex status` says why"
	}
	if message != "" {
		text += ": " + message
	}
	switch {
	case state.Stopped():
		return failure, text
	case state == catalog.Live && message == "":
		return ok, text
	}
	return warning, text
}
