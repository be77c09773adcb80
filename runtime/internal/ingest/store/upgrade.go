package store

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const dependentsExist = "2BP01"

// asOwner makes what follows belong to the store's owner, even when an administrator ingests.
const asOwner = "SELECT set_config('role', pg_get_userbyid(relowner), true) FROM pg_class WHERE oid = '__cindex_store'::regclass;\n"

var (
	//go:embed sql/grants.sql
	grantsSQL string
	//go:embed sql/forward.sql
	forwardSQL string

	creation = regexp.MustCompile(`(?m)^CREATE (FUNCTION|PROCEDURE|VIEW) `)
)

// upgrade takes a store from an earlier version to d's. Types are only ever altered, because
// the catalog takes a new OID of the type contract to mean that PQS was dropped and made again.
func upgrade(ctx context.Context, tx pgx.Tx, d definition, from int) error {
	if _, err := tx.Exec(ctx, asOwner+strings.Join(d.steps[from:], "\n")); err != nil {
		return err
	}
	if err := replaceObjects(ctx, tx, d); err != nil {
		return err
	}
	// Taking the store over stops an ingest that an older cindex is running.
	_, err := tx.Exec(ctx, fmt.Sprintf("UPDATE __cindex_store SET format = %d; SELECT __claim_writer()", d.version()))
	return err
}

// become turns the store into another variant in place, as an upgrade of PQS does.
func become(ctx context.Context, tx pgx.Tx, v variant) error {
	d, err := define(v)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, asOwner+d.types); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, "UPDATE __cindex_store SET dialect = $1, is_copy = $2", v.dialect, v.Copy); err != nil {
		return err
	}
	return replaceObjects(ctx, tx, d)
}

// replaceObjects gives the store d's routines and views. One that keeps its signature is replaced
// in place, with its grants and dependents. Any other is renamed, made again, and then retired.
func replaceObjects(ctx context.Context, tx pgx.Tx, d definition) error {
	old, err := ownObjects(ctx, tx)
	if err != nil {
		return err
	}
	wanted, err := rehearse(ctx, tx, d, old)
	if err != nil {
		return err
	}
	outdated := slices.DeleteFunc(old, func(o object) bool { return slices.ContainsFunc(wanted, o.fits) })
	renamed, err := rename(ctx, tx, outdated, d.version())
	if err != nil {
		return err
	}
	created, err := create(ctx, tx, creation.ReplaceAllString(d.routines, "CREATE OR REPLACE $1 "))
	if err != nil {
		return err
	}
	for _, successor := range created {
		if err := inheritGrants(ctx, tx, successor, outdated); err != nil {
			return err
		}
	}
	kept, err := retire(ctx, tx, renamed)
	if err != nil {
		return err
	}
	return record(ctx, tx, append(wanted, kept...))
}

// rehearse returns the objects that d has, by creating them and rolling back. It fails if a user's object has the name of one.
func rehearse(ctx context.Context, tx pgx.Tx, d definition, old []object) ([]object, error) {
	savepoint, err := tx.Begin(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := rename(ctx, savepoint, old, d.version()); err != nil {
		return nil, err
	}
	wanted, err := create(ctx, savepoint, d.routines)
	return wanted, errors.Join(err, savepoint.Rollback(ctx))
}

const renamedPrefix = "__before_"

// rename frees the objects' names, and returns them with their new identities.
func rename(ctx context.Context, tx pgx.Tx, objects []object, version int) ([]object, error) {
	prefix := fmt.Sprintf("%s%d_", renamedPrefix, version)
	renamed := slices.Clone(objects)
	var sql strings.Builder
	for i, o := range objects {
		if !strings.HasPrefix(o.Identity, renamedPrefix) {
			fmt.Fprintf(&sql, "ALTER %s %s RENAME TO %s;\n", o.Kind, o.Identity, prefix+o.Name)
			renamed[i].Identity = prefix + o.Identity
		}
	}
	_, err := tx.Exec(ctx, sql.String())
	return renamed, err
}

// inheritGrants copies them from the object that had the same identity, or else the same name.
func inheritGrants(ctx context.Context, tx pgx.Tx, successor object, outdated []object) error {
	i := slices.IndexFunc(outdated, func(o object) bool { return o.Identity == successor.Identity })
	if i < 0 {
		i = slices.IndexFunc(outdated, func(o object) bool { return strings.HasPrefix(o.Identity, successor.Name+"(") })
	}
	if i < 0 {
		return nil
	}
	return runGenerated(ctx, tx, grantsSQL, successor.Kind, outdated[i].OID, successor.OID)
}

// retire drops renamed objects. It returns those that users' objects depend on, which now read from their successors.
func retire(ctx context.Context, tx pgx.Tx, objects []object) (kept []object, err error) {
	var dependents []string
	for _, o := range objects {
		err := pgx.BeginFunc(ctx, tx, func(savepoint pgx.Tx) error {
			_, err := savepoint.Exec(ctx, "DROP "+o.Kind+" "+o.Identity)
			return err
		})
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == dependentsExist {
			kept, dependents = append(kept, o), append(dependents, refusal.Detail)
		} else if err != nil {
			return nil, err
		}
	}
	// One of them may have been held only by another that has gone since.
	if len(kept) < len(objects) {
		return retire(ctx, tx, kept)
	}
	for i, o := range kept {
		if err := runGenerated(ctx, tx, forwardSQL, o.Kind, o.OID, o.Name); err != nil {
			return nil, fmt.Errorf("%s no longer gives what it did (%w), and %s: drop what depends on it, and ingest again",
				o.Name, err, strings.ReplaceAll(dependents[i], "\n", ", "))
		}
	}
	return kept, nil
}

// runGenerated runs the statements that a query returns as its one value.
func runGenerated(ctx context.Context, tx pgx.Tx, query string, args ...any) error {
	var sql string
	if err := tx.QueryRow(ctx, query, args...).Scan(&sql); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, sql)
	return err
}
