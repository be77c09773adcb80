package explore

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/pg"
	"github.com/cindex-project/cindex/runtime/internal/pg/pace"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

//go:embed sql/settings.sql
var settingsSQL string

//go:embed sql/counts.sql
var countsSQL string

const (
	attempts                 = 6
	firstPause, longestPause = 300 * time.Millisecond, 5 * time.Second
)

// Source is a PQS that is read in short read-only transactions.
type Source struct {
	pool   *pgxpool.Pool
	schema string
	log    *slog.Logger
}

// Open finds PQS in the given schema or, when that is empty, in the only one that holds it.
func Open(ctx context.Context, pool *pgxpool.Pool, schema string, log *slog.Logger) (*Source, error) {
	var found []string
	var name string
	var usable bool
	rows, _ := pool.Query(ctx, catalog.FindSourceSQL, pgtype.Text{String: schema, Valid: schema != ""}) // ForEachRow returns the error.
	_, err := pgx.ForEachRow(rows, []any{&name, &usable}, func() error {
		found = append(found, name)
		return nil
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("looking for PQS: %w", err)
	case len(found) == 0 && schema == pg.ScanSchema:
		return nil, errors.New("this database has no Scan store: run `cindex ingest scan`")
	case len(found) == 0 && schema != "":
		return nil, fmt.Errorf("no PQS found in schema %q: check pqs_schema", schema)
	case len(found) == 0:
		return nil, errors.New("no PQS found in this database: start PQS, or check pqs_url")
	case len(found) > 1:
		return nil, fmt.Errorf("several schemas hold a PQS: %s. Name one with pqs_schema", strings.Join(found, ", "))
	case !usable:
		return nil, fmt.Errorf("this role may not use the PQS schema %q: grant it USAGE, and SELECT on PQS's tables", name)
	}
	return &Source{pool: pool, schema: name, log: log}, nil
}

// snapshot runs read on one state of PQS, so that no prune can come between a
// check and the rows. After a passing failure it runs read again.
func (s *Source) snapshot(ctx context.Context, read func(pgx.Tx) error) error {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	pauses := pace.NewBackoff(firstPause, longestPause)
	err := pauses.Retry(ctx, func() (bool, error) {
		err := pgx.BeginTxFunc(ctx, s.pool, options, func(tx pgx.Tx) error {
			var open pgx.Batch
			open.Queue(catalog.OpenSourceSQL, s.schema)
			open.Queue(settingsSQL)
			if err := tx.SendBatch(ctx, &open).Close(); err != nil {
				return err
			}
			return read(tx)
		})
		return pauses.Failures()+1 < attempts && pg.Passing(err), err
	}, func(err error, _ time.Duration) { s.log.Warn("reading PQS failed; trying again", "error", err.Error()) })
	if pg.Code(err) != "" {
		return fmt.Errorf("reading PQS: %w", err)
	}
	return err
}

// Type is a template, an interface or a choice that PQS knows.
type Type struct {
	// Kind is "template", "interface" or "choice".
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Package string `json:"package"`
	// Aliases are the names that PQS's functions accept, the full one first.
	Aliases []string `json:"aliases"`
	// Consuming is set for choices only.
	Consuming *bool `json:"consuming,omitempty"`
	// Count is of its creates or exercises, once they are counted.
	Count *int64 `json:"count,omitempty" db:"-"`
}

// Count counts the records of each type, which reads them all.
func (s *Source) Count(ctx context.Context, types []Type) error {
	return s.snapshot(ctx, func(tx pgx.Tx) error {
		counts := map[string]int64{}
		var name string
		var count int64
		rows, _ := tx.Query(ctx, countsSQL, pgx.QueryExecModeExec) // ForEachRow returns the error.
		_, err := pgx.ForEachRow(rows, []any{&name, &count}, func() error {
			counts[name] += count
			return nil
		})
		for i := range types {
			types[i].Count = new(counts[types[i].Name])
		}
		return err
	})
}

// Types lists what PQS knows, by name.
func (s *Source) Types(ctx context.Context) (types []Type, err error) {
	err = s.snapshot(ctx, func(tx pgx.Tx) error {
		types, err = readTypes(ctx, tx)
		return err
	})
	return types, err
}

func readTypes(ctx context.Context, tx pgx.Tx) ([]Type, error) {
	rows, _ := tx.Query(ctx, catalog.TypesSQL) // CollectRows returns the error.
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Type])
}
