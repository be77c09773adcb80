// Package store is the local store: a schema that offers PQS's public SQL
// functions with PQS's storage, errors and traps, and the writer that fills it.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cindex-project/cindex/runtime/internal/pg"
)

const (
	maxSchemaBytes   = 63
	deadlockDetected = "40P01"
	deadlockAttempts = 10
	lockStore        = "LOCK TABLE __cindex_store IN EXCLUSIVE MODE"
)

// Options says which store to open.
type Options struct {
	// Schema is by default the one existing store's, else public.
	Schema string
	// Dialect is by default the existing store's, else 3.5.
	Dialect string
	// Wait makes Open wait for a database that is down, and say so to Logger.
	Wait   bool
	Logger *slog.Logger
}

// Store is an open local store.
type Store struct {
	pool   *pgxpool.Pool
	schema string
	// variant is as the store was opened. A writer can change it.
	variant
}

// Open connects to a local store, and creates it if there is none or upgrades it if it is older.
func Open(ctx context.Context, url string, options Options) (*Store, error) {
	if !slices.Contains([]string{"", Dialect34, Dialect35, DialectStays}, options.Dialect) {
		return nil, fmt.Errorf("unknown PQS dialect %q: use %s, %s or %s", options.Dialect, Dialect34, Dialect35, DialectStays)
	}
	if len(options.Schema) > maxSchemaBytes {
		return nil, fmt.Errorf("schema name %q is longer than PostgreSQL's limit of %d bytes", options.Schema, maxSchemaBytes)
	}
	var s *Store
	attempt := func(ctx context.Context) (err error) {
		s, err = open(ctx, url, options)
		return err
	}
	var err error
	if options.Wait {
		err = pg.Outlast(ctx, options.Logger, attempt)
	} else {
		err = attempt(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("open the local store: %w", err)
	}
	return s, nil
}

// open takes no advisory lock, which any role could hold. Of two first runs, one fails on a name that the other has taken, and then finds its store.
func open(ctx context.Context, url string, options Options) (*Store, error) {
	pool, err := pg.Pool(ctx, url)
	if err != nil {
		return nil, err
	}
	for range 2 {
		s := &Store{pool: pool, schema: options.Schema, variant: variant{dialect: options.Dialect}}
		if err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return s.prepare(ctx, tx) }); err == nil {
			return s, nil
		} else if pg.Code(err) == "" {
			break
		}
	}
	pool.Close()
	return nil, err
}

// Close releases the store's connections.
func (s *Store) Close() { s.pool.Close() }

// PublishWatermark makes every stored transaction visible to readers.
func (s *Store) PublishWatermark(ctx context.Context) error {
	return s.exclusively(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "SELECT __publish_watermark()")
		return err
	})
}

// prepare settles the schema and dialect, and brings the store to this build's version.
func (s *Store) prepare(ctx context.Context, tx pgx.Tx) error {
	exists, err := s.locate(ctx, tx)
	if err != nil {
		return err
	}
	if err := s.enterSchema(ctx, tx); err != nil {
		return err
	}
	var stored int
	if exists {
		if stored, err = s.readMarker(ctx, tx); err != nil {
			return err
		}
	}
	s.dialect = cmp.Or(s.dialect, Dialect35)
	d, err := define(s.variant)
	if err != nil {
		return err
	}
	if exists && stored < d.version() {
		// Another run may be upgrading it.
		if _, err := tx.Exec(ctx, lockStore); err != nil {
			return err
		}
		if stored, err = s.readMarker(ctx, tx); err != nil {
			return err
		}
	}
	return s.bringTo(ctx, tx, d, stored)
}

// bringTo installs or upgrades the store, in one transaction. Version 0 is no store.
func (s *Store) bringTo(ctx context.Context, db beginner, d definition, stored int) error {
	switch {
	case stored > d.version():
		return fmt.Errorf("schema %q has store version %d and this cindex knows up to %d: upgrade cindex", s.schema, stored, d.version())
	case stored == 0:
		if err := pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error { return s.install(ctx, tx, d) }); err != nil {
			return fmt.Errorf("create it in schema %q: %w", s.schema, err)
		}
	case stored < d.version():
		if err := s.exclusivelyOn(ctx, db, func(tx pgx.Tx) error { return upgrade(ctx, tx, d, stored) }); err != nil {
			return fmt.Errorf("upgrade schema %q from store version %d to %d: %w", s.schema, stored, d.version(), err)
		}
	}
	return nil
}

// locate chooses the schema, and reports whether it already holds a store.
func (s *Store) locate(ctx context.Context, tx pgx.Tx) (bool, error) {
	var local, foreign []string
	var name string
	var isLocal bool
	rows, _ := tx.Query(ctx, findSQL) // ForEachRow returns the error.
	_, err := pgx.ForEachRow(rows, []any{&name, &isLocal}, func() error {
		switch {
		case s.schema != "" && s.schema != name, s.schema == "" && name == pg.ScanSchema:
		case isLocal:
			local = append(local, name)
		default:
			foreign = append(foreign, name)
		}
		return nil
	})
	switch {
	case err != nil:
		return false, err
	case len(local) > 1:
		return false, fmt.Errorf("the schemas %q each hold one: choose with pqs_schema", local)
	case len(local) == 1:
		s.schema = local[0]
		return true, nil
	case len(foreign) > 0:
		return false, fmt.Errorf("schema %q holds a real PQS, which cindex never writes to: ingest into another database", foreign[0])
	}
	s.schema = cmp.Or(s.schema, "public")
	return false, nil
}

// readMarker settles the dialect, and returns the store's version. Every release has refused a format that it does not know.
func (s *Store) readMarker(ctx context.Context, tx pgx.Tx) (version int, err error) {
	var dialect string
	if err := tx.QueryRow(ctx, "SELECT format, dialect, (to_jsonb(s) -> 'is_copy' = 'true') IS TRUE FROM __cindex_store s").Scan(&version, &dialect, &s.Copy); err != nil {
		return 0, err
	}
	if s.dialect != "" && s.dialect != dialect {
		return 0, fmt.Errorf("schema %q imitates PQS %s, not %s: ingest into another database", s.schema, dialect, s.dialect)
	}
	s.dialect = dialect
	return version, nil
}

// enterSchema lasts for the transaction, since a pooler may run the next one in another session.
func (s *Store) enterSchema(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, "SELECT set_config('search_path', quote_ident($1), true)", s.schema)
	return err
}

// inSchema runs work in a transaction that has the store on its search path.
func (s *Store) inSchema(ctx context.Context, work func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if err := s.enterSchema(ctx, tx); err != nil {
			return err
		}
		return work(tx)
	})
}

// A beginner is a pool, a connection or a transaction.
type beginner interface {
	Begin(context.Context) (pgx.Tx, error)
}

// exclusively is inSchema in a transaction that no other writer, prune or reset
// overlaps. It runs work again after a deadlock with a reader.
func (s *Store) exclusively(ctx context.Context, work func(pgx.Tx) error) error {
	return s.exclusivelyOn(ctx, s.pool, work)
}

func (s *Store) exclusivelyOn(ctx context.Context, db beginner, work func(pgx.Tx) error) (err error) {
	for range deadlockAttempts {
		if err = s.attempt(ctx, db, work); sqlState(err) != deadlockDetected {
			break
		}
	}
	return err
}

func (s *Store) attempt(ctx context.Context, db beginner, work func(pgx.Tx) error) error {
	tx, err := db.Begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback(ctx) }()
	if err := s.enterSchema(ctx, tx); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, lockStore); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err
	}
	// A cancelled commit would leave the caller unsure what was stored.
	return tx.Commit(context.WithoutCancel(ctx))
}

func sqlState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}
