package pqs

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"strings"
	"text/template"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/ingest/store"
	"github.com/cindex-project/cindex/sqlgen/catalog"
)

var (
	//go:embed sql
	files   embed.FS
	queries = template.Must(template.ParseFS(files, "sql/*.sql"))
)

func render(name string, data any) string {
	var text strings.Builder
	if err := queries.ExecuteTemplate(&text, name, data); err != nil {
		panic(err) // The templates and the shapes of their data are fixed.
	}
	return text.String()
}

// uncached sends arguments as literals. PQS resolves names and offsets while a statement is planned, and its upgrades change the types of results.
const uncached = pgx.QueryExecModeSimpleProtocol

// errNoPQS passes, since an operator drops PQS's schema to have it read the ledger again.
var errNoPQS = errors.New("no PQS found in the database of [sources.pqs]: check url and schema")

// A dialect is what tells the releases of PQS apart.
type dialect struct{ Modern, Stays bool }

func (d dialect) name() string {
	switch {
	case d.Stays:
		return store.DialectStays
	case d.Modern:
		return store.Dialect35
	}
	return store.Dialect34
}

// A history tells one state of PQS's past from another, as far as that shows without comparing rows.
type history struct {
	// Reading changes when PQS is dropped and made again.
	Reading uint32 `json:"reading"`
	// Oldest is the number of the first transaction.
	Oldest int64       `json:"oldest"`
	Pruned pgtype.Int8 `json:"pruned"`
	// Last is the number of a transaction, or -1, and Version says which row holds it.
	Last    int64  `json:"last"`
	Version string `json:"version"`
}

// A look is what one snapshot of the source shows.
type look struct {
	pgx.Tx
	dialect
	history
	// latest is the number of the transaction at the watermark, or -1.
	latest int64
	types  int
	// standby is set on a replica, which has replayed the write-ahead log up to position.
	standby  bool
	position int64
}

type source struct {
	pool   *pgxpool.Pool
	schema string
}

// read runs work on one snapshot, which it should not keep for long. The history is that up to the transaction last.
func (s source) read(ctx context.Context, last int64, work func(*look) error) error {
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		l := &look{Tx: tx}
		if err := s.open(ctx, l); err != nil {
			return err
		}
		if err := l.moveTo(ctx, last); err != nil {
			return err
		}
		return work(l)
	})
}

func (s source) open(ctx context.Context, l *look) error {
	rows, _ := l.Query(ctx, "SELECT name FROM ("+catalog.FindSourceSQL+") AS found", pgtype.Text{String: s.schema, Valid: s.schema != ""}) // CollectRows returns the error.
	found, err := pgx.CollectRows(rows, pgx.RowTo[string])
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		return errNoPQS
	case len(found) > 1:
		return fmt.Errorf("several schemas hold a PQS: %s. Name one with schema in [sources.pqs]", strings.Join(found, ", "))
	}
	var batch pgx.Batch
	batch.Queue(catalog.OpenSourceSQL, found[0])
	batch.Queue("SELECT (" + catalog.MarksPruningSQL + "), (" + catalog.HasStaysSQL + "), to_regtype('contract') IS NULL").QueryRow(func(row pgx.Row) error {
		var hidden bool
		if err := row.Scan(&l.Modern, &l.Stays, &hidden); err != nil || !hidden {
			return err
		}
		return fmt.Errorf("the role of [sources.pqs] may not use the schema %q: `cindex doctor` with that URL prints the grants that it needs", found[0])
	})
	return l.SendBatch(ctx, &batch).Close()
}

// moveTo reads the history up to another transaction.
func (l *look) moveTo(ctx context.Context, last int64) error {
	l.Last = last
	return l.QueryRow(ctx, render("look.sql", l.dialect), uncached, last).Scan(&l.Reading, &l.latest, &l.Oldest, &l.Pruned, &l.Version, &l.types, &l.standby, &l.position)
}

// A span is consecutive transactions: their count, and the first and last of their numbers and offsets.
type span struct{ Count, First, Last, From, To int64 }

// next returns up to spanSize transactions between two numbers.
func (l *look) next(ctx context.Context, first, last int64) (s span, err error) {
	err = l.QueryRow(ctx, render("span.sql", nil), uncached, first, last, spanSize).Scan(&s.Count, &s.First, &s.Last, &s.From, &s.To)
	return s, err
}

func (l *look) listTypes(ctx context.Context) ([]store.Type, error) {
	rows, _ := l.Query(ctx, "SELECT kind, name, consuming IS TRUE FROM ("+catalog.TypesSQL+") AS t (kind, name, package, aliases, consuming)", uncached) // CollectRows returns the error.
	return pgx.CollectRows(rows, pgx.RowToStructByPos[store.Type])
}

// judgeSchema returns the digest of the read functions, and says why they cannot be read if so. Known is the digest when they last could be.
func (l *look) judgeSchema(ctx context.Context, known string, accept bool) (digest, obstacle string, err error) {
	var hasRevision, misfit bool
	if err := l.QueryRow(ctx, catalog.FeaturesSQL).Scan(&hasRevision, &misfit); err != nil || !hasRevision && !misfit {
		return known, "", err
	}
	if misfit {
		return known, "PQS has contracts on several synchronizers, in a form that this cindex does not know. Upgrade cindex", nil
	}
	var newer pgtype.Int4
	var unknown pgtype.Text
	err = l.QueryRow(ctx, "SELECT ("+catalog.NewerRevisionSQL+"), * FROM ("+catalog.FunctionsSQL+") AS f").Scan(&newer, &digest, &unknown)
	if err != nil || !newer.Valid || accept || digest == known || known == "" && !unknown.Valid {
		return digest, "", err
	}
	return known, fmt.Sprintf("PQS has schema revision %d, which is newer than any that this cindex knows, and its functions have changed. "+
		"Upgrade cindex. If PQS's release notes show that its records mean what they did, run `cindex ingest pqs --accept-schema`", newer.Int32), nil
}
