// Package verify recomputes indexes from PQS and compares them with what is
// stored. It evaluates with gojq and runs none of the SQL that filled the tables.
package verify

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"math"
	"strings"
	"text/template"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
)

const attempts, defaultLimit = 5, 20

const nothingRead = "it has read nothing yet"

var (
	//go:embed sql
	files      embed.FS
	statements = template.Must(template.ParseFS(files, "sql/*.sql"))
)

func statement(name string, data any) string {
	var text strings.Builder
	if err := statements.ExecuteTemplate(&text, name+".sql", data); err != nil {
		panic(err) // The templates and the shapes of their data are fixed.
	}
	return text.String()
}

// Run verifies the named indexes, or all, in one snapshot. It lists up to limit differences for each,
// by default 20. Rows that differ are in the report, and are not an error.
func Run(ctx context.Context, pool *pgxpool.Pool, names []string, limit int) (report Report, err error) {
	if len(names) == 0 {
		names = nil
	}
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	pauses := pace.NewBackoff(300*time.Millisecond, time.Second)
	err = pauses.Retry(ctx, func() (bool, error) {
		err := pgx.BeginTxFunc(ctx, pool, snapshot, func(tx pgx.Tx) error {
			return givingWay(ctx, pool, tx, func(ctx context.Context) (err error) {
				report, err = verifyAll(ctx, tx, names, cmp.Or(max(limit, 0), defaultLimit))
				return err
			})
		})
		return pauses.Failures()+1 < attempts && (pg.Passing(err) || errors.Is(err, errGaveWay)), err
	}, nil)
	return report, pg.Explain(err)
}

func verifyAll(ctx context.Context, tx pgx.Tx, names []string, limit int) (Report, error) {
	if err := pg.CheckCatalog(ctx, tx); err != nil {
		return Report{}, err
	}
	if err := tx.QueryRow(ctx, statement("names", nil), names).Scan(&names); err != nil {
		return Report{}, err
	}
	if _, err := tx.Exec(ctx, "SELECT cindex_internal.check_names($1)", names); err != nil {
		return Report{}, err
	}
	rows, _ := tx.Query(ctx, statement("indexes", nil), names)
	definitions, err := pgx.CollectRows(rows, pgx.RowTo[definition])
	if err != nil {
		return Report{}, err
	}
	report := Report{Indexes: []Index{}}
	for _, d := range definitions {
		indexes, err := verifyWithRollups(ctx, tx, d, limit)
		if err != nil {
			return Report{}, fmt.Errorf("verifying index %s: %w", d.Name, err)
		}
		report.Indexes = append(report.Indexes, indexes...)
	}
	views, err := verifyViews(ctx, tx, names, limit)
	return Report{append(report.Indexes, views...)}, err
}

// extent is what PQS holds. Up to lost it may lack history. -1 stands for none.
type extent struct {
	oldest, latest, lost int64
	stays                bool
}

func openSource(ctx context.Context, tx pgx.Tx, source string) (held extent, err error) {
	if _, err := tx.Exec(ctx, statement("settings", nil), source); err != nil {
		return held, err
	}
	var marksPruning bool
	err = tx.QueryRow(ctx, statement("extent", nil), uncached).Scan(&held.oldest, &held.latest, &held.lost, &marksPruning, &held.stays)
	if err != nil || marksPruning || held.latest < 0 {
		return held, err
	}
	var unmarked int64
	err = tx.QueryRow(ctx, statement("unmarked", nil), uncached, held.oldest, held.latest).Scan(&unmarked)
	held.lost = max(held.lost, unmarked)
	return held, err
}

func verifyWithRollups(ctx context.Context, tx pgx.Tx, d definition, limit int) ([]Index, error) {
	var obstacle *string
	if err := tx.QueryRow(ctx, "SELECT cindex_internal.describe(cindex_internal.unreachable($1), '')", d.Source).Scan(&obstacle); err != nil {
		return nil, err
	}
	if obstacle != nil && d.Cursor != nil {
		return nil, errors.New(*obstacle)
	}
	if obstacle != nil {
		return []Index{{Name: d.Name, Offset: d.Cursor, Differences: []Difference{}, Note: "not verified: " + *obstacle}}, nil
	}
	// A generation takes its values before it reads, and one that was removed first never does.
	if d.Parameters == nil && d.Cursor == nil {
		return []Index{{Name: d.Name, Differences: []Difference{}, Note: nothingRead}}, nil
	}
	c, err := newChecker(d)
	if err != nil {
		return nil, err
	}
	for _, r := range c.Rollups {
		if err := r.prepare(c); err != nil {
			return nil, err
		}
	}
	index, err := c.verifyRows(ctx, tx, limit)
	if err != nil {
		return nil, err
	}
	results := []Index{index}
	for _, r := range c.Rollups {
		r.unsure = r.unsure || c.baseIsLost()
		result, err := r.verify(ctx, tx, limit)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

func (c *checker) verifyRows(ctx context.Context, tx pgx.Tx, limit int) (index Index, err error) {
	d := c.definition
	index = Index{Name: d.Name, Offset: d.Cursor, Differences: []Difference{}}
	if c.held, err = openSource(ctx, tx, d.Source); err != nil {
		return index, err
	}
	switch {
	case d.Cursor == nil:
		index.Note = nothingRead
	case d.Diverged || c.held.latest < 0:
		index.Note = "PQS does not have the history that this index was built from; see `cindex status`"
		c.held = extent{oldest: -1, latest: -1, lost: math.MaxInt64}
	case c.held.latest < c.cursor:
		index.Note = "PQS is behind this index, as after a reset; run `cindex refresh`"
	}
	records, err := c.openRecords(ctx, tx)
	if err != nil {
		return index, err
	}
	stored, err := c.openStored(ctx, tx)
	if err != nil {
		return index, err
	}
	var seen int64
	defer pace.Report(ctx, "", 0, 1)
	err = merge(ctx, records, stored, func(records, stored []object) {
		seen += int64(len(stored))
		pace.Report(ctx, "rows of "+d.Name, seen, pace.Share(0, seen, d.Documents))
		v := c.judge(records, stored)
		index.add(v, limit)
		c.tally(stored, v)
	})
	if err == nil {
		_, err = tx.Exec(ctx, "CLOSE ALL")
	}
	return index, err
}
