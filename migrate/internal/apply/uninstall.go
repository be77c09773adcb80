package apply

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Inventory is what uninstalling a database comes to.
type Inventory struct {
	Database string
	// Removes names what cindex made. It is empty if there is nothing.
	Removes []string
	// Losses name what goes with that, and cannot be rebuilt by migrating and refreshing.
	Losses []string
	// Keeps names what stays.
	Keeps []string

	schemas []string
	// statements remove it all.
	statements []string
}

// Uninstall takes the inventory, and removes all of it in one transaction unless confirm returns an error.
// No window and no migration runs between the two.
func (t Target) Uninstall(ctx context.Context, confirm func(Inventory) error) error {
	err := t.connected(ctx, func(s *session) error {
		return s.locked(ctx, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, statement("lock_catalog")); err != nil {
				return err
			}
			inventory, err := s.inventory(ctx, tx)
			if err == nil {
				err = confirm(inventory)
			}
			if err == nil {
				_, err = tx.Exec(ctx, "SET LOCAL lock_timeout = '5s';\n"+strings.Join(inventory.statements, ";\n"))
			}
			return err
		})
	})
	const lockNotAvailable = "55P03"
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == lockNotAvailable {
		return errors.New("nothing was removed, because an open transaction is using cindex's objects or PQS's: end it, and try again")
	}
	return err
}

// Survey takes the inventory, and only reads.
func (t Target) Survey(ctx context.Context) (inventory Inventory, err error) {
	err = t.connected(ctx, func(s *session) error {
		return s.reading(ctx, func(tx pgx.Tx) (err error) {
			inventory, err = s.inventory(ctx, tx)
			return err
		})
	})
	return inventory, err
}

func (s *session) inventory(ctx context.Context, tx pgx.Tx) (i Inventory, err error) {
	found, err := installedCatalog(ctx, s.conn)
	if err == nil {
		err = tx.QueryRow(ctx, "SELECT current_database()::text").Scan(&i.Database)
	}
	if err != nil {
		return i, err
	}
	var roles []partyRole
	if found.Version > 0 {
		rows, _ := tx.Query(ctx, statement("party_roles"))
		if roles, err = pgx.CollectRows(rows, pgx.RowTo[partyRole]); err != nil {
			return i, err
		}
	}
	if err := s.addVersionTable(ctx, tx, &i); err != nil {
		return i, err
	}
	if err := i.addSchemas(ctx, tx, roles); err != nil {
		return i, err
	}
	for _, role := range roles {
		i.addRole(role)
	}
	i.Losses, err = losses(ctx, tx, found, i.schemas)
	return i, err
}

type partyRole struct {
	Name, Schema string
	// Admitted is set if `party add` gave it CONNECT, and Revocable if this session may take that back.
	Exists, Admitted, Revocable bool
}

func (i *Inventory) addRole(role partyRole) {
	if !role.Exists {
		return
	}
	i.Keeps = append(i.Keeps, fmt.Sprintf("role %s, which other databases may use", role.Name))
	revoke := fmt.Sprintf("REVOKE CONNECT ON DATABASE %s FROM %s", pgx.Identifier{i.Database}.Sanitize(), pgx.Identifier{role.Name}.Sanitize())
	switch {
	case role.Admitted && role.Revocable:
		i.Removes, i.statements = append(i.Removes, "the CONNECT of role "+role.Name), append(i.statements, revoke)
	case role.Admitted:
		i.Keeps = append(i.Keeps, "its CONNECT, until the owner of the database runs: "+revoke)
	}
}

// addSchemas refuses to go on if PQS is in one of them.
func (i *Inventory) addSchemas(ctx context.Context, tx pgx.Tx, roles []partyRole) error {
	ours := []string{"cindex", "cindex_internal", "cindex_migrations", scanSchema}
	for _, role := range roles {
		ours = append(ours, role.Schema)
	}
	var name string
	var own, source bool
	rows, _ := tx.Query(ctx, statement("schemas"), ours)
	_, err := pgx.ForEachRow(rows, []any{&name, &own, &source}, func() error {
		switch {
		case !own:
			i.Keeps = append(i.Keeps, fmt.Sprintf("the ledger in schema %s, and the rights on it", name))
		case source && name != scanSchema:
			return fmt.Errorf("schema %s holds PQS or a local store as well as cindex's objects, and uninstall never removes those: move it, or drop the schema yourself", name)
		default:
			i.schemas, i.Removes = append(i.schemas, name), append(i.Removes, "schema "+name)
			i.statements = append(i.statements, "DROP SCHEMA "+pgx.Identifier{name}.Sanitize()+" CASCADE")
		}
		return nil
	})
	return err
}

// addVersionTable finds those outside our schemas. One that tern.conf names is ours only if it has counted our migrations.
func (s *session) addVersionTable(ctx context.Context, tx pgx.Tx, i *Inventory) error {
	hashes, err := appliedHashes(ctx, tx)
	if err != nil {
		return err
	}
	rows, _ := tx.Query(ctx, statement("version_tables"), []string{s.table, "public." + ownTable})
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	for _, table := range tables {
		ours := strings.HasSuffix(table, "."+ownTable)
		if !ours {
			if err := tx.QueryRow(ctx, "SELECT bool_and(version = $1 AND version > 0) IS TRUE FROM "+table, len(hashes)).Scan(&ours); err != nil {
				return err
			}
		}
		if ours {
			i.Removes, i.statements = append(i.Removes, "tern's version table "+table), append(i.statements, "DROP TABLE "+table)
		} else {
			i.Keeps = append(i.Keeps, fmt.Sprintf("table %s, which may count another application's migrations", table))
		}
	}
	return nil
}
