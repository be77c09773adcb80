package doctor

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cindex-project/cindex/sqlgen/catalog"
)

var (
	//go:embed sql/pqs.sql
	pqsSQL string
	//go:embed sql/reading.sql
	readingSQL string
	//go:embed sql/migrating.sql
	migratingSQL string
)

// pqs finds PQS's schema, and tells its version by its features.
func (e *examination) pqs(ctx context.Context, configured string) (schema string, usable bool) {
	type installation struct {
		Schema                  string
		MarksPruning, Supported bool
	}
	rows, _ := e.pool.Query(ctx, strings.Replace(pqsSQL, "{find}", catalog.FindSourceSQL, 1), pgtype.Text{String: configured, Valid: configured != ""})
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[installation])
	switch {
	case e.failed("pqs", err):
	case len(found) == 0 && e.readsOnlyScan(ctx):
		e.note("pqs", ok, "no PQS found, and none is needed: every index reads Scan")
	case len(found) == 0:
		e.note("pqs", failure, "no PQS found; start PQS, or check pqs_url and pqs_schema")
	case len(found) > 1:
		e.note("pqs", failure, fmt.Sprintf("schemas %s and %s both hold a PQS; name one with pqs_schema", found[0].Schema, found[1].Schema))
	case !found[0].Supported:
		e.note("pqs", failure, fmt.Sprintf("schema %s lacks features of PQS 3.4; upgrade PQS", found[0].Schema))
	case !found[0].MarksPruning:
		e.note("pqs", warning, fmt.Sprintf("schema %s has the features of PQS 3.4, which does not record how far it is pruned", found[0].Schema))
		return found[0].Schema, true
	default:
		e.note("pqs", ok, fmt.Sprintf("schema %s has the features of PQS 3.5 or later", found[0].Schema))
		return found[0].Schema, true
	}
	return "", false
}

// readsOnlyScan is false where the catalog is missing or out of reach, which a later check reports.
func (e *examination) readsOnlyScan(ctx context.Context) (only bool) {
	err := e.pool.QueryRow(ctx, "SELECT bool_and(source = 'scan') IS TRUE FROM cindex_internal.definitions").Scan(&only)
	return err == nil && only
}

func (e *examination) grants(ctx context.Context, sql string, args ...any) ([]string, error) {
	rows, _ := e.pool.Query(ctx, sql, args...)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

func (e *examination) reading(ctx context.Context, schema string) (allowed bool) {
	const name = "read rights"
	grants, err := e.grants(ctx, readingSQL, schema)
	switch {
	case e.failed(name, err):
	case len(grants) > 0:
		e.note(name, failure, "this role cannot read PQS. A PQS upgrade drops the grant on the view transactions", grants...)
	default:
		e.note(name, ok, "this role can read PQS; grant SELECT on the view transactions again after a PQS upgrade")
		return true
	}
	return false
}

func (e *examination) migrating(ctx context.Context) {
	const name = "create rights"
	grants, err := e.grants(ctx, migratingSQL)
	switch {
	case e.failed(name, err):
	case len(grants) == 0 && e.installed:
		e.note(name, ok, "this role can apply migrations")
	case len(grants) == 0:
		e.note(name, ok, "this role can run `cindex migrate`; the tern program also needs CREATE on schema public for its first run")
	case e.installed:
		e.note(name, warning, "the next migration may need more rights", grants...)
	default:
		e.note(name, failure, "this role cannot apply migrations", grants...)
	}
}

// contents reads PQS as a refresh would, and looks for one exercise.
func (e *examination) contents(ctx context.Context, schema string) {
	var latest *int64
	var exercises bool
	err := pgx.BeginTxFunc(ctx, e.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, catalog.OpenSourceSQL, schema); err != nil {
			return err
		}
		return tx.QueryRow(ctx, "SELECT latest_offset(), EXISTS (SELECT FROM exercises(NULL, oldest_offset(), latest_offset()))").
			Scan(&latest, &exercises)
	})
	switch {
	case e.failed("exercises", err):
	case latest == nil:
		e.note("exercises", warning, "PQS has no transaction yet")
	case exercises:
		e.note("exercises", ok, fmt.Sprintf("PQS stores exercises, and is at offset %d", *latest))
	default:
		e.note("exercises", warning, `PQS holds no exercise; source = "exercises" needs PQS to run with --pipeline-datasource=TransactionTreeStream`)
	}
}
