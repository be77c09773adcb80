package store

import (
	"context"
	_ "embed"
	"slices"

	"github.com/jackc/pgx/v5"
)

//go:embed sql/objects.sql
var objectsSQL string

// An object is a routine or a view of the store's schema.
type object struct {
	OID uint32
	// Kind is ROUTINE or VIEW.
	Kind string
	// Name is the one that it was created with. Identity has the one that it has now, and a routine's argument types.
	Name, Identity string
	// Signature covers all that CREATE OR REPLACE might refuse to change.
	Signature string
}

func (o object) is(other object) bool { return o.Kind == other.Kind && o.OID == other.OID }

func (o object) fits(other object) bool {
	return o.Identity == other.Identity && o.Signature == other.Signature
}

func listObjects(ctx context.Context, tx pgx.Tx) ([]object, error) {
	rows, _ := tx.Query(ctx, objectsSQL) // CollectRows returns the error.
	return pgx.CollectRows(rows, pgx.RowToStructByPos[object])
}

// ownObjects leaves out what users have put in the schema.
func ownObjects(ctx context.Context, tx pgx.Tx) ([]object, error) {
	const own = "SELECT oid, kind, own.name, identity, signature FROM __cindex_objects own JOIN ("
	rows, _ := tx.Query(ctx, own+objectsSQL+") found (oid, kind, name, identity, signature) USING (identity)") // CollectRows returns the error.
	return pgx.CollectRows(rows, pgx.RowToStructByPos[object])
}

// create runs a script, and returns the objects that it added.
func create(ctx context.Context, tx pgx.Tx, script string) ([]object, error) {
	before, err := listObjects(ctx, tx)
	if err != nil {
		return nil, err
	}
	if _, err := tx.Exec(ctx, script); err != nil {
		return nil, err
	}
	after, err := listObjects(ctx, tx)
	return slices.DeleteFunc(after, func(o object) bool { return slices.ContainsFunc(before, o.is) }), err
}

// record notes that these objects, and no others, are the store's.
func record(ctx context.Context, tx pgx.Tx, objects []object) error {
	var identities, names []string
	for _, o := range objects {
		identities, names = append(identities, o.Identity), append(names, o.Name)
	}
	if _, err := tx.Exec(ctx, "DELETE FROM __cindex_objects"); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, "INSERT INTO __cindex_objects SELECT * FROM unnest($1::text[], $2::text[])", identities, names)
	return err
}
